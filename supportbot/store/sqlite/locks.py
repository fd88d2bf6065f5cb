"""Locks as files beside the database, which the operating system frees when their process dies."""

import os
from contextlib import suppress
from pathlib import Path

from filelock import lock_descriptor

from supportbot.store.locks import Locks
from supportbot.store.sqlite.file import explained


class FileLocks(Locks):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._held: dict[int, tuple[Path, int]] = {}

    async def _try(self, key: int) -> bool:
        path = self._folder / str(key)
        with explained(self._folder):
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            try:
                # A holder deletes the file as it lets go. A lock on that file would exclude nobody.
                if lock_descriptor(descriptor, blocking=False) and os.fstat(descriptor).st_nlink:
                    self._held[key] = path, descriptor
            finally:
                if key not in self._held:
                    os.close(descriptor)
        return key in self._held

    async def _release(self, key: int) -> None:
        if key in self._held:
            path, descriptor = self._held.pop(key)
            with suppress(OSError):
                path.unlink()
            os.close(descriptor)
