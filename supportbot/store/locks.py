"""A lock for each conversation, which the operating system frees when its process dies."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from filelock import FileLock, Timeout

from supportbot.store.connection import explained

POLL_SECONDS = 0.01


class FileLocks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, name: str, *, wait: bool) -> AsyncIterator[bool]:
        queue = self._queues.setdefault(name, asyncio.Lock())
        if queue.locked() and not wait:
            yield False
            return
        async with queue:  # tasks of one process wait here, in order and without polling
            path = self._folder / hashlib.sha256(name.encode()).hexdigest()[:32]
            lock = FileLock(path, mode=0o600)
            while not (held := self._try(lock)) and wait:  # noqa: ASYNC110 - no event crosses processes
                await asyncio.sleep(POLL_SECONDS)
            try:
                yield held
            finally:
                if held:
                    # Safe while it is held: whoever has the old file open sees that it is gone, and starts again.
                    with suppress(OSError):
                        path.unlink()
                    lock.release()

    def _try(self, lock: FileLock) -> bool:
        with explained(self._folder), suppress(Timeout):
            lock.acquire(blocking=False)
        return lock.is_locked
