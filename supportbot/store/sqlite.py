"""The store on one SQLite file, which any number of processes on a machine can share."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from sqlite_utils import Database

from supportbot import paths
from supportbot.conversation.events import Event, MessageReceived, StaffActed, TurnEnded, parse_event
from supportbot.conversation.fold import fold
from supportbot.conversation.handoff import Handoff
from supportbot.conversation.state import State
from supportbot.conversation.turn import turn_from
from supportbot.errors import Claimed, MessageRefused, StoreError
from supportbot.store.connection import Connection
from supportbot.store.locks import FileLocks
from supportbot.store.protocol import Conversation, Escalation, Message

MAX_PENDING = 100
_OURS = "company = :company AND conversation = :conversation"
_THIS = "company = :company AND id = :conversation"


class SqliteStore:
    def __init__(self, connection: Connection, company: str) -> None:
        self._connection, self._company = connection, company
        self._locks = FileLocks(connection.locks)

    @classmethod
    async def open(cls, path: Path, company: str) -> "SqliteStore":
        connection = Connection(path)
        try:
            await connection.run(lambda db: None)
        except StoreError:
            await connection.close()
            raise
        return cls(connection, company)

    @classmethod
    async def existing(cls, given: paths.PathLike | None, company: str) -> "SqliteStore":
        """For the commands that only look back, where a mistyped path must not make a new database."""
        path = paths.database(given)
        if not path.exists():
            raise StoreError(f"There is no database at {path}. It is made by the first chat.")
        return await cls.open(path, company)

    async def aclose(self) -> None:
        await self._connection.close()

    def lock(self, conversation: str, *, wait: bool = True) -> AbstractAsyncContextManager[bool]:
        return self._locks.hold(f"{self._company}\n{conversation}", wait=wait)

    async def enqueue(
        self, conversation: str, message_id: str, text: str, customer: str | None, turns_seen: int | None, now: datetime
    ) -> None:
        values = self._values(conversation, id=message_id, text=text, customer=customer, now=_stamp(now))

        def insert(db: Database) -> None:
            owner, turns = db.execute(
                """INSERT INTO conversations (company, id, customer_id, started, updated)
                   VALUES (:company, :conversation, :customer, :now, :now)
                   ON CONFLICT DO UPDATE SET customer_id = coalesce(customer_id, :customer), updated = :now
                   RETURNING customer_id, turns_seen""",
                values,
            ).fetchone()
            if customer not in (None, owner):
                raise MessageRefused("wrong_customer", "This conversation belongs to another customer.")
            added = db.execute(
                """INSERT INTO inbox (company, conversation, id, text, customer, turns_seen)
                   VALUES (:company, :conversation, :id, :text, :customer, :turns) ON CONFLICT DO NOTHING""",
                values | {"turns": turns if turns_seen is None else min(turns, turns_seen)},
            ).rowcount
            waiting = db.execute(f"SELECT count(*) FROM inbox WHERE {_OURS} AND turn IS NULL", values).fetchone()[0]
            if added and waiting > MAX_PENDING:
                raise MessageRefused("too_many", f"{MAX_PENDING} messages of this conversation are waiting already.")

        await self._connection.write(insert)

    async def pending(self, conversation: str, until: str | None = None) -> tuple[State, list[Message]]:
        def read(db: Database) -> tuple[State, list[Message]]:
            rows = db.execute(
                f"""SELECT id, text, customer, turns_seen FROM inbox INDEXED BY inbox_pending
                    WHERE {_OURS} AND turn IS NULL
                    AND (:until IS NULL OR position <= (SELECT position FROM inbox WHERE {_OURS} AND id = :until))
                    ORDER BY position""",
                self._values(conversation, until=until),
            ).fetchall()
            return self._state(db, conversation), [Message(*row) for row in rows]

        return await self._connection.run(read)

    async def append(
        self, state: State, events: Sequence[Event], finished: Message | None, unless_claimed: bool
    ) -> None:
        expected = state.events - len(events)
        rows = [
            (self._company, state.conversation, sequence, state.turns, event.type, event.model_dump_json())
            for sequence, event in enumerate(events, expected + 1)
        ]
        values = self._values(
            state.conversation,
            expected=expected,
            events=state.events,
            turns=state.turns - state.in_turn,
            seen=state.turns if finished and finished.is_awaited else 0,
            owner=state.owner,
            customer=state.customer_id,
            now=_stamp(state.now),
            released=isinstance(events[0], StaffActed) and not state.escalation,
            escalated=state.escalation and _stamp(state.escalation.at),
            escalation=state.escalation and state.escalation.model_dump_json(),
            snapshot=state.model_dump_json(),
        )

        def insert(db: Database) -> None:
            advanced = db.execute(
                f"""UPDATE conversations SET events = :events, turns = :turns, owner = :owner, snapshot = :snapshot,
                    turns_seen = max(turns_seen, :seen), escalated = :escalated, escalation = :escalation,
                    staff = CASE WHEN :released THEN NULL ELSE staff END,
                    customer_id = coalesce(:customer, customer_id), updated = max(updated, :now)
                    WHERE {_THIS} AND events = :expected RETURNING staff""",
                values,
            ).fetchone()
            if advanced and advanced[0] and unless_claimed:
                raise Claimed(advanced[0])
            if not advanced:
                raise StoreError(f"The conversation {state.conversation} was changed or erased by another process.")
            db.conn.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", rows)
            if isinstance(events[-1], TurnEnded):
                whole = (
                    events
                    if isinstance(events[0], MessageReceived | StaffActed)
                    else self._events(db, state.conversation, "turn = :turn", turn=state.turns)
                )
                db.execute(
                    "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", self._turn_row(state, whole)
                )
            if finished:
                done = values | {"id": finished.id}
                db.execute(f"UPDATE inbox SET text = NULL, turn = :turns WHERE {_OURS} AND id = :id", done)

        await self._connection.write(insert)

    async def claim(self, conversation: str, staff: str, *, force: bool = False) -> None:
        query = f"""UPDATE conversations SET staff = CASE WHEN :force THEN :staff ELSE coalesce(staff, :staff) END
                    WHERE {_THIS} RETURNING staff"""
        values = self._values(conversation, staff=staff, force=force)
        for (holder,) in await self._connection.write(lambda db: db.execute(query, values).fetchall()):
            if holder != staff:
                raise Claimed(holder)

    async def escalations(self) -> list[Escalation]:
        rows = await self._select(
            """SELECT id, escalation, staff, turns FROM conversations
               WHERE company = :company AND escalated IS NOT NULL ORDER BY escalated, id"""
        )
        return [Escalation(id, Handoff.model_validate_json(data), staff, turns) for id, data, staff, turns in rows]

    @asynccontextmanager
    async def changes(self, conversation: str | None = None) -> AsyncIterator[asyncio.Event]:
        changed = asyncio.Event()

        async def tick() -> None:
            while True:
                await asyncio.sleep(0.1)
                changed.set()

        ticking = asyncio.create_task(tick())
        try:
            yield changed
        finally:
            ticking.cancel()

    async def scrub(self) -> None:
        await self._connection.empty_log(wait=False)

    async def state(self, conversation: str) -> State:
        return await self._connection.run(lambda db: self._state(db, conversation))

    async def events(self, conversation: str, after: int = 0) -> list[Event]:
        return await self._connection.run(lambda db: self._events(db, conversation, "turn > :after", after=after))

    async def deliver(self, conversation: str, message_id: str) -> list[Event]:
        values = self._values(conversation, id=message_id)

        def read(db: Database) -> list[Event]:
            query = f"""SELECT turn, (SELECT turns_seen FROM conversations WHERE {_THIS})
                        FROM inbox WHERE {_OURS} AND id = :id"""
            turn, seen = db.execute(query, values).fetchone() or (None, 0)
            if turn is None:
                raise StoreError(f"The conversation {conversation} was erased while the message waited.")
            if turn > seen:
                db.execute(f"UPDATE conversations SET turns_seen = :turn WHERE {_THIS}", values | {"turn": turn})
            return self._events(db, conversation, "turn = :turn", turn=turn)

        return await self._connection.run(read)

    async def conversations(
        self, limit: int | None, search: str = "", since: datetime | None = None
    ) -> list[Conversation]:
        # Each word is quoted, so that nothing typed is read as the syntax of a query.
        words = " ".join('"{}"*'.format(word.replace('"', '""')) for word in search.replace("\0", " ").split())
        matching = """(id = :search OR id IN (SELECT conversation FROM turns WHERE company = :company
                       AND turns.id IN (SELECT rowid FROM turns_fts WHERE turns_fts MATCH :words)))"""
        rows = await self._select(
            f"""SELECT id, customer_id, owner, turns, updated,
                       (SELECT substr(message, 1, 200) FROM turns
                        WHERE company = :company AND conversation = conversations.id AND turn = 1)
                FROM conversations WHERE company = :company AND turns > 0 AND updated >= :since
                AND {matching if words else "true"} ORDER BY updated DESC LIMIT :limit""",
            limit=-1 if limit is None else limit,
            since=_stamp(since) if since else "",
            search=search,
            words=words,
        )
        return [
            Conversation(id, who, owner, turns, datetime.fromisoformat(at), text)
            for id, who, owner, turns, at, text in rows
        ]

    async def unfinished(self) -> list[str]:
        query = (
            "SELECT DISTINCT conversation FROM inbox INDEXED BY inbox_pending WHERE company = :company AND turn IS NULL"
        )
        return [row[0] for row in await self._select(query)]

    async def spend(self, account: str, kind: str, hourly_limit: int, now: datetime) -> bool:
        def count(db: Database) -> bool:
            db.execute("DELETE FROM attempts WHERE at <= ?", [_stamp(now - timedelta(hours=1))])
            row = {"company": self._company, "account": account, "kind": kind}
            where = "company = :company AND account = :account AND kind = :kind"
            if db.table("attempts").count_where(where, row) >= hourly_limit:
                return False
            db.execute("INSERT INTO attempts VALUES (:company, :account, :kind, :at)", row | {"at": _stamp(now)})
            return True

        return await self._connection.write(count)

    async def refund(self, account: str) -> None:
        query = "DELETE FROM attempts WHERE company = ? AND account = ?"
        await self._connection.write(lambda db: db.execute(query, [self._company, account]).rowcount)

    async def belonging_to(self, customer_id: str | None, email: str | None, conversation: str | None) -> list[str]:
        rows = await self._select(
            """WITH addresses AS MATERIALIZED (
                   SELECT conversation, json_extract(data, '$.fact.value') AS email FROM events
                   WHERE company = :company AND type = 'fact_learned' AND json_extract(data, '$.field') = 'email'),
               ours AS NOT MATERIALIZED (SELECT * FROM conversations WHERE company = :company),
               latest AS (SELECT id, json_extract(snapshot, '$.known.email.value') AS email FROM ours),
               customers AS (
                   SELECT :customer AS customer_id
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
        return [row[0] for row in rows]

    async def idle_since(self, moment: datetime) -> list[str]:
        query = "SELECT id FROM conversations WHERE company = :company AND updated < :moment"
        return [row[0] for row in await self._select(query, moment=_stamp(moment))]

    async def erase(self, conversations: Sequence[str]) -> None:
        keys = [self._values(conversation) for conversation in conversations]
        query = f"DELETE FROM conversations WHERE {_THIS}"

        def delete(db: Database) -> None:
            db.conn.executemany(query, keys)
            db.execute("INSERT INTO turns_fts (turns_fts) VALUES ('rebuild')")  # a deletion only hides its words

        await self._connection.write(delete)
        # Deleted rows are zeroed, but the file is rebuilt too: moving rows between pages can leave copies behind.
        await self._connection.run(Database.vacuum)
        if not await self._connection.empty_log(wait=True):
            raise StoreError("Erased, but another program is reading the old data. Close it and run this again.")

    def _turn_row(self, state: State, events: Sequence[Event]) -> tuple[Any, ...]:
        turn, ended = turn_from(state.conversation, events), events[-1]
        assert isinstance(ended, TurnEnded)
        where = (self._company, turn.conversation, turn.number, _stamp(state.now))
        reply = "\n".join(reply.text for reply in turn.replies)
        return (*where, turn.text, reply, turn.owner, turn.intent, turn.asking, ended.seconds, turn.model_calls)

    def _values(self, conversation: str, **more: Any) -> dict[str, Any]:
        return {"company": self._company, "conversation": conversation, **more}

    async def _select(self, query: str, **values: Any) -> list[tuple[Any, ...]]:
        return await self._connection.run(lambda db: db.execute(query, {"company": self._company, **values}).fetchall())

    def _state(self, db: Database, conversation: str) -> State:
        row = db.execute(f"SELECT snapshot FROM conversations WHERE {_THIS}", self._values(conversation)).fetchone()
        # A snapshot is only a shortcut. One that is missing, damaged or of another shape is made again.
        with suppress(ValidationError):
            return State.model_validate_json((row and row[0]) or "")
        return fold(conversation, self._events(db, conversation))

    def _events(self, db: Database, conversation: str, condition: str = "true", **values: Any) -> list[Event]:
        query = f"SELECT data FROM events WHERE {_OURS} AND {condition} ORDER BY turn, sequence"
        return [parse_event(row[0]) for row in db.execute(query, self._values(conversation, **values)).fetchall()]


def _stamp(moment: datetime) -> str:
    """Sorts as text."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")
