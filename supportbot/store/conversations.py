"""The store of one company: its conversations, with their inbox and their events.

Every write to a conversation changes its row in `conversations` first. That row's lock puts the writes in one order,
whether or not the writer holds the conversation's lock.
"""

import asyncio
import json
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

from pydantic import JsonValue, TypeAdapter, ValidationError

from supportbot.config.base import HUMAN
from supportbot.conversation.events import Event, HandedOff, MessageReceived, StaffActed, TurnEnded, parse_event
from supportbot.conversation.fold import fold
from supportbot.conversation.state import State, parse_snapshot, snapshot_of
from supportbot.conversation.turn import turn_from
from supportbot.errors import Claimed, MessageRefused, StoreError
from supportbot.store.database import Database, Sql
from supportbot.store.directory import ConversationDirectory, searchable_names
from supportbot.store.erasure import Erasure
from supportbot.store.letters import OutboxLetters
from supportbot.store.listeners import ESCALATIONS
from supportbot.store.notes import ConversationNotes
from supportbot.store.queries import BY_CONVERSATION, BY_ID, Queries, parse_time
from supportbot.store.records import InboxMessage, OutboxLetter, Overtaken
from supportbot.store.tries import AccountTries

MAX_PENDING = 100
_DETAIL_FIELDS = {"customer", "act", "channel", "place", "language", "answers_turn"}
_WITHDRAWN_NOTE = "taken:"  # A note with this prefix keeps a withdrawn message from being enqueued again.


