"""The sentence encoder: text in, a vector of its meaning out."""

import logging
import math
import os
import re
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from supportbot import language
from supportbot.config.flows import Flows
from supportbot.errors import SupportbotError
from supportbot.language.spacing import unspaced
from supportbot.understanding.routing.encoder_files import (
    DEFAULT_ENCODER,
    MULTILINGUAL_ENCODER,
    PINNED_REVISIONS,
    POOLING,
    PROMPTS,
    EncoderFiles,
    locate,
)

MAX_TOKENS = 128

_UNRELATED_SIMILARITY = 0.08  # How alike two unrelated texts are to the default encoder.
_ON_THE_USUAL_SCALE = ("all-MiniLM-L6-v2", PINNED_REVISIONS[DEFAULT_ENCODER])
_POOLINGS: dict[str, Callable[..., NDArray[np.float32]]] = {
    "cls_token": partial(np.take, indices=0),
    "lasttoken": partial(np.take, indices=-1),
    "max_tokens": np.max,
}
_UNKNOWN_TOKENS = ("[UNK]", "<unk>")

log = logging.getLogger(__name__)


class Encoder:
    """An ONNX transformer, with the pooling and the prefix that it was trained with. Threads can share one."""

    def __init__(self, name: str, files: EncoderFiles) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # The library reads this when it is imported.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # One message is too small to share out.
        try:
            with ThreadPoolExecutor(1) as thread:  # Each load takes a tenth of a second, and neither holds the GIL.
                tokenizer = thread.submit(lambda: Tokenizer.from_file(str(files.tokenizer)).compile())
                self._session = onnxruntime.InferenceSession(files.model, options, providers=["CPUExecutionProvider"])
                self._tokenizer = tokenizer.result()
        except Exception as error:  # Neither library's errors have a narrower base class.
            raise SupportbotError(
                f"{files.tokenizer.parent}: the encoder's files can't be loaded ({error}). "
                "Replace them; a downloaded encoder is fetched again if you delete its folder."
            ) from error
        self._truncation = Truncation(max_length=MAX_TOKENS)
        self._unknown_ids = {
            token_id for token_id, token in self._tokenizer.added_tokens.items() if token.content in _UNKNOWN_TOKENS
        }
        self._marker_count = len(self._tokenizer.encode("", padding=None).ids)
        self._input_names = [node.name for node in self._session.get_inputs()]
        self.name, self._offset = name, np.zeros(1, dtype=np.float32)
        pooling, prompts = files.settings(POOLING), files.settings(PROMPTS).get("prompts", {})
        self._pooling = next((pool for mode, pool in _POOLINGS.items() if pooling.get(f"pooling_mode_{mode}")), np.mean)
        is_e5 = re.search(r"\be5\b", name.lower())  # That family needs a prefix, and its files don't say so.
        self._prefix = prompts.get("query", "query: " if is_e5 else "")
        if name.rstrip("/").rpartition("/")[2] not in _ON_THE_USUAL_SCALE:
            self._offset = self._common_part()

    def knows(self, word: str) -> bool:
        """Whether the word is one token, as common words are and misspellings are not."""
        return len(self._tokenizer.encode(word, padding=None).ids) == self._marker_count + 1

    def embed(self, text: str) -> NDArray[np.float32]:
        """A unit vector for the first `MAX_TOKENS` tokens of the text, less any that the model doesn't know.

        There is no batch form, because a quantised model's vectors vary with the rest of the batch.
        """
        return _unit(self._pooled(text) - self._offset)

    def tokens(self, text: str) -> NDArray[np.float32]:
        """A unit vector for each token, the markers at either end aside."""
        vectors = self._run(f"{text.rstrip('.?! 。？！')}.")  # A closing mark would count for as much as a word.
        return _unit(_unit(vectors[1:-1] if len(vectors) > 2 else vectors) - self._offset)

    def _pooled(self, text: str) -> NDArray[np.float32]:
        return _unit(self._pooling(self._run(text), axis=0))

    def _run(self, text: str) -> NDArray[np.float32]:
        text = self._prefix + unspaced(text.encode(errors="replace").decode())  # The tokenizer refuses lone surrogates.
        encoding = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        ids = np.array([[token_id for token_id in encoding.ids if token_id not in self._unknown_ids]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: NDArray[np.float32] = self._session.run(None, {name: inputs[name] for name in self._input_names})[0][0]
        return vectors

    def _common_part(self) -> NDArray[np.float32]:
        """What to take off each vector, so that unrelated texts are as unlike as the thresholds assume.

        Some models put all texts close together: for e5 any two are over 0.7 alike.
        """
        middle = np.mean([self._pooled(text) for text in language.talk()["off_topic"][::3]], axis=0)
        alike = float(middle @ middle)
        kept = math.sqrt(_UNRELATED_SIMILARITY * (1 - alike) / ((1 - _UNRELATED_SIMILARITY) * alike))
        return np.asarray(middle * max(1 - kept, 0), dtype=np.float32)


def _unit(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), dtype=np.float32)


def encoder_for(flows: Flows) -> Encoder | None:
    return load_encoder(encoder_name(flows))


def start_loading_encoder(flows: Flows) -> None:
    """Starts loading the default encoder in a thread. That needs no GIL, so the caller can go on importing."""
    if (
        (name := encoder_name(flows)) == DEFAULT_ENCODER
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
        _loading.cache_clear()  # The files may be repaired, so the failure must not stay cached.
        raise


def encoder_name(flows: Flows) -> str:
    """English has an encoder of its own, as long as the examples are in English too."""
    named, code = flows.settings.encoder, flows.locale.code
    is_english = code == flows.settings.languages[0] == language.ENGLISH
    name = (named.get(code) if isinstance(named, dict) else named) or (
        DEFAULT_ENCODER if is_english else MULTILINGUAL_ENCODER
    )
    return str(flows.folder / name) if (flows.folder / name).is_dir() else name


@lru_cache(maxsize=4)  # A second bot in the process reuses the encoder.
def _loading(name: str, files: EncoderFiles) -> Future[Encoder]:
    thread = ThreadPoolExecutor(1)
    loading = thread.submit(Encoder, name, files)
    thread.shutdown(wait=False)
    return loading
