"""The sentence encoder: text in, a vector of its meaning out."""

import logging
import os
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from supportbot.config.flows import Flows
from supportbot.errors import SupportbotError
from supportbot.understanding.routing.encoder_files import DEFAULT_ENCODER, EncoderFiles, locate

MAX_TOKENS = 128

_UNKNOWN_TOKENS = ("[UNK]", "<unk>")

log = logging.getLogger(__name__)


class Encoder:
    """A mean-pooled ONNX transformer. Threads can share one."""

    def __init__(self, name: str, files: EncoderFiles) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # one message is too small to share out
        try:
            with ThreadPoolExecutor(1) as thread:  # each takes a tenth of a second, and neither holds the GIL
                tokenizer = thread.submit(lambda: Tokenizer.from_file(str(files.tokenizer)).compile())
                self._session = onnxruntime.InferenceSession(files.model, options, providers=["CPUExecutionProvider"])
                self._tokenizer = tokenizer.result()
        except Exception as error:  # neither library's errors have a narrower base class
            raise SupportbotError(
                f"{files.tokenizer.parent}: the encoder's files can't be loaded ({error}). "
                "Replace them; a downloaded encoder is fetched again if you delete its folder."
            ) from error
        self._truncation = Truncation(max_length=MAX_TOKENS)
        self._unknown_ids = {
            token_id for token_id, token in self._tokenizer.added_tokens.items() if token.content in _UNKNOWN_TOKENS
        }
        self._markers = len(self._tokenizer.encode("", padding=None).ids)
        self._input_names = [node.name for node in self._session.get_inputs()]
        self.name = name

    def knows(self, word: str) -> bool:
        """Whether the word is one token, as common words are and misspellings are not."""
        return len(self._tokenizer.encode(word, padding=None).ids) == self._markers + 1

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


def encoder_for(flows: Flows) -> Encoder | None:
    return load_encoder(_name_in(flows))


def load_early(flows: Flows) -> None:
    """Starts on the usual encoder, which needs no GIL and so loads while the caller imports the rest."""
    if (
        (name := _name_in(flows)) == DEFAULT_ENCODER
        and find_spec("onnxruntime")
        and (files := locate(name, download=False))
    ):
        _loading(name, files)


def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder | None:
    """The encoder in a folder or on the Hugging Face Hub; None for "none", or if it can't be downloaded."""
    if name != "none" and not find_spec("onnxruntime"):
        log.warning("onnxruntime is not installed, so the bot runs on words alone. Set encoder: none to accept that.")
        return None
    files = None if name == "none" else locate(name)
    try:
        return _loading(name, files).result() if files else None
    except SupportbotError:
        _loading.cache_clear()  # its files may be mended
        raise


def _name_in(flows: Flows) -> str:
    name = flows.settings.encoder or DEFAULT_ENCODER
    return str(flows.folder / name) if (flows.folder / name).is_dir() else name


@lru_cache(maxsize=2)  # so that a second bot in the process loads none
def _loading(name: str, files: EncoderFiles) -> Future[Encoder]:
    thread = ThreadPoolExecutor(1)
    loading = thread.submit(Encoder, name, files)
    thread.shutdown(wait=False)
    return loading
