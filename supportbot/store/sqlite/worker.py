"""The one thread that uses the file, so that waiting for the disk or for another process holds up no turn."""

import asyncio
import sqlite3
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supportbot.store.database import T
from supportbot.store.sqlite import file

MAX_BATCH = 100
"""A batch is limited because other processes can't write until it is committed."""


@dataclass
class _Write:
    work: Callable[[sqlite3.Connection], Any]
    then: Callable[[], None]
    outcome: asyncio.Future[Any]

    def succeed(self, result: object) -> None:
        self.then()
        if not self.outcome.cancelled():
            self.outcome.set_result(result)

    def fail(self, error: Exception) -> None:
        if not self.outcome.cancelled():
            self.outcome.set_exception(error)


class Worker:
    def __init__(self, path: Path) -> None:
        self._path, self._loop = path, asyncio.get_running_loop()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="supportbot-store")
        self._db: sqlite3.Connection | None = None
        self._writes: deque[_Write] = deque()

    async def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        def guarded() -> T:
            with file.as_store_errors(self._path):
                return work(self._connection())

        return await self._loop.run_in_executor(self._thread, guarded)

    def write(self, work: Callable[[sqlite3.Connection], T], then: Callable[[], None]) -> asyncio.Future[T]:
        """Queues a write. `then` is called after the commit, even if the caller has been cancelled."""
        write = _Write(work, then, self._loop.create_future())
        self._writes.append(write)
        self._loop.call_soon(self._thread.submit, self._commit_waiting)  # The delay lets ready tasks join the batch.
        return write.outcome

    async def close(self) -> None:
        if self._db:
            await self.run(lambda db: db.close())
        self._thread.shutdown(wait=False)

    def _connection(self) -> sqlite3.Connection:
        self._db = self._db or file.connect(self._path)
        return self._db

    def _commit_waiting(self) -> None:
        if self._writes:
            self._commit([self._writes.popleft() for _ in range(min(len(self._writes), MAX_BATCH))])

    def _commit(self, batch: list[_Write]) -> None:
        """Writes share a transaction, and so one wait for the disk. If that fails, each is tried alone."""
        has_begun = False
        try:
            with file.as_store_errors(self._path), self._connection() as db:
                # The write lock is taken first: in WAL mode, taking it after a read fails if another wrote meanwhile.
                db.execute("BEGIN IMMEDIATE")
                has_begun = True
                results = [write.work(db) for write in batch]
        except Exception as error:
            for write in batch:
                if has_begun and len(batch) > 1:
                    self._commit([write])
                else:
                    self._loop.call_soon_threadsafe(write.fail, error)
        else:
            self._loop.call_soon_threadsafe(_succeed, batch, results)


def _succeed(batch: list[_Write], results: list[object]) -> None:
    for write, result in zip(batch, results, strict=True):
        write.succeed(result)
