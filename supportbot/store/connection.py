"""One SQLite file: private, durable, current, and used from one thread so that waiting for it holds up no turn."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from pydantic import ValidationError
from sqlite_utils import Database

from supportbot.errors import StoreError
from supportbot.store.schema import FORMAT_VERSION, migrations

BUSY_SECONDS = 10
T = TypeVar("T")

_CAUSES = {
    "SQLITE_FULL": "the disk is full. Free some space and send the message again",
    "SQLITE_BUSY": "another program keeps it locked. Close that program and try again",
    "SQLITE_CORRUPT": "it is corrupt. Restore a backup, or rescue it with the .recover command of sqlite3",
    "SQLITE_NOTADB": "it is corrupt, or no database at all. Restore a backup, or choose another file with --db",
    "SQLITE_READONLY": "it is read-only. Check the permissions of the file and its folder",
    "SQLITE_CANTOPEN": "it can't be opened. Check that it is a file, and the permissions of its folder",
    "SQLITE_IOERR": "reading or writing failed. Check that the disk is neither full nor failing",
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a failure of the database or its files into a message that names the cause."""
    try:
        yield
    except sqlite3.Error as error:
        kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if str(error).startswith("Could not decode"):
            kind = "SQLITE_CORRUPT"
        raise StoreError(f"The database {path} can't be used: {_CAUSES.get(kind, error)}.") from error
    except ValidationError:  # SQLite notices no damage inside a value; the error would quote the customer's data
        raise StoreError(f"The database {path} can't be used: {_CAUSES['SQLITE_CORRUPT']}.") from None
    except OSError as error:
        raise StoreError(f"The database {path} can't be used: {error.strerror or error}.") from error


class Connection:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.locks = path.with_name(f"{path.name}-locks")
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="supportbot-store")
        self._db: Database | None = None

    async def run(self, work: Callable[[Database], T]) -> T:
        def guarded() -> T:
            with explained(self.path):
                self._db = self._db or self._open()
                return work(self._db)

        return await asyncio.get_running_loop().run_in_executor(self._thread, guarded)

    async def write(self, work: Callable[[Database], T]) -> T:
        def in_transaction(db: Database) -> T:
            # Taken up front: in WAL mode a transaction that reads first fails at once if another wrote meanwhile.
            db.execute("BEGIN IMMEDIATE")
            try:
                result = work(db)
                db.commit()
            except BaseException:
                db.rollback()
                raise
            return result

        return await self.run(in_transaction)

    async def empty_log(self, *, wait: bool) -> bool:
        """Removes old versions of pages from the write-ahead log. Returns False if a reader still needs them."""

        def checkpoint(db: Database) -> bool:
            db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000 if wait else 50}")
            try:
                return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

        return await self.run(checkpoint)

    async def close(self) -> None:
        if self._db:
            await self.run(Database.close)
            self._db = None
        self._thread.shutdown(wait=False)

    def _open(self) -> Database:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.locks.mkdir(mode=0o700, exist_ok=True)
        with FileLock(self.locks / "setup", timeout=BUSY_SECONDS * 3, mode=0o600):
            if not self.path.exists():
                self.path.touch(mode=0o600)  # SQLite gives its side files the same mode
            db = Database(self.path, execute_plugins=False)
            try:
                self._prepare(db)
            except BaseException:
                db.close()
                raise
        return db

    def _prepare(self, db: Database) -> None:
        db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if db.table_names() and not migrations.applied(db) and db.table_names() != [migrations.migrations_table]:
            raise StoreError(f"The database {self.path} belongs to another program. Choose another file with --db.")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"The database {self.path} has format {version}, from a newer version of supportbot; "
                f"this one reads up to format {FORMAT_VERSION}. Upgrade supportbot."
            )
        # A restored backup may be open to all, and reading it has just made side files with the same mode.
        for file in (Path(f"{self.path}{suffix}") for suffix in ("", "-wal", "-shm")):
            if file.exists() and file.stat().st_mode & 0o077:
                file.chmod(0o600)
        db.enable_wal()
        for setting in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
            db.execute(f"PRAGMA {setting}")
        migrations.apply(db)