class Store(Queries):
    def __init__(self, database: Database, company: str) -> None:
        super().__init__(database, company)
        self.name = database.name
        """This is the database's path or URL, without a password."""
        self.tries, self.erasure = AccountTries(database, company), Erasure(database, company)
        self.outbox, self.notes = OutboxLetters(database, company), ConversationNotes(database, company)
        self.directory = ConversationDirectory(database, company)

    def lock(self, conversation: str, *, wait: bool = True) -> AbstractAsyncContextManager[bool]:
        """Locks the conversation against every other task and process, and yields whether the lock was got.

        A process that stalls loses the lock without knowing, so `append` also checks the number of stored events.
        """
        return self._database.locks.hold(f"conversation\n{self._company}\n{conversation}", wait=wait)

    def changes(self, conversation: str | None = None) -> AbstractAsyncContextManager[asyncio.Event]:
        """Yields an event that is set when any process may have ended a turn of the conversation.

        With no conversation, the event is set when the queue of escalations may have changed.
        """
        return self._database.listeners.listen(conversation or ESCALATIONS)

    async def enqueue(self, conversation: str, message: InboxMessage, turns_seen: int | None, now: datetime) -> bool:
        """Stores a message in the inbox, and returns whether its id was new.

        A message from the wrong customer is refused here, unless a channel brought it: a webhook can't pass a refusal
        on, so the message's turn deals with it.
        """
        has_details = message.channel or message.act or message.language
        details = _message_adapter().dump_json(message, include=_DETAIL_FIELDS).decode() if has_details else None
        values = self._values(
            conversation=conversation,
            id=message.id,
            text=message.text,
            customer=None if message.channel else message.customer,
            details=details,
            attempts=message.attempts,
            taken=_WITHDRAWN_NOTE + message.id,
            now=now,
        )

        def insert(sql: Sql) -> bool:
            [(owner, ended, delivered, waiting)] = sql(
                f"""INSERT INTO conversations (company, id, customer_id, started, updated)
                    VALUES (:company, :conversation, :customer, :now, :now)
                    ON CONFLICT (company, id)
                    DO UPDATE SET customer_id = coalesce(conversations.customer_id, :customer), updated = :now
                    RETURNING customer_id, turns, turns_seen, (SELECT count(*) FROM inbox WHERE {BY_CONVERSATION})""",
                values,
            )
            if values["customer"] not in (None, owner):
                raise MessageRefused("wrong_customer", "This conversation belongs to another customer.")
            added = sql(
                f"""INSERT INTO inbox (company, conversation, id, text, customer, turns_seen, received, details,
                                       attempts)
                    SELECT :company, :conversation, :id, :text, :customer, :seen, :now, :details, :attempts
                    WHERE NOT EXISTS (SELECT 1 FROM turns WHERE {BY_CONVERSATION} AND message_id = :id)
                    AND NOT EXISTS (SELECT 1 FROM notes WHERE {BY_CONVERSATION} AND name = :taken)
                    ON CONFLICT DO NOTHING RETURNING 1""",
                values | {"seen": delivered if turns_seen is None else max(min(ended, turns_seen), 0)},
            )
            if added and waiting >= MAX_PENDING:
                raise MessageRefused("too_many", f"{MAX_PENDING} messages of this conversation are waiting already.")
            return bool(added)

        return await self._database.write(insert)

    async def withdraw(
        self, conversation: str, messages: Sequence[InboxMessage], into: InboxMessage | None = None
    ) -> None:
        """Takes messages out of the inbox without a turn. `into` is the message that they were merged into."""

        def delete(sql: Sql) -> None:
            query = (
                f"UPDATE inbox SET text = :text, turns_seen = :seen WHERE {BY_CONVERSATION} AND id = :id RETURNING 1"
            )
            if into and not sql(
                query, self._values(conversation=conversation, id=into.id, text=into.text, seen=into.turns_seen)
            ):
                raise Overtaken(f"The conversation {conversation} was changed or erased by another process.")
            for message in messages:
                sql(
                    f"DELETE FROM inbox WHERE {BY_CONVERSATION} AND id = :id",
                    self._values(conversation=conversation, id=message.id),
                )
            self.notes.insert(sql, conversation, {_WITHDRAWN_NOTE + message.id: True for message in messages})

        await self._database.write(delete)

    async def mark_delivered(self, conversation: str, turn: int, notes: Mapping[str, JsonValue]) -> None:
        """Records that a turn's reply reached the customer, so that a yes can now answer its question."""

        def update(sql: Sql) -> None:
            query = f"UPDATE conversations SET turns_seen = greatest(turns_seen, :turn) WHERE {BY_ID}"
            sql(query, self._values(conversation=conversation, turn=turn))
            self.notes.insert(sql, conversation, notes)

        await self._database.write(update)

    async def count_attempt(self, conversation: str, message_id: str) -> int:
        """Notes that a message's turn is about to be tried again, and returns which try that is."""
        query = f"UPDATE inbox SET attempts = attempts + 1 WHERE {BY_CONVERSATION} AND id = :id RETURNING attempts"
        values = self._values(conversation=conversation, id=message_id)
        return next((number for (number,) in await self._database.write(lambda sql: sql(query, values))), 0)

    async def pending(self, conversation: str, until: str | None = None) -> tuple[State, list[InboxMessage]]:
        """Returns the state and the unfinished messages, oldest first, up to the one with the id `until`."""
        values = self._values(conversation=conversation, until=until)
        up_to = f"position <= (SELECT position FROM inbox WHERE {BY_CONVERSATION} AND id = :until)" if until else "true"
        query = f"""SELECT details, id, text, customer, turns_seen, attempts FROM inbox
                    WHERE {BY_CONVERSATION} AND {up_to} ORDER BY position"""
        # The state comes first. If a worker that lost its lock ends a turn in between, that makes the state stale,
        # which `append` notices; the other way round, its message would get a second turn.
        return await self._database.read(
            lambda sql: (self._state(sql, conversation), [_inbox_message(*row) for row in sql(query, values)])
        )

    async def append(
        self,
        state: State,
        events: Sequence[Event],
        finished: InboxMessage | None,
        unless_claimed: bool,
        letters: Sequence[OutboxLetter] = (),
    ) -> None:
        """Stores events that lead up to `state`, but only if no others were stored in between.

        With `unless_claimed`, it stores nothing and raises `Claimed` if a staff member has the conversation.
        A staff member's turn that leaves the bot as the owner ends their claim.
        """
        ends_turn, by_staff = isinstance(events[-1], TurnEnded), isinstance(events[0], StaffActed)
        did = events[0].did if isinstance(events[0], StaffActed) else None
        was_resumed = any(isinstance(it, HandedOff) and it.handoff.sender == HUMAN for it in events)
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
            released=did in ("close", "hand_back"),
            replied=state.turns if did == "reply" else 0,
            read=finished.turns_seen if finished and not finished.act else 0,
            names=searchable_names(state),
            escalated=state.escalation and state.escalation.at,
            escalation=state.escalation and state.escalation.model_dump_json(),
        )
        values["snapshot"] = snapshot_of(state)
        for number, event in enumerate(events, 1):
            values[f"type{number}"], values[f"data{number}"] = event.type, event.model_dump_json()
        events = list(events)  # The caller may go on changing its list if it is cancelled meanwhile.

        def insert(sql: Sql) -> None:
            advanced = sql(
                f"""UPDATE conversations SET events = :events, turns = :turns, owner = :owner, snapshot = :snapshot,
                    turns_seen = greatest(turns_seen, :seen), escalated = :escalated, escalation = :escalation,
                    staff = CASE WHEN :released THEN NULL ELSE staff END, names = :names,
                    replied = greatest(replied, :replied), turns_read = greatest(turns_read, :read),
                    customer_id = coalesce(:customer, customer_id), updated = greatest(updated, :now)
                    WHERE {BY_ID} AND events = :expected RETURNING staff""",
                values,
            )
            if not advanced:
                raise Overtaken(f"The conversation {state.conversation} was changed or erased by another process.")
            if (staff := advanced[0][0]) and unless_claimed:
                raise Claimed(staff)
            sql(_insert_events(len(events)), values)
            if ends_turn:
                is_whole_turn = isinstance(events[0], MessageReceived | StaffActed)
                self._insert_turn(sql, events if is_whole_turn else self._events(sql, values, "turn = :turn"), values)
            self.outbox.insert(sql, state.conversation, letters)
            if finished:
                sql(f"DELETE FROM inbox WHERE {BY_CONVERSATION} AND id = :message_id", values)

        wakes = [state.conversation] if ends_turn else []
        if state.escalation or by_staff or was_resumed:
            wakes.append(ESCALATIONS)
        await self._database.write(insert, wakes)

    async def deliver(self, conversation: str, message_id: str) -> list[Event]:
        """Returns the events of a message's turn, and marks that turn as seen by the customer."""
        values = self._values(conversation=conversation, id=message_id)
        its_turn = f"(SELECT turn FROM turns WHERE {BY_CONVERSATION} AND message_id = :id)"

        def mark_seen(sql: Sql) -> list[Event]:
            sql(f"UPDATE conversations SET turns_seen = {its_turn} WHERE {BY_ID} AND turns_seen < {its_turn}", values)
            return self._events(sql, values, f"turn = {its_turn}")

        if events := await self._database.write(mark_seen):
            return events
        raise StoreError(f"The conversation {conversation} was erased while the message waited.")

    async def claim(self, conversation: str, staff: str, *, force: bool = False) -> None:
        """Raises `Claimed` if a colleague was first. A claim takes no lock, so it takes effect during a turn."""
        query = f"""UPDATE conversations SET staff = CASE WHEN :force THEN :staff ELSE coalesce(staff, :staff) END
                    WHERE {BY_ID} RETURNING staff"""
        values = self._values(conversation=conversation, staff=staff, force=force)
        for (holder,) in await self._database.write(lambda sql: sql(query, values), [ESCALATIONS]):
            if holder != staff:
                raise Claimed(holder)

    async def claimed_by(self, conversation: str) -> str | None:
        return await self._column("staff", conversation)

    async def scrub(self) -> None:
        """Removes the database's leftover copies of text that was wiped from the inbox, if that is quick."""
        await self._database.scrub()

    async def state(self, conversation: str) -> State:
        return await self._database.read(lambda sql: self._state(sql, conversation))

    async def customer_of(self, conversation: str) -> str | None:
        return await self._column("customer_id", conversation)

    async def events(self, conversation: str, after: int = 0) -> list[Event]:
        """Returns the events of the turns whose number is above `after`."""
        values = self._values(conversation=conversation, after=after)
        return await self._database.read(lambda sql: self._events(sql, values, "turn > :after"))

    async def unfinished(self) -> list[str]:
        """Returns the ids of the conversations that have a message whose turn has not ended."""
        return await self._ids("SELECT DISTINCT conversation FROM inbox WHERE company = :company")

    async def waiting_since(self) -> dict[str, datetime | None]:
        """Returns when the oldest unanswered message, unclaimed escalation and unsent letter began to wait."""
        [row] = await self._select(
            """SELECT (SELECT min(received) FROM inbox WHERE company = :company),
                      (SELECT min(escalated) FROM conversations
                       WHERE company = :company AND escalated IS NOT NULL AND staff IS NULL),
                      (SELECT min(written) FROM outbox WHERE company = :company)"""
        )
        return {name: cell and parse_time(cell) for name, cell in zip(("inbox", "queue", "outbox"), row, strict=True)}

    async def check_writable(self) -> None:
        await self._database.write(lambda sql: sql("UPDATE marks SET value = 1 - value WHERE name = 'probe'", {}))

    async def _column(self, name: str, conversation: str) -> str | None:
        rows = await self._select(f"SELECT {name} FROM conversations WHERE {BY_ID}", conversation=conversation)
        return rows[0][0] if rows else None

    def _state(self, sql: Sql, conversation: str) -> State:
        values = self._values(conversation=conversation)
        for snapshot, events in sql(f"SELECT snapshot, events FROM conversations WHERE {BY_ID}", values):
            if events:
                # A snapshot is only a shortcut. One that is missing, damaged or of another shape is made again.
                with suppress(ValidationError):
                    return parse_snapshot(snapshot or "")
                return fold(conversation, self._events(sql, values))
        return fold(conversation, [])

    def _events(self, sql: Sql, values: Mapping[str, Any], condition: str = "true") -> list[Event]:
        query = f"SELECT data FROM events WHERE {BY_CONVERSATION} AND {condition} ORDER BY turn, sequence"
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


def _inbox_message(details: str | None, *columns: Any) -> InboxMessage:
    message = InboxMessage(*columns)
    return _message_adapter().validate_python(vars(message) | json.loads(details)) if details else message


@cache
def _message_adapter() -> TypeAdapter[InboxMessage]:
    return TypeAdapter(InboxMessage)


@lru_cache(maxsize=100)
def _insert_events(count: int) -> str:
    """Builds one statement for `count` events, so that storing them takes one round trip."""
    row = "(:company, :conversation, CAST(:expected AS INTEGER) + {0}, :turn, :type{0}, :data{0})"
    rows = ", ".join(map(row.format, range(1, count + 1)))
    return f"INSERT INTO events (company, conversation, sequence, turn, type, data) VALUES {rows}"
