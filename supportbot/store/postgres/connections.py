"""A few threads with a connection each, made on first use and again after it has broken.

psycopg's own pool reconnects in the background with a growing delay, and meanwhile lets callers wait without saying
why. Here a caller learns the cause at once, and the first call after a restart works.
"""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import psycopg

from supportbot.errors import StoreError
from supportbot.store.database import T
from supportbot.store.postgres.server import Server


class Connections:
    def __init__(self, server: Server, size: int) -> None:
        self._server = server
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="supportbot-store")
        self._by_thread: dict[int, psycopg.Connection] = {}
        self._failed_at, self._failure = 0.0, ""

    def run(self, work: Callable[[psycopg.Connection], T]) -> asyncio.Future[T]:
        """Commits the transaction that `work` begins, if any. With one thread, calls are served in order."""
        return asyncio.get_running_loop().run_in_executor(self._threads, self._run, work, time.monotonic())

    async def close(self) -> None:
        await asyncio.to_thread(self._threads.shutdown)
        for connection in self._by_thread.values():
            connection.close()

    def _run(self, work: Callable[[psycopg.Connection], T], asked_at: float, *, is_retry: bool = False) -> T:
        connection = self._connection(asked_at)
        with self._server.explained():
            try:
                result = work(connection)
            except BaseException as error:
                if not connection.closed:
                    connection.rollback()
                # Nothing was committed, so another try is safe. A commit that breaks off is never tried again.
                if is_retry or not (connection.closed or isinstance(error, psycopg.errors.DeadlockDetected)):
                    raise
                return self._run(work, asked_at, is_retry=True)
            connection.commit()
            return result

    def _connection(self, asked_at: float) -> psycopg.Connection:
        connection = self._by_thread.get(threading.get_ident())
        if connection and not connection.closed:
            return connection
        if self._failed_at > asked_at:  # those who queued behind a failure don't each wait out a time limit
            raise StoreError(self._failure)
        try:
            with self._server.explained():
                connection = self._by_thread[threading.get_ident()] = self._server.connect()
        except StoreError as error:
            self._failure, self._failed_at = str(error), time.monotonic()
            raise
        return connection
