"""Erasing conversations. This needs no encoder, so it opens the store without a whole bot."""

from datetime import UTC, datetime, timedelta

from supportbot.errors import SupportbotError
from supportbot.store import existing_store
from supportbot.system.paths import PathLike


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
    async with existing_store(flows, db) as store:
        found = await store.erasure.belonging_to(customer, email and email.strip().lower(), conversation)
        return found if dry_run else await store.erasure.erase(found)


async def prune(
    flows: PathLike | None = None, db: PathLike | None = None, *, older_than: timedelta, dry_run: bool = False
) -> list[str]:
    """Erases the conversations that have been idle for longer than `older_than`, and returns their ids."""
    if not isinstance(older_than, timedelta) or older_than < timedelta(0):
        raise SupportbotError("older_than is a timedelta that is not negative, such as timedelta(days=90).")
    async with existing_store(flows, db) as store:
        moment = datetime.now(UTC) - older_than
        found = await store.erasure.idle_since(moment)
        return found if dry_run else await store.erasure.erase(found, if_idle_since=moment)
