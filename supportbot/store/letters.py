"""The outbox's table. A letter is written in its turn's own transaction, and stays until it has been sent."""

import json
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime, timedelta

from supportbot.store.database import Sql
from supportbot.store.queries import BY_CONVERSATION, Queries, parse_time
from supportbot.store.records import OutboxLetter


class OutboxLetters(Queries):
    def lock(self, conversation: str, destination: str) -> AbstractAsyncContextManager[bool]:
        """Locks a conversation's letters to one destination. Yields False if another process is sending them."""
        return self._database.locks.hold(f"letters\n{self._company}\n{conversation}\n{destination}", wait=False)

    def insert(self, sql: Sql, conversation: str, letters: Sequence[OutboxLetter]) -> None:
        query = """INSERT INTO outbox (company, conversation, destination, content, written, due)
                   VALUES (:company, :conversation, :destination, :content, :due, :due)"""
        for letter in letters:
            own = {"destination": letter.destination, "content": json.dumps(letter.content)}
            sql(query, self._values(conversation=conversation, due=datetime.now(UTC) + letter.delay, **own))

    async def due(self) -> list[tuple[str, str]]:
        """Returns each conversation and destination whose next letter may be tried now."""
        query = """SELECT conversation, destination FROM outbox WHERE due <= :now AND position IN (
                       SELECT min(position) FROM outbox WHERE company = :company GROUP BY conversation, destination)"""
        return await self._select(query, now=datetime.now(UTC))

    async def take(self, conversation: str, destination: str) -> OutboxLetter | None:
        """Returns the next letter if it is due. The try is counted first, in case the process dies during it."""
        now = datetime.now(UTC)
        query = f"""UPDATE outbox SET attempts = attempts + 1, cut_short = cut_short + 1 WHERE due <= :now
                    AND position = (SELECT min(position) FROM outbox
                                    WHERE {BY_CONVERSATION} AND destination = :destination)
                    RETURNING content, position, written, attempts, cut_short - 1"""
        values = self._values(conversation=conversation, destination=destination, now=now)
        for content, position, written, *counts in await self._database.write(lambda sql: sql(query, values)):
            return OutboxLetter(
                destination, json.loads(content), timedelta(0), position, now - parse_time(written), *counts
            )
        return None

    async def postpone(self, letter: OutboxLetter, seconds: float) -> None:
        query = "UPDATE outbox SET due = :due, cut_short = 0 WHERE position = :position"
        values = self._values(position=letter.position, due=datetime.now(UTC) + timedelta(seconds=seconds))
        await self._database.write(lambda sql: sql(query, values))

    async def remove(self, letter: OutboxLetter) -> None:
        query = "DELETE FROM outbox WHERE position = :position"
        await self._database.write(lambda sql: sql(query, {"position": letter.position}))
