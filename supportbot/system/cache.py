"""Keeps results that are slow to compute on disk. A cache that can't be read or written costs only time."""

import atexit
import hashlib
import json
import marshal
import os
import time
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from supportbot.system import paths

MAX_BYTES = 200_000_000
KEEP_DAYS = 30
_DAY, _STARTED = 86_400, time.time()
T = TypeVar("T")


def cached(key: object, compute: Callable[[], T]) -> T:
    """Returns the stored result of `compute`, or else computes it. The result must be of Python's built-in types.

    `key` is JSON data that holds all that the result depends on.
    """
    folder = paths.cache() / "computed"
    file = folder / hashlib.sha256(json.dumps([marshal.version, key]).encode()).hexdigest()
    with suppress(OSError):
        stored = file.read_bytes()
        if stored[:4] == _checksum(stored[4:]):
            value: T = marshal.loads(stored[4:])
            with suppress(OSError):  # The cache may be read-only.
                os.utime(file)
            return value
    value = compute()
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _prune_at_exit(folder)
        draft, data = folder / f"draft-{uuid.uuid4().hex}", marshal.dumps(value)  # type: ignore[arg-type]
        draft.write_bytes(_checksum(data) + data)
        draft.replace(file)
    return value


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, 1).to_bytes(4)


@cache
def _prune_at_exit(folder: Path) -> None:
    """Pruning waits for the exit, since only then has this process touched every entry that it uses."""
    atexit.register(prune, folder)


def prune(folder: Path) -> None:
    """Deletes what has long been unused, and then the oldest entries past `MAX_BYTES`, but none that is in use."""
    with suppress(OSError):
        entries, total = [(file.stat(), file) for file in folder.iterdir()], 0
        for status, file in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            total += status.st_size
            if status.st_mtime < _STARTED - (1 if total > MAX_BYTES else KEEP_DAYS) * _DAY:
                file.unlink(missing_ok=True)
