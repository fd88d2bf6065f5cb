"""Arrays that are slow to compute, kept on disk. Whatever goes wrong here costs only time."""

import hashlib
import json
import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from supportbot import paths

MAX_BYTES = 200_000_000
MIN_ENTRY_BYTES = 100_000  # a smaller entry counts as this much, which bounds the number of files too

Arrays = dict[str, NDArray[Any]]


def cached(key: object, compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` returns, or returned before. `key` is JSON data that holds all that the result depends on."""
    file = _folder() / f"{hashlib.sha256(json.dumps(key).encode()).hexdigest()}.npz"
    try:
        arrays = _read(file)
    except Exception:  # missing or damaged, which zipfile and numpy report in many ways
        arrays = compute()
        with suppress(OSError):
            _write(file, arrays)
    with suppress(OSError):
        os.utime(file)
    return arrays


def prune() -> None:
    """Delete the entries that were used longest ago, until the rest fit in `MAX_BYTES`."""
    with suppress(OSError):
        entries = [(file.stat(), file) for file in _folder().iterdir()]
        total = 0
        for status, file in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            total += max(status.st_size, MIN_ENTRY_BYTES)
            if total > MAX_BYTES:
                file.unlink()


def _folder() -> Path:
    return paths.cache() / "classifiers"


def _read(file: Path) -> Arrays:
    with file.open("rb") as stream, np.load(stream, allow_pickle=False) as archive:
        return dict(archive)


def _write(file: Path, arrays: Arrays) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_stem(f"draft-{uuid.uuid4().hex}")
    try:
        np.savez(draft, allow_pickle=False, **arrays)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
