"""Small things to remember about a conversation, which are erased with it."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import JsonValue

from supportbot.store.database import Sql
from supportbot.store.queries import BY_CONVERSATION, BY_ID, Queries


class ConversationNotes(Queries):
    async def get(self, conversation: str, name: str) -> Any:
        query = f"SELECT value FROM notes WHERE {BY_CONVERSATION} AND name = :name"
        return next((json.loads(it) for (it,) in await self._select(query, conversation=conversation, name=name)), None)

    async def put(self, conversation: str, notes: Mapping[str, JsonValue]) -> None:
        await self._database.write(lambda sql: self.insert(sql, conversation, notes))

    def insert(self, sql: Sql, conversation: str, notes: Mapping[str, JsonValue]) -> None:
        """Nothing is noted about a conversation that does not exist."""
        query = f"""INSERT INTO notes (company, conversation, name, value)
                    SELECT company, id, :name, :value FROM conversations WHERE {BY_ID}
                    ON CONFLICT (company, conversation, name) DO UPDATE SET value = :value"""
        for name, value in notes.items():
            sql(query, self._values(conversation=conversation, name=name, value=json.dumps(value)))
