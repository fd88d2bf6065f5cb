"""The sentence encoder: text in, a vector of its meaning out."""

import logging
import os
import re
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from supportbot import paths
from supportbot.errors import SupportbotError

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
PINNED_REVISIONS = {DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
TOKENIZER_FILE = "tokenizer.json"
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # the first that exists is used
MAX_TOKENS = 128
HUB_TIMEOUT_SECONDS = 5

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_UNKNOWN_TOKENS = ("[UNK]", "<unk>")

log = logging.getLogger(__name__)


class Encoder:
    """A mean-pooled ONNX transformer. Threads can share one."""

    def __init__(self, name: str, model_file: Path, tokenizer_file: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # one message is too small to share out
        try:
            self._session = onnxruntime.InferenceSession(model_file, options, providers=["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(tokenizer_file)).compile()
        except Exception as error:  # neither library's errors have a narrower base class
            raise SupportbotError(
                f"{tokenizer_file.parent}: the encoder's files can't be loaded ({error}). "
                "Replace them; a downloaded encoder is fetched again if you delete its folder."
            ) from error
        self._truncation = Truncation(max_length=MAX_TOKENS)
        self._unknown_ids = {
            token_id for token_id, token in self._tokenizer.added_tokens.items() if token.content in _UNKNOWN_TOKENS
        }
        self._input_names = [node.name for node in self._session.get_inputs()]
        self.name = name

    def knows(self, word: str) -> bool:
        """Whether the word is one token, as common words are and misspellings are not."""
        length = len(self._tokenizer.encode(word, padding=None).ids)
        return length - len(self._tokenizer.encode("", padding=None).ids) == 1

    def embed(self, text: str) -> NDArray[np.float32]:
        """A unit vector for the first `MAX_TOKENS` tokens of the text, less any that the model doesn't know.

        There is no batch form, because a quantised model's vectors vary with the rest of the batch.
        """
        text = text.encode(errors="replace").decode()  # the tokenizer refuses lone surrogates
        encoding = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        ids = np.array([[token_id for token_id in encoding.ids if token_id not in self._unknown_ids]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        token_vectors = self._session.run(None, {name: inputs[name] for name in self._input_names})[0][0]
        vector: NDArray[np.float32] = token_vectors.mean(axis=0, dtype=np.float32)
        return vector / np.linalg.norm(vector)


def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder | None:
    """The encoder in a folder or on the Hugging Face Hub; None for "none", or if it can't be downloaded."""
    if name == "none":
        return None
    folder = Path(name).expanduser()
    if _HUB_NAME.fullmatch(name) and not folder.is_dir():
        folder = paths.cache() / "encoders" / name.replace("/", "--") / PINNED_REVISIONS.get(name, "main")
        if not (_model_file(folder) or _download(name, folder)):
            return None
    model_file = _model_file(folder)
    if model_file is None:
        raise SupportbotError(
            f"{folder}: no encoder is there. Give a folder with {TOKENIZER_FILE} and one of {', '.join(MODEL_FILES)}; "
            f"a hub name such as {DEFAULT_ENCODER}; or none."
        )
    return _shared(name, model_file, folder / TOKENIZER_FILE)


_shared = lru_cache(maxsize=2)(Encoder)  # so that a second bot in the process loads none


def _model_file(folder: Path) -> Path | None:
    """The model to load, if the folder holds a whole encoder."""
    if not (folder / TOKENIZER_FILE).is_file():
        return None
    return next((folder / file for file in MODEL_FILES if (folder / file).is_file()), None)


def _download(name: str, folder: Path) -> bool:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError

    revision = PINNED_REVISIONS.get(name)
    try:
        # A download retries for half a minute when offline; this question fails at once.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, TOKENIZER_FILE, revision=revision), timeout=HUB_TIMEOUT_SECONDS)
        try:
            hub.hf_hub_download(name, MODEL_FILES[0], revision=revision, local_dir=folder)
        except RemoteEntryNotFoundError:  # not every model is published quantised
            hub.hf_hub_download(name, MODEL_FILES[1], revision=revision, local_dir=folder)
        hub.hf_hub_download(name, TOKENIZER_FILE, revision=revision, local_dir=folder)
    except Exception as error:  # whatever went wrong, the bot still works
        log.warning("The encoder %s could not be downloaded, so the bot runs on words alone: %s", name, _cause(error))
        return False
    return True


def _cause(error: BaseException) -> str:
    """One line, where the hub's own messages run to paragraphs or hide the cause."""
    if isinstance(error, FileNotFoundError) and error.__cause__:
        error = error.__cause__
    if (response := getattr(error, "response", None)) is not None:
        return f"the hub answered {response.status_code} {response.reason_phrase}"
    return f"{type(error).__name__}: {error}".splitlines()[0]
