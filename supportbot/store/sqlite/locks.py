"""Locks as files beside the database, which the operating system frees when their process dies."""

import os
import time
from contextlib import suppress
from pathlib import Path

from filelock import lock_descriptor

from supportbot.store import locks
from supportbot.store.locks import Locks
from supportbot.store.sqlite.file import as_store_errors


class FileLocks(Locks):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._held: dict[int, tuple[Path, int]] = {}

    async def _try_acquire(self, key: int) -> bool:
        path = self._folder / str(key)
        with as_store_errors(self._folder):
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
            try:
                # A holder deletes the file as it lets go. A lock on that file would exclude nobody.
                is_locked, status = lock_descriptor(descriptor, blocking=False), os.fstat(descriptor)
                if is_locked and status.st_nlink:
                    os.utime(path)
                    self._held[key] = path, descriptor
                elif status.st_nlink and status.st_mtime < time.time() - locks.STALE_SECONDS:
                    path.unlink(missing_ok=True)  # Its holder has stalled, and the next try makes a new one.
            finally:
                if key not in self._held:
                    os.close(descriptor)
        return key in self._held

    async def _heartbeat(self) -> None:
        for path, descriptor in self._held.values():
            if os.fstat(descriptor).st_nlink:
                os.utime(path)

    async def _release(self, key: int) -> None:
        if key in self._held:
            path, descriptor = self._held.pop(key)
            with suppress(OSError):
                if os.fstat(descriptor).st_nlink:  # With no link left, the path belongs to a later holder.
                    path.unlink()
            os.close(descriptor)
