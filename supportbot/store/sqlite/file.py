"""Opens the SQLite file, checks that it is supportbot's, and makes it private, durable and up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from supportbot.errors import StoreError
from supportbot.store.schema import FORMAT_VERSION, refuse_newer

APPLICATION_ID = int.from_bytes(b"sbot")
BUSY_SECONDS = 10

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
def as_store_errors(path: Path) -> Iterator[None]:
    """Turns a failure of the database or its files into a message that names the cause."""
    try:
        yield
    except sqlite3.Error as error:
        kind = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if str(error).startswith("Could not decode"):
            kind = "SQLITE_CORRUPT"
        raise StoreError(f"The database {path} can't be used: {_CAUSES.get(kind, error)}.") from error
    except ValidationError:  # SQLite misses damage inside a value. The error would quote customers' data.
        raise StoreError(f"The database {path} can't be used: {_CAUSES['SQLITE_CORRUPT']}.") from None
    except OSError as error:
        raise StoreError(f"The database {path} can't be used: {error.strerror or error}.") from error


def locks_folder(path: Path) -> Path:
    return path.with_name(f"{path.name}-locks")


def connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    locks_folder(path).mkdir(mode=0o700, exist_ok=True)
    with FileLock(locks_folder(path) / "setup", timeout=BUSY_SECONDS * 3, mode=0o600):
        if not path.exists():
            path.touch(mode=0o600)  # SQLite gives its side files the same mode.
        db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
        try:
            _prepare(db, path)
        except BaseException:
            db.close()
            raise
    return db


def empty_log(db: sqlite3.Connection) -> bool:
    """Removes old versions of pages from the write-ahead log. Returns False if a reader still needs them."""
    db.execute("PRAGMA busy_timeout = 50")  # Nobody can write while this waits.
    try:
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    [(application, version)] = db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
    if application != APPLICATION_ID and (
        application or version or db.execute("SELECT 1 FROM sqlite_master").fetchall()
    ):
        raise StoreError(f"The database {path} belongs to another program. Choose another file with --db.")
    refuse_newer(str(path), version)
    # A restored backup may be open to all, and reading it has just made side files with the same mode.
    for file in (Path(f"{path}{suffix}") for suffix in ("", "-wal", "-shm")):
        if file.exists() and file.stat().st_mode & 0o077:
            file.chmod(0o600)
    for setting in ("journal_mode = WAL", "foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
        db.execute(f"PRAGMA {setting}").fetchall()
    db.create_function("greatest", 2, max, deterministic=True)
    db.create_function("search_query", 1, _search_query, deterministic=True)
    if version < FORMAT_VERSION:
        from supportbot.store.sqlite.migrations import migrate  # sqlite-utils is slow to import.

        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        migrate(db)


def _search_query(search: str) -> str:
    """Each word is quoted, so that nothing typed is read as the syntax of a query."""
    return " ".join('"{}"*'.format(word.replace('"', '""')) for word in search.split())
