"""Opens the store that `--db` names."""

from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from pathlib import Path

from supportbot.config.flows import Flows
from supportbot.config.loader import load_flows
from supportbot.errors import MissingExtra, StoreError
from supportbot.store.conversations import Store
from supportbot.store.database import Database
from supportbot.store.sqlite.database import Sqlite
from supportbot.system import paths
from supportbot.system.paths import PathLike


@asynccontextmanager
async def open_store(db: PathLike | None, company: str, *, create: bool = True) -> AsyncIterator[Store]:
    """`db` is a file or a PostgreSQL URL. Its tables are brought up to date."""
    async with aclosing(_database(paths.database(db), company)) as database:
        await database.prepare(create=create)
        yield Store(database, company)


def existing_store(flows: Flows | PathLike | None, db: PathLike | None) -> AbstractAsyncContextManager[Store]:
    """Opens a store but never creates one, so that a mistyped `db` does not make a new database."""
    return open_store(db, load_flows(flows).settings.company, create=False)


def _database(place: Path | str, company: str) -> Database:
    if isinstance(place, Path):
        return Sqlite(place, company)
    try:
        from supportbot.store.postgres.database import Postgres
    except ImportError as error:
        raise StoreError(MissingExtra("PostgreSQL", "postgres")) from error
    return Postgres(place, company)
