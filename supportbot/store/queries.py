"""The store, in the SQL that SQLite and PostgreSQL share.

Every write to a conversation changes its row in `conversations` first. That puts such writes in one order, with or
without the conversation's lock.
"""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from supportbot.conversation.events import Event, MessageReceived, StaffActed, TurnEnded, parse_event
from supportbot.conversation.fold import fold
from supportbot.conversation.handoff import Handoff
from supportbot.conversation.state import State, parse_snapshot, snapshot_of
from supportbot.conversation.turn import turn_from
from supportbot.errors import Claimed, MessageRefused, StoreError
from supportbot.store.database import Database, Row, Sql
from supportbot.store.listeners import ESCALATIONS
from supportbot.store.protocol import Conversation, Escalation, Message

MAX_PENDING = 100
RECENT_STATES = 500
_OURS = "company = :company AND conversation = :conversation"
_THIS = "company = :company AND id = :conversation"


class SqlStore:
    def __init__(self, database: Database, company: str) -> None:
        self.name, self._database, self._company = database.name, database, company
        # The states that this process stored last, each with its snapshot: comparing one is quicker than parsing it.
        self._recent: dict[str, tuple[str, State]] = {}

    def lock(self, conversation: str, *, wait: bool = True) -> AbstractAsyncContextManager[bool]:
        return self._database.locks.hold(f"conversation\n{self._company}\n{conversation}", wait=wait)

    def changes(self, conversation: str | None = None) -> AbstractAsyncContextManager[asyncio.Event]:
        return self._database.listeners.listen(conversation or ESCALATIONS)

    async def enqueue(
        self, conversation: str, message_id: str, text: str, customer: str | None, turns_seen: int | None, now: datetime
    ) -> None:
        values = self._values(conversation=conversation, id=message_id, text=text, customer=customer, now=now)

        def insert(sql: Sql) -> None:
            [(owner, ended, delivered, waiting)] = sql(
                f"""INSERT INTO conversations (company, id, customer_id, started, updated)
                    VALUES (:company, :conversation, :customer, :now, :now)
                    ON CONFLICT (company, id)
                    DO UPDATE SET customer_id = coalesce(conversations.customer_id, :customer), updated = :now
                    RETURNING customer_id, turns, turns_seen, (SELECT count(*) FROM inbox WHERE {_OURS})""",
                values,
            )
            if values["customer"] not in (None, owner):
                raise MessageRefused("wrong_customer", "This conversation belongs to another customer.")
            added = sql(
                f"""INSERT INTO inbox (company, conversation, id, text, customer, turns_seen)
                    SELECT :company, :conversation, :id, :text, :customer, :seen
                    WHERE NOT EXISTS (SELECT 1 FROM turns WHERE {_OURS} AND message_id = :id)
                    ON CONFLICT DO NOTHING RETURNING 1""",
                values | {"seen": delivered if turns_seen is None else max(min(ended, turns_seen), 0)},
            )
            if added and waiting >= MAX_PENDING:
                raise MessageRefused("too_many", f"{MAX_PENDING} messages of this conversation are waiting already.")

        await self._database.write(insert)

    async def pending(self, conversation: str, until: str | None = None) -> tuple[State, list[Message]]:
        values = self._values(conversation=conversation, until=until)
        up_to = f"position <= (SELECT position FROM inbox WHERE {_OURS} AND id = :until)" if until else "true"
        query = f"SELECT id, text, customer, turns_seen FROM inbox WHERE {_OURS} AND {up_to} ORDER BY position"
        # The state comes first. If a worker that lost its lock ends a turn in between, that makes the state stale,
        # which `append` notices; the other way round, its message would get a second turn.
        recent = self._recent.pop(conversation, None)
        return await self._database.read(
            lambda sql: (self._state(sql, conversation, recent), [Message(*row) for row in sql(query, values)])
        )

    async def append(
        self, state: State, events: Sequence[Event], finished: Message | None, unless_claimed: bool
    ) -> None:
        ends_turn, by_staff = isinstance(events[-1], TurnEnded), isinstance(events[0], StaffActed)
        values = self._values(
            conversation=state.conversation,
            expected=state.events - len(events),
            events=state.events,
            turn=state.turns,
            turns=state.turns - state.in_turn,
            seen=state.turns if finished and finished.is_awaited else 0,
            message_id=finished and finished.id,
            owner=state.owner,
            customer=state.customer_id,
            now=state.now,
            released=by_staff and not state.escalation,
            escalated=state.escalation and state.escalation.at,
            escalation=state.escalation and state.escalation.model_dump_json(),
        )
        values["snapshot"] = snapshot_of(state)
        for number, event in enumerate(events, 1):
            values[f"type{number}"], values[f"data{number}"] = event.type, event.model_dump_json()
        events = list(events)  # the caller's list goes on changing if it is cancelled meanwhile

        def insert(sql: Sql) -> None:
            advanced = sql(
                f"""UPDATE conversations SET events = :events, turns = :turns, owner = :owner, snapshot = :snapshot,
                    turns_seen = greatest(turns_seen, :seen), escalated = :escalated, escalation = :escalation,
                    staff = CASE WHEN :released THEN NULL ELSE staff END,
                    customer_id = coalesce(:customer, customer_id), updated = greatest(updated, :now)
                    WHERE {_THIS} AND events = :expected RETURNING staff""",
                values,
            )
            if not advanced:
                raise StoreError(f"The conversation {state.conversation} was changed or erased by another process.")
            if (staff := advanced[0][0]) and unless_claimed:
                raise Claimed(staff)
            sql(_insert_events(len(events)), values)
            if ends_turn:
                is_whole = isinstance(events[0], MessageReceived | StaffActed)
                self._insert_turn(sql, events if is_whole else self._events(sql, values, "turn = :turn"), values)
            if finished:
                sql(f"DELETE FROM inbox WHERE {_OURS} AND id = :message_id", values)

        wakes = [state.conversation] * ends_turn + [ESCALATIONS] * bool(state.escalation or by_staff)
        await self._database.write(insert, wakes)
        self._recent[state.conversation] = values["snapshot"], state
        if len(self._recent) > RECENT_STATES:
            del self._recent[next(iter(self._recent))]

    async def deliver(self, conversation: str, message_id: str) -> list[Event]:
        values = self._values(conversation=conversation, id=message_id)
        its_turn = f"(SELECT turn FROM turns WHERE {_OURS} AND message_id = :id)"

        def see(sql: Sql) -> list[Event]:
            sql(f"UPDATE conversations SET turns_seen = {its_turn} WHERE {_THIS} AND turns_seen < {its_turn}", values)
            return self._events(sql, values, f"turn = {its_turn}")

        if events := await self._database.write(see):
            return events
        raise StoreError(f"The conversation {conversation} was erased while the message waited.")

    async def claim(self, conversation: str, staff: str, *, force: bool = False) -> None:
        query = f"""UPDATE conversations SET staff = CASE WHEN :force THEN :staff ELSE coalesce(staff, :staff) END
                    WHERE {_THIS} RETURNING staff"""
        values = self._values(conversation=conversation, staff=staff, force=force)
        for (holder,) in await self._database.write(lambda sql: sql(query, values), [ESCALATIONS]):
            if holder != staff:
                raise Claimed(holder)

    async def claimed_by(self, conversation: str) -> str | None:
        return await self._column("staff", conversation)

    async def escalations(self) -> list[Escalation]:
        # Whatever the bot or a staff member does has a reply, so a turn with none is a message that waits for one.
        query = """SELECT id, escalation, staff, turns,
                          (SELECT reply = '' FROM turns
                           WHERE company = :company AND conversation = conversations.id AND turn = conversations.turns)
                   FROM conversations WHERE company = :company AND escalated IS NOT NULL ORDER BY escalated, id"""
        return await self._database.read(
            lambda sql: [
                Escalation(
                    conversation=id,
                    handoff=Handoff.model_validate_json(handoff),
                    staff=staff,
                    turns=turns,
                    has_written=bool(has_written),
                )
                for id, handoff, staff, turns, has_written in sql(query, self._values())
            ]
        )

    async def scrub(self) -> None:
        await self._database.scrub()

    async def state(self, conversation: str) -> State:
        return await self._database.read(lambda sql: self._state(sql, conversation))

    async def customer_of(self, conversation: str) -> str | None:
        return await self._column("customer_id", conversation)

    async def events(self, conversation: str, after: int = 0) -> list[Event]:
        values = self._values(conversation=conversation, after=after)
        return await self._database.read(lambda sql: self._events(sql, values, "turn > :after"))

    async def conversations(
        self, limit: int | None, search: str = "", since: datetime | None = None
    ) -> list[Conversation]:
        matching = f"""id IN (SELECT conversation FROM turns WHERE company = :company AND {self._database.turn_matches}
                              UNION SELECT :search)"""
        rows = await self._select(
            f"""SELECT id, customer_id, owner, turns, updated,
                       (SELECT substr(message, 1, 200) FROM turns
                        WHERE company = :company AND conversation = conversations.id AND turn = 1)
                FROM conversations WHERE company = :company AND turns > 0
                AND {"updated >= :since" if since else "true"} AND {matching if search.strip() else "true"}
                ORDER BY updated DESC {"" if limit is None else "LIMIT :limit"}""",
            limit=limit,
            since=since,
            search=search,
        )
        return [
            Conversation(
                id=id,
                customer_id=customer,
                owner=owner,
                turns=turns,
                updated=datetime.fromisoformat(str(at)).astimezone(UTC),
                opening=opening or "",
            )
            for id, customer, owner, turns, at, opening in rows
        ]

    async def unfinished(self) -> list[str]:
        return await self._ids("SELECT DISTINCT conversation FROM inbox WHERE company = :company")

    async def spend(self, account: str, kind: str, hourly_limit: int, now: datetime) -> bool:
        values = self._values(account=account, kind=kind, limit=hourly_limit, now=now, old=now - timedelta(hours=1))

        def count(sql: Sql) -> bool:
            sql("DELETE FROM attempts WHERE at <= :old", values)
            query = """INSERT INTO attempts (company, account, kind, at) SELECT :company, :account, :kind, :now
                       WHERE :limit > (SELECT count(*) FROM attempts
                                       WHERE company = :company AND account = :account AND kind = :kind)
                       RETURNING 1"""
            return bool(sql(query, values))

        async with self._database.locks.hold(f"account\n{self._company}\n{account}"):  # or two could take the last
            return await self._database.write(count)

    async def take_back_try(self, account: str) -> None:
        def take_back(sql: Sql) -> None:
            # Rows have no id, and two may have the same time, so the others are put back.
            values = self._values(account=account)
            rows = sql("DELETE FROM attempts WHERE company = :company AND account = :account RETURNING at", values)
            for at in sorted(row[0] for row in rows)[:-1]:
                query = "INSERT INTO attempts (company, account, kind, at) VALUES (:company, :account, 'try', :at)"
                sql(query, {**values, "at": at})

        async with self._database.locks.hold(f"account\n{self._company}\n{account}"):
            await self._database.write(take_back)

    async def refund(self, account: str) -> None:
        query = "DELETE FROM attempts WHERE company = :company AND account = :account"
        await self._database.write(lambda sql: sql(query, self._values(account=account)))

    async def belonging_to(self, customer_id: str | None, email: str | None, conversation: str | None) -> list[str]:
        return await self._ids(
            """WITH addresses AS MATERIALIZED (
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
                  OR (customer_id IS NULL AND email IN (SELECT email FROM latest JOIN theirs USING (id)))""",
            customer=customer_id,
            email=email,
            conversation=conversation,
        )

    async def idle_since(self, moment: datetime) -> list[str]:
        return await self._ids("SELECT id FROM conversations WHERE company = :company AND updated < :at", at=moment)

    async def erase(self, conversations: Sequence[str]) -> None:
        def delete(sql: Sql) -> None:
            for conversation in conversations:
                sql(f"DELETE FROM conversations WHERE {_THIS}", self._values(conversation=conversation))

        self._recent.clear()
        await self._database.write(delete, [ESCALATIONS])
        await self._database.purge()

    def _values(self, **values: Any) -> dict[str, Any]:
        return {name: _storable(value) for name, value in {"company": self._company, **values}.items()}

    async def _select(self, query: str, **values: Any) -> list[Row]:
        return await self._database.read(lambda sql: sql(query, self._values(**values)))

    async def _column(self, name: str, conversation: str) -> str | None:
        rows = await self._select(f"SELECT {name} FROM conversations WHERE {_THIS}", conversation=conversation)
        return rows[0][0] if rows else None

    async def _ids(self, query: str, **values: Any) -> list[str]:
        return [id for (id,) in await self._select(query, **values)]

    def _state(self, sql: Sql, conversation: str, recent: tuple[str, State] | None = None) -> State:
        values = self._values(conversation=conversation)
        for snapshot, events in sql(f"SELECT snapshot, events FROM conversations WHERE {_THIS}", values):
            if recent and (recent[0], recent[1].events) == (snapshot, events):  # a turn that failed has moved it on
                return recent[1]
            if events:
                # A snapshot is only a shortcut. One that is missing, damaged or of another shape is made again.
                with suppress(ValidationError):
                    return parse_snapshot(snapshot or "")
                return fold(conversation, self._events(sql, values))
        return fold(conversation, [])

    def _events(self, sql: Sql, values: Mapping[str, Any], condition: str = "true") -> list[Event]:
        query = f"SELECT data FROM events WHERE {_OURS} AND {condition} ORDER BY turn, sequence"
        return [parse_event(data) for (data,) in sql(query, values)]

    def _insert_turn(self, sql: Sql, events: Sequence[Event], values: dict[str, Any]) -> None:
        turn, ended = turn_from(values["conversation"], events), events[-1]
        assert isinstance(ended, TurnEnded)
        summary = self._values(
            message=turn.text,
            reply="\n".join(reply.text for reply in turn.replies),
            intent=turn.intent,
            asking=turn.asking,
            seconds=ended.seconds,
            model_calls=turn.model_calls,
        )
        sql(
            """INSERT INTO turns (company, conversation, turn, at, message_id, message, reply, owner, intent, asking,
                                  seconds, model_calls)
               VALUES (:company, :conversation, :turn, :now, :message_id, :message, :reply, :owner, :intent, :asking,
                       :seconds, :model_calls)""",
            values | summary,
        )


@lru_cache(maxsize=100)
def _insert_events(count: int) -> str:
    """One statement, and so one round trip, for all of them."""
    row = "(:company, :conversation, CAST(:expected AS INTEGER) + {0}, :turn, :type{0}, :data{0})"
    rows = ", ".join(map(row.format, range(1, count + 1)))
    return f"INSERT INTO events (company, conversation, sequence, turn, type, data) VALUES {rows}"


def _storable(value: object) -> object:
    """PostgreSQL refuses a NUL in text, and both refuse half a surrogate pair. A time has to sort as text."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd").encode(errors="replace").decode()
    return value.astimezone(UTC).isoformat(timespec="milliseconds") if isinstance(value, datetime) else value
