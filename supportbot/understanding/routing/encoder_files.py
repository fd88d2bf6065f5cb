"""Finds an encoder's files in a folder, or downloads them."""

import json
import logging
import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from supportbot.errors import MissingExtra, SupportbotError
from supportbot.system import paths

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PINNED_REVISIONS = {
    DEFAULT_ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
TOKENIZER_FILE = "tokenizer.json"
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # The first that exists is used.
WEIGHTS, CONFIG = "model.safetensors", "config.json"
POOLING, PROMPTS = "1_Pooling/config.json", "config_sentence_transformers.json"
HUB_TIMEOUT_SECONDS = 5

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")

log = logging.getLogger(__name__)


class EncoderFiles(NamedTuple):
    model: Path
    tokenizer: Path

    def settings(self, name: str) -> dict[str, Any]:
        """One of the JSON files that sentence-transformers keeps beside a model, which may well be absent."""
        path = self.tokenizer.parent / name
        return dict(json.loads(path.read_text(encoding="utf-8"))) if path.exists() else {}


def locate(name: str, *, download: bool = True) -> EncoderFiles | None:
    """Finds the files of `name`, a folder or a model on the Hugging Face Hub. None if it can't be downloaded."""
    folder = Path(name).expanduser()
    if _HUB_NAME.fullmatch(name) and not folder.is_dir():
        folder = paths.cache() / "encoders" / name.replace("/", "--") / PINNED_REVISIONS.get(name, "main")
        if not (_model_file(folder) or (download and _download(name, folder))):
            return None
    if not (model_file := _model_file(folder) or _converted_copy(folder)):
        raise SupportbotError(
            f"{folder}: no encoder is there. Give a folder with {TOKENIZER_FILE} and one of "
            f"{', '.join([*MODEL_FILES, WEIGHTS])}; a hub name such as {DEFAULT_ENCODER}; or none."
        )
    return EncoderFiles(model_file, folder / TOKENIZER_FILE)


def _model_file(folder: Path) -> Path | None:
    """The model to load, if the folder holds a whole encoder."""
    if not (folder / TOKENIZER_FILE).is_file():
        return None
    return next((folder / file for file in MODEL_FILES if (folder / file).is_file()), None)


def _converted_copy(folder: Path) -> Path | None:
    """An ONNX copy of the folder's safetensors. It goes into the cache, since the folder is the user's."""
    if not all((folder / name).is_file() for name in (TOKENIZER_FILE, WEIGHTS, CONFIG)):
        return None
    status = (folder / WEIGHTS).stat()
    copy = paths.cache() / "encoders" / f"{folder.name}-{status.st_size}-{status.st_mtime_ns}.onnx"
    if not copy.exists():
        _convert(folder, copy)
    return copy


def _convert(folder: Path, target: Path) -> None:
    """Converts in a process of its own, so that the memory which this takes is given back afterwards."""
    if not (find_spec("onnx") and find_spec("safetensors")):
        raise MissingExtra("An encoder that has no ONNX file", "languages")
    target.parent.mkdir(parents=True, exist_ok=True)
    command = [
        sys.executable,
        "-m",
        f"{__package__}.conversion",
        *map(str, (folder / WEIGHTS, folder / CONFIG, target)),
    ]
    if (done := subprocess.run(command, capture_output=True, text=True, check=False)).returncode:
        raise SupportbotError(f"{folder / WEIGHTS} can't be converted: {''.join(done.stderr.splitlines()[-1:])}")


def _download(name: str, folder: Path) -> bool:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # The library reads this when it is imported.
    import huggingface_hub as hub

    def fetch(file: str, into: Path | str = folder) -> None:
        hub.hf_hub_download(name, file, revision=PINNED_REVISIONS.get(name), local_dir=into)

    def check(file: str) -> None:
        """A download retries for half a minute when offline, but this question fails at once."""
        url = hub.hf_hub_url(name, file, revision=PINNED_REVISIONS.get(name))
        hub.get_hf_file_metadata(url, timeout=HUB_TIMEOUT_SECONDS)

    def has(file: str) -> bool:
        with suppress(hub.errors.HfHubHTTPError):  # A mirror may refuse a file where the hub would not find it.
            check(file)
            return True
        return False

    try:
        check(TOKENIZER_FILE)
        for file in filter(has, (POOLING, PROMPTS) if name != DEFAULT_ENCODER else ()):
            fetch(file)
        # The multilingual encoder's own ONNX file is four times the size of a converted one.
        if model := next(filter(has, MODEL_FILES[:2] if name != MULTILINGUAL_ENCODER else ()), None):
            fetch(model)
        else:
            log.warning("Fetching the encoder %s. This happens once.", name)
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                for file in (CONFIG, WEIGHTS):
                    fetch(file, scratch)
                _convert(Path(scratch), folder / MODEL_FILES[0])
        fetch(TOKENIZER_FILE)
    except SupportbotError:
        raise
    except Exception as error:  # Whatever went wrong, the bot still works.
        log.warning("The encoder %s could not be downloaded, so the bot runs on words alone: %s", name, _cause(error))
        return False
    return True


def _cause(error: BaseException) -> str:
    """The cause in one line. The hub's own messages run to paragraphs, or hide the cause."""
    if isinstance(error, FileNotFoundError) and error.__cause__:
        error = error.__cause__
    if (response := getattr(error, "response", None)) is not None:
        return f"the hub answered {response.status_code} {response.reason_phrase}"
    return f"{type(error).__name__}: {error}".splitlines()[0]
