"""A few threads with a connection each, made on first use and again after it has broken.

psycopg's own pool reconnects in the background with a growing delay, and meanwhile lets callers wait without saying
why. Here a caller learns the cause at once, and the first call after a restart works.
"""

import asyncio
import os
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

import psycopg

from supportbot.errors import StoreError
from supportbot.store.database import T
from supportbot.store.postgres.server import PostgresServer

QUERY_SECONDS = 15
CLOSING_SECONDS = 1


@dataclass(eq=False)
class _Job:
    asked_at: float = field(default_factory=time.monotonic)
    connection: psycopg.Connection | None = None
    is_given_up: bool = False

    def give_up(self) -> None:
        """Shuts the socket, because a frozen server heeds neither a time limit nor a request to cancel."""
        self.is_given_up = True
        if connection := self.connection:
            with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as own:
                own.shutdown(socket.SHUT_RDWR)


class Connections:
    def __init__(self, server: PostgresServer, size: int, idle_seconds: float = 0) -> None:
        self._server, self._idle_seconds = server, idle_seconds
        self._threads = ThreadPoolExecutor(size, thread_name_prefix="supportbot-store")
        self._by_thread: dict[int, tuple[psycopg.Connection, int]] = {}
        self._jobs: set[_Job] = set()
        self._failed_at, self._failure = 0.0, ""

    def run(self, work: Callable[[psycopg.Connection], T], *, may_be_slow: bool = False) -> asyncio.Future[T]:
        """Commits the transaction that `work` begins, if any. With one thread, calls are served in order."""
        loop, job = asyncio.get_running_loop(), _Job()
        self._jobs.add(job)
        outcome = loop.run_in_executor(self._threads, self._run, work, job)
        limit = None if may_be_slow else loop.call_later(QUERY_SECONDS, job.give_up)

        def forget(_: object) -> None:
            if not job.connection:  # A job that is still running keeps its time limit, to free its thread.
                self._jobs.discard(job)
            if limit and not outcome.cancelled():
                limit.cancel()

        outcome.add_done_callback(forget)
        return outcome

    async def close(self) -> None:
        ending = asyncio.ensure_future(asyncio.to_thread(self._threads.shutdown))
        await asyncio.wait([ending], timeout=CLOSING_SECONDS)
        for job in [*self._jobs]:
            job.give_up()
        await ending
        for connection, _ in self._by_thread.values():
            connection.close()

    def _run(self, work: Callable[[psycopg.Connection], T], job: _Job) -> T:
        try:
            with self._server.as_store_errors():
                return self._run_and_commit(work, job)
        except StoreError:
            if job.is_given_up:
                raise self._server.unusable(f"it did not answer within {QUERY_SECONDS} s") from None
            raise
        finally:
            job.connection = None
            self._jobs.discard(job)

    def _run_and_commit(self, work: Callable[[psycopg.Connection], T], job: _Job, *, is_retry: bool = False) -> T:
        connection = job.connection = self._connection(job)
        try:
            if job.is_given_up:
                raise StoreError
            result = work(connection)
        except BaseException as error:
            if isinstance(error, psycopg.errors.ReadOnlySqlTransaction):
                self._server.failovers += 1
                connection.close()
            if not connection.closed:
                connection.rollback()
            # Nothing was committed, so another try is safe. A commit that breaks off is never tried again.
            if is_retry or not (connection.closed or isinstance(error, psycopg.errors.DeadlockDetected)):
                raise
            return self._run_and_commit(work, job, is_retry=True)
        connection.commit()
        return result

    def _connection(self, job: _Job) -> psycopg.Connection:
        connection, failovers = self._by_thread.get(threading.get_ident(), (None, 0))
        if connection and not connection.closed and failovers == self._server.failovers:
            return connection
        if connection:
            connection.close()
        # Jobs that were queued when a connection failed share its error, instead of each waiting for a timeout.
        if job.is_given_up or self._failed_at > job.asked_at:
            raise StoreError(self._failure)
        try:
            with self._server.as_store_errors():
                connection = job.connection = self._server.connect()
                self._server.set_up(connection, self._idle_seconds)
        except StoreError as error:
            self._failure, self._failed_at = str(error), time.monotonic()
            raise
        self._by_thread[threading.get_ident()] = connection, self._server.failovers
        return connection
