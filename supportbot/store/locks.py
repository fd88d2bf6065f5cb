"""Named locks that exclude other tasks and processes, and are freed when their process dies."""

import asyncio
import hashlib
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

FIRST_PAUSE_SECONDS = 0.005
LONGEST_PAUSE_SECONDS = 0.1


def key_of(name: str) -> int:
    """Fits a signed 64-bit integer."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) >> 1


class Locks(ABC):
    """Tasks of one process queue here, in order. Only the first of them asks for the lock between processes."""

    def __init__(self) -> None:
        self._queues: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, name: str, *, wait: bool = True) -> AsyncIterator[bool]:
        key = key_of(name)
        queue = self._queues.setdefault(key, asyncio.Lock())
        if queue.locked() and not wait:
            yield False
            return
        async with queue:
            try:
                held = await self._acquire(key, wait)
            except asyncio.CancelledError:
                await self._release(key)  # the last try may yet succeed
                raise
            try:
                yield held
            finally:
                if held:
                    await self._release(key)

    async def _acquire(self, key: int, wait: bool) -> bool:
        """Polls, since a blocking wait would take a thread or a connection for each waiter."""
        pause = FIRST_PAUSE_SECONDS
        while not (held := await self._try(key)) and wait:
            await asyncio.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
        return held

    @abstractmethod
    async def _try(self, key: int) -> bool: ...

    @abstractmethod
    async def _release(self, key: int) -> None:
        """Does nothing if this process doesn't hold it."""
