"""Finds an encoder's files in a folder, or downloads them."""

import logging
import os
import re
from pathlib import Path
from typing import NamedTuple

from supportbot import paths
from supportbot.errors import SupportbotError

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
PINNED_REVISIONS = {DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
TOKENIZER_FILE = "tokenizer.json"
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # the first that exists is used
HUB_TIMEOUT_SECONDS = 5

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")

log = logging.getLogger(__name__)


class EncoderFiles(NamedTuple):
    model: Path
    tokenizer: Path


def locate(name: str, *, download: bool = True) -> EncoderFiles | None:
    """`name` is a folder or a model on the Hugging Face Hub. None if it can't be downloaded."""
    folder = Path(name).expanduser()
    if _HUB_NAME.fullmatch(name) and not folder.is_dir():
        folder = paths.cache() / "encoders" / name.replace("/", "--") / PINNED_REVISIONS.get(name, "main")
        if not (_model_file(folder) or (download and _download(name, folder))):
            return None
    model_file = _model_file(folder)
    if model_file is None:
        raise SupportbotError(
            f"{folder}: no encoder is there. Give a folder with {TOKENIZER_FILE} and one of {', '.join(MODEL_FILES)}; "
            f"a hub name such as {DEFAULT_ENCODER}; or none."
        )
    return EncoderFiles(model_file, folder / TOKENIZER_FILE)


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
