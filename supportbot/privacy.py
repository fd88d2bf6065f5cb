"""Erasing conversations. This needs no encoder, so it opens the store without a whole bot."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from datetime import UTC, datetime, timedelta

from supportbot import paths
from supportbot.config.loader import load_flows
from supportbot.paths import PathLike
from supportbot.store import Store
from supportbot.store.sqlite import SqliteStore


async def forget(
    flows: PathLike | None = None,
    db: PathLike | None = None,
    *,
    customer: str | None = None,
    email: str | None = None,
    conversation: str | None = None,
    dry_run: bool = False,
) -> list[str]:
    """Erases the conversations that match any of `customer`, `email` and `conversation`, and returns their ids."""
    async with _store(flows, db) as store:
        found = await store.belonging_to(customer, email and email.strip().lower(), conversation)
        if not dry_run:
            await store.erase(found)
        return found


async def prune(
    flows: PathLike | None = None, db: PathLike | None = None, *, older_than: timedelta, dry_run: bool = False
) -> list[str]:
    """Erases the conversations that have been idle for so long, and returns their ids."""
    async with _store(flows, db) as store:
        found = await store.idle_since(datetime.now(UTC) - older_than)
        if not dry_run:
            await store.erase(found)
        return found


@asynccontextmanager
async def _store(flows: PathLike | None, db: PathLike | None) -> AsyncIterator[Store]:
    async with aclosing(await SqliteStore.existing(db, load_flows(paths.flows(flows)).settings.company)) as store:
        yield store
