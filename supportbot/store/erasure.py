"""Erases conversations a few at a time, so that customers are served meanwhile."""

import asyncio
import time
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

from supportbot.store.database import Sql
from supportbot.store.listeners import ESCALATIONS
from supportbot.store.queries import BY_CONVERSATION, BY_ID, Queries

BATCH_SIZE = 25


class Erasure(Queries):
    async def belonging_to(self, customer_id: str | None, email: str | None, conversation: str | None) -> list[str]:
        """Finds the conversations that match any argument, and the customer's unverified ones by their address."""
        query = """WITH addresses AS MATERIALIZED (
                   SELECT conversation, json_extract(data, '$.fact.value') AS email FROM events
                   WHERE company = :company AND type = 'fact_learned' AND json_extract(data, '$.field') = 'email'),
               ours AS NOT MATERIALIZED (SELECT * FROM conversations WHERE company = :company),
               latest AS (SELECT id, json_extract(snapshot, '$.known.email.value') AS email FROM ours),
               customers AS (
                   SELECT CAST(:customer AS TEXT) AS customer_id
                   UNION SELECT customer_id FROM ours JOIN latest USING (id) WHERE email = :email),
               theirs AS (SELECT id FROM ours JOIN customers USING (customer_id))
               SELECT id FROM theirs
               UNION SELECT id FROM ours WHERE id = :conversation
               UNION SELECT id FROM ours JOIN addresses ON conversation = id
               WHERE email = :email
                  OR (customer_id IS NULL AND email IN (SELECT email FROM latest JOIN theirs USING (id)))"""
        if customer_id is None and email is None:
            return await self._ids(f"SELECT id FROM conversations WHERE {BY_ID}", conversation=conversation)
        return await self._scan(query, customer=customer_id, email=email, conversation=conversation)

    async def idle_since(self, moment: datetime) -> list[str]:
        return await self._scan("SELECT id FROM conversations WHERE company = :company AND updated < :at", at=moment)

    async def erase(self, conversations: Sequence[str], if_idle_since: datetime | None = None) -> list[str]:
        """Returns the ids that were erased. SQLite keeps no byte; PostgreSQL keeps some until it reuses the space."""
        is_idle = (
            f"updated < :at AND NOT EXISTS (SELECT 1 FROM inbox WHERE {BY_CONVERSATION})" if if_idle_since else "true"
        )
        query = f"DELETE FROM conversations WHERE {BY_ID} AND {is_idle} RETURNING id"

        def delete(batch: Sequence[str], sql: Sql) -> list[str]:
            sql("UPDATE marks SET value = value + 1 WHERE name = 'unpurged'", {})
            return [id for each in batch for (id,) in sql(query, self._values(conversation=each, at=if_idle_since))]

        erased = []
        for start in range(0, len(conversations), BATCH_SIZE):
            began = time.monotonic()
            await self._database.scrub()  # This keeps the log small, for a disk that is nearly full.
            erased += await self._database.write(
                partial(delete, conversations[start : start + BATCH_SIZE]), [ESCALATIONS]
            )
            await asyncio.sleep(time.monotonic() - began)
        # The mark outlasts a run that was cut short, so the next one finishes it even if it finds nothing new.
        [(unpurged,)] = await self._select("SELECT value FROM marks WHERE name = 'unpurged'")
        if unpurged:
            await self._database.purge()
            done = "UPDATE marks SET value = 0 WHERE name = 'unpurged' AND value = :unpurged"
            await self._database.write(lambda sql: sql(done, {"unpurged": unpurged}))
        return erased

    async def _scan(self, query: str, **values: Any) -> list[str]:
        rows = await self._database.read(lambda sql: sql(query, self._values(**values)), may_be_slow=True)
        return [id for (id,) in rows]
