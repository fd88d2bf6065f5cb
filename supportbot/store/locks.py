"""Named locks that exclude other tasks and processes, and are freed when their process dies or stalls."""

import asyncio
import hashlib
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from weakref import WeakValueDictionary

from supportbot.errors import StoreError

FIRST_PAUSE_SECONDS = 0.005
LONGEST_PAUSE_SECONDS = 0.1
STALE_SECONDS = 10
"""A process that has sent no heartbeat for this long loses its locks."""
LONGEST_WAIT_SECONDS = 120


def integer_key(name: str) -> int:
    """Hashes a name to a number that fits a signed 64-bit integer."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8]) >> 1


class Locks(ABC):
    """Tasks of one process queue here, in order. Only the first of them asks for the lock between processes."""

    def __init__(self) -> None:
        self._queues: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._heartbeats: asyncio.Task[None] | None = None

    def close(self) -> None:
        if self._heartbeats:
            self._heartbeats.cancel()

    @asynccontextmanager
    async def hold(self, name: str, *, wait: bool = True) -> AsyncIterator[bool]:
        key = integer_key(name)
        queue = self._queues.setdefault(key, asyncio.Lock())
        if queue.locked() and not wait:
            yield False
            return
        async with queue:
            try:
                held = await self._acquire(key, wait)
            except asyncio.CancelledError:
                await self._release(key)  # The try that was in flight may still succeed.
                raise
            try:
                yield held
            finally:
                if held:
                    await self._release(key)

    async def _acquire(self, key: int, wait: bool) -> bool:
        """Polls, since a blocking wait would take a thread or a connection for each waiter."""
        self._heartbeats = self._heartbeats or asyncio.create_task(self._send_heartbeats())
        pause, deadline = FIRST_PAUSE_SECONDS, time.monotonic() + LONGEST_WAIT_SECONDS
        while not (held := await self._try_acquire(key)) and wait:
            if time.monotonic() > deadline:
                raise StoreError(f"Another process has kept this busy for {LONGEST_WAIT_SECONDS} s. Try again.")
            await asyncio.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
        return held

    async def _send_heartbeats(self) -> None:
        """This runs on the event loop, so that a process whose loop is blocked counts as stalled too."""
        while True:
            await asyncio.sleep(STALE_SECONDS / 5)
            with suppress(StoreError, OSError):
                await self._heartbeat()

    @abstractmethod
    async def _heartbeat(self) -> None: ...

    @abstractmethod
    async def _try_acquire(self, key: int) -> bool: ...

    @abstractmethod
    async def _release(self, key: int) -> None:
        """Does nothing if this process doesn't hold the lock."""
