"""The base of the store's parts, whose queries are written in the SQL that both SQLite and PostgreSQL take."""

from datetime import UTC, datetime
from typing import Any

from supportbot.store.database import Database, Row

BY_CONVERSATION = "company = :company AND conversation = :conversation"  # This is for the tables with that column.
BY_ID = "company = :company AND id = :conversation"  # This is for the table `conversations` itself.


class Queries:
    def __init__(self, database: Database, company: str) -> None:
        self._database, self._company = database, company

    def _values(self, **values: Any) -> dict[str, Any]:
        return {name: _storable(value) for name, value in {"company": self._company, **values}.items()}

    async def _select(self, query: str, **values: Any) -> list[Row]:
        return await self._database.read(lambda sql: sql(query, self._values(**values)))

    async def _ids(self, query: str, **values: Any) -> list[str]:
        return [id for (id,) in await self._select(query, **values)]


def parse_time(cell: object) -> datetime:
    return datetime.fromisoformat(str(cell)).astimezone(UTC)


def _storable(value: object) -> object:
    """PostgreSQL refuses a NUL in text, and both refuse half a surrogate pair. A time has to sort as text."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd").encode(errors="replace").decode()
    return value.astimezone(UTC).isoformat(timespec="milliseconds") if isinstance(value, datetime) else value
