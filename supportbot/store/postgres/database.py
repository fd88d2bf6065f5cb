"""PostgreSQL as a `Database`. A process has up to six connections: four to query, one to lock and one to listen."""

import asyncio
import re
from collections.abc import Collection, Mapping
from functools import lru_cache, partial
from typing import Any

import psycopg

from supportbot.errors import StoreError
from supportbot.store import locks
from supportbot.store.database import Row, T, Work
from supportbot.store.listeners import Listeners
from supportbot.store.locks import Locks, integer_key
from supportbot.store.postgres.connections import Connections
from supportbot.store.postgres.locks import AdvisoryLocks
from supportbot.store.postgres.migrations import migrate
from supportbot.store.postgres.server import PostgresServer

QUERY_CONNECTIONS = 4
LISTEN_SECONDS = 0.2
"""Closing waits at most this long for the listening thread."""
RECONNECT_SECONDS = 0.5


class Postgres:
    turn_matches = "search_words(message, reply) @@ search_query(:search)"

    def __init__(self, url: str, company: str) -> None:
        server = PostgresServer(url)
        self._queries = Connections(server, QUERY_CONNECTIONS)
        self._locking, self._listening = Connections(server, 1, locks.STALE_SECONDS), Connections(server, 1)
        self._channel = f"supportbot_{integer_key(company)}"
        self._subscribed: psycopg.Connection | None = None
        self.name = server.name
        self.locks: Locks = AdvisoryLocks(self._locking)
        self.listeners = Listeners(self._watch)

    async def prepare(self, *, create: bool) -> None:
        await self._queries.run(lambda connection: migrate(connection, self.name, create=create), may_be_slow=True)

    async def read(self, work: Work[T], *, may_be_slow: bool = False) -> T:
        return await self._queries.run(lambda connection: work(partial(_execute, connection)), may_be_slow=may_be_slow)

    async def write(self, work: Work[T], wakes: Collection[str] = ()) -> T:
        def in_transaction(connection: psycopg.Connection) -> T:
            connection.execute("BEGIN")
            result = work(partial(_execute, connection))
            for topic in wakes:
                connection.execute("SELECT pg_notify(%s, %s)", [self._channel, topic])
            return result

        return await self._queries.run(in_transaction)

    async def scrub(self) -> None:
        """Nothing can be taken out of PostgreSQL's log, and autovacuum sees to the inbox."""

    async def purge(self) -> None:
        # ANALYZE replaces the planner's statistics, which hold samples of the rows. Truncating would lock the tables.
        query = "VACUUM (ANALYZE, TRUNCATE false) conversations, inbox, outbox, notes, events, turns"
        await self._queries.run(lambda connection: connection.execute(query), may_be_slow=True)

    async def aclose(self) -> None:
        self.listeners.close()
        self.locks.close()
        for connections in (self._queries, self._locking, self._listening):  # The locks must outlast the last write.
            await connections.close()

    async def _watch(self) -> None:
        while True:
            try:
                topics = await self._listening.run(self._notified)
            except StoreError:
                if self._subscribed:  # Woken listeners run into the failure, and don't take silence for no news.
                    self._subscribed = None
                    self.listeners.wake(self.listeners.topics)
                await asyncio.sleep(RECONNECT_SECONDS)
            else:
                self.listeners.wake(self.listeners.topics if topics is None else topics)

    def _notified(self, connection: psycopg.Connection) -> list[str] | None:
        """Returns the topics that have changed, or None on a new connection, which may have missed any change."""
        if connection is not self._subscribed:
            connection.execute(f"LISTEN {self._channel}")
            self._subscribed = connection
            return None
        return [notice.payload for notice in connection.notifies(timeout=LISTEN_SECONDS, stop_after=1)]


def _execute(connection: psycopg.Connection, query: str, values: Mapping[str, Any]) -> list[Row]:
    cursor = connection.execute(_in_psycopg_style(query), values)
    return [] if cursor.rownumber is None else cursor.fetchall()


@lru_cache(maxsize=200)
def _in_psycopg_style(query: str) -> str:
    return re.sub(r":(\w+)", r"%(\1)s", query)
