"""SQLite as a `Database`."""

import asyncio
import json
import sqlite3
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from supportbot.errors import StoreError
from supportbot.store.database import T, Work
from supportbot.store.listeners import ESCALATIONS, Listeners
from supportbot.store.locks import Locks
from supportbot.store.records import NoStore
from supportbot.store.sqlite import file
from supportbot.store.sqlite.locks import FileLocks
from supportbot.store.sqlite.purging import purge
from supportbot.store.sqlite.worker import Worker

POLL_SECONDS = 0.1


class Sqlite:
    turn_matches = "turns.id IN (SELECT rowid FROM turns_fts WHERE turns_fts MATCH search_query(:search))"

    def __init__(self, path: Path, company: str) -> None:
        self.name, self._path, self._company = str(path), path, company
        self.locks: Locks = FileLocks(file.locks_folder(path))
        self.listeners = Listeners(self._watch)
        self._worker = Worker(path)
        self._changes_scrubbed = 0

    async def prepare(self, *, create: bool) -> None:
        if not create and not self._path.exists():
            raise NoStore(f"There is no database at {self._path}. It is made by the first chat.")
        await self._worker.run(lambda db: None)

    async def read(self, work: Work[T], *, may_be_slow: bool = False) -> T:
        return await self._worker.run(partial(_run, work))

    async def write(self, work: Work[T], wakes: Collection[str] = ()) -> T:
        def run_and_count_queue_change(db: sqlite3.Connection) -> T:
            if ESCALATIONS in wakes:
                db.execute("UPDATE marks SET value = value + 1 WHERE name = 'escalations'")
            return _run(work, db)

        return await self._worker.write(run_and_count_queue_change, then=partial(self.listeners.wake, wakes))

    async def scrub(self) -> None:
        def empty_log_if_changed(db: sqlite3.Connection) -> None:
            if db.total_changes != self._changes_scrubbed and file.empty_log(db):
                self._changes_scrubbed = db.total_changes

        await self._worker.run(empty_log_if_changed)

    async def purge(self) -> None:
        await purge(self._worker, self._path)

    async def aclose(self) -> None:
        self.listeners.close()
        self.locks.close()
        await self._worker.close()

    async def _watch(self) -> None:
        """SQLite tells only that another connection has committed, so counts of turns show which topics changed."""
        version = None
        counted: dict[str, int] = {}
        query = """SELECT id, turns FROM conversations WHERE company = ? AND id IN (SELECT value FROM json_each(?))
                   UNION ALL SELECT ?, value FROM marks WHERE name = 'escalations'"""

        def count_turns(topics: list[str], db: sqlite3.Connection) -> dict[str, int]:
            return dict(db.execute(query, [self._company, json.dumps(topics), ESCALATIONS]))

        while True:
            await asyncio.sleep(POLL_SECONDS)
            with suppress(StoreError):
                latest = await self._worker.run(lambda db: db.execute("PRAGMA data_version").fetchall())
                if latest != version:
                    counts = await self._worker.run(partial(count_turns, self.listeners.topics))
                    self.listeners.wake(topic for topic, _ in counts.items() - counted.items())
                    version, counted = latest, counts


def _run(work: Work[T], db: sqlite3.Connection) -> T:
    return work(lambda query, values: db.execute(query, values).fetchall())
