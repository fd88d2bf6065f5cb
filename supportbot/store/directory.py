"""Finds conversations: the queue, a search, and whether staff's replies have been read."""

import re
from datetime import datetime

from supportbot.conversation.handoff import Handoff
from supportbot.conversation.state import State, values_of
from supportbot.formats.text import joined_as_list, one_line, unaccented
from supportbot.store.listeners import ESCALATIONS
from supportbot.store.queries import BY_ID, Queries, parse_time
from supportbot.store.records import Conversation, Escalation

_IS_READ = "CASE WHEN replied > 0 THEN turns_read >= replied END"
_MOST_WORDS = 8
_MOST_COMPANIES = 5


def searchable_names(state: State) -> str:
    """Returns the customer's id, names and email addresses as one text for staff's searches."""
    known = [str(value) for name, value in values_of(state.known).items() if name.endswith(("name", "email"))]
    names = " ".join([state.customer_id or "", *known]).lower()
    return names if names.isascii() else f"{names} {unaccented(names)}"


class ConversationDirectory(Queries):
    async def escalations(self) -> list[Escalation]:
        """Returns the conversations that are with a person, the longest waiting first."""
        turn = "FROM turns WHERE company = :company AND conversation = conversations.id AND turn = conversations.turns"
        query = f"""SELECT id, escalation, staff, turns, {_IS_READ},
                           (SELECT message IS NOT NULL {turn}) AND (SELECT owner = 'human' {turn} - 1)
                    FROM conversations WHERE company = :company AND escalated IS NOT NULL ORDER BY escalated, id"""
        return await self._database.read(
            lambda sql: [
                Escalation(
                    conversation=id,
                    handoff=Handoff.model_validate_json(handoff),
                    staff=staff,
                    turns=turns,
                    has_written=bool(has_written),
                    is_read=is_read,
                )
                for id, handoff, staff, turns, is_read, has_written in sql(query, self._values())
            ]
        )

    async def search(self, limit: int | None, search: str = "", since: datetime | None = None) -> list[Conversation]:
        """Lists the latest first. All the words of `search` must be in one turn, or among the customer's names."""
        parts = (re.sub("[!%_]", r"!\g<0>", word) for word in search.lower().split()[:_MOST_WORDS])
        words = {f"word{number}": f"%{part}%" for number, part in enumerate(parts)}
        is_named = " AND ".join(f"names LIKE :{name} ESCAPE '!'" for name in words)
        was_said = f"id IN (SELECT conversation FROM turns WHERE company = :company AND {self._database.turn_matches})"
        matching = f"({was_said} OR id = :search OR {is_named})"
        rows = await self._select(
            f"""SELECT id, customer_id, owner, turns, updated, {_IS_READ},
                       (SELECT substr(message, 1, 200) FROM turns
                        WHERE company = :company AND conversation = conversations.id AND turn = 1)
                FROM conversations WHERE company = :company AND turns > 0
                AND {"updated >= :since" if since else "true"} AND {matching if words else "true"}
                ORDER BY updated DESC {"" if limit is None else "LIMIT :limit"}""",
            limit=limit,
            since=since,
            search=search,
            **words,
        )
        return [
            Conversation(
                id=id,
                customer_id=customer,
                owner=owner,
                turns=turns,
                updated=parse_time(at),
                opening=opening or "",
                is_read=is_read,
            )
            for id, customer, owner, turns, at, is_read, opening in rows
        ]

    async def other_companies_note(self) -> str:
        """Explains an empty result, since a change of `company` hides what was stored. Empty if nothing is hidden."""
        query = "SELECT DISTINCT company FROM conversations WHERE company <> :company ORDER BY company LIMIT :limit"
        names = [f"'{one_line(name)}'" for name in await self._ids(query, limit=_MOST_COMPANIES)]
        advice = "If that was this bot, put the name back as company in bot.yaml."
        return f"The database has conversations under {joined_as_list(names)}. {advice}" if names else ""

    async def ids_like(self, pattern: str) -> list[str]:
        return await self._ids("SELECT id FROM conversations WHERE company = :company AND id LIKE :like", like=pattern)

    async def with_staff(self, customer: str, or_since: datetime) -> list[str]:
        """Finds a customer's conversations that wait for staff or have an unread or recent reply, unread first."""
        query = """SELECT id FROM conversations WHERE company = :company AND customer_id = :customer
                   AND (escalated IS NOT NULL OR replied > turns_read OR (replied > 0 AND updated >= :since))
                   ORDER BY replied > turns_read DESC, updated DESC"""
        return await self._ids(query, customer=customer, since=or_since)

    async def reading(self, conversation: str) -> tuple[int, int]:
        """Returns the numbers of the last turn that the customer has read, and of staff's latest reply."""
        rows = await self._select(
            f"SELECT turns_read, replied FROM conversations WHERE {BY_ID}", conversation=conversation
        )
        return next(iter(rows), (0, 0))

    async def mark_read(self, conversation: str, turn: int, now: datetime) -> None:
        query = f"""UPDATE conversations SET turns_read = :turn, updated = greatest(updated, :now)
                    WHERE {BY_ID} AND turns_read < :turn AND :turn <= turns"""
        values = self._values(conversation=conversation, turn=turn, now=now)
        await self._database.write(lambda sql: sql(query, values), [ESCALATIONS])
