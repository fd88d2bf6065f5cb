"""What the engine needs of a database. A store holds the conversations of one company."""

import asyncio
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from supportbot.conversation.events import Event
from supportbot.conversation.handoff import Handoff, Record
from supportbot.conversation.state import State
from supportbot.errors import StoreError


class NoStore(StoreError):
    """No bot has used this database yet."""


@dataclass(frozen=True)
class Message:
    """A message in the inbox whose turn has not ended."""

    id: str
    text: str
    customer: str | None
    turns_seen: int
    is_awaited: bool = False
    """Whether its sender is waiting for the turn, and so will see it."""


class Conversation(Record):
    id: str
    customer_id: str | None
    owner: str
    turns: int
    updated: datetime
    opening: str
    """The start of its first message."""


class Escalation(Record):
    """A conversation that is with a person."""

    conversation: str
    handoff: Handoff
    """Has the time, the reason and the context."""
    staff: str | None
    """Who has claimed it."""
    turns: int
    has_written: bool
    """Whether the customer has written since the escalation, and since a staff member last acted."""


class Store(Protocol):
    name: str
    """Its path or URL, without a password."""

    async def enqueue(
        self, conversation: str, message_id: str, text: str, customer: str | None, turns_seen: int | None, now: datetime
    ) -> None:
        """Makes a message durable, unless its id is known. Refuses a customer whose conversation it is not."""

    def lock(self, conversation: str, *, wait: bool = True) -> AbstractAsyncContextManager[bool]:
        """Excludes every other task and process, and dies with its own. Yields whether it is held.

        A restart of PostgreSQL frees it unnoticed, so what keeps two workers apart in the end is `append`.
        """

    async def pending(self, conversation: str, until: str | None = None) -> tuple[State, list[Message]]:
        """The state and the unfinished messages, oldest first, up to the one with the id `until`."""

    async def append(
        self, state: State, events: Sequence[Event], finished: Message | None, unless_claimed: bool
    ) -> None:
        """Stores events that lead up to `state`, but only if no others were stored in between.

        With `unless_claimed`, it stores nothing and raises `Claimed` if a staff member has the conversation.
        A staff member's turn that leaves the bot as the owner ends their claim.
        """

    async def claim(self, conversation: str, staff: str, *, force: bool = False) -> None:
        """Needs no lock, so that it takes effect during a turn. Raises `Claimed` if a colleague was first."""

    async def claimed_by(self, conversation: str) -> str | None: ...

    async def escalations(self) -> list[Escalation]:
        """The oldest first."""

    def changes(self, conversation: str | None = None) -> AbstractAsyncContextManager[asyncio.Event]:
        """An event that is set when any process may have ended a turn of this conversation or, with None, have
        changed the escalations."""

    async def scrub(self) -> None:
        """Removes any copy that the database still has of text wiped from the inbox, if it can do so at once."""

    async def state(self, conversation: str) -> State: ...

    async def customer_of(self, conversation: str) -> str | None: ...

    async def events(self, conversation: str, after: int = 0) -> list[Event]:
        """Those of the turns with a number above `after`."""

    async def deliver(self, conversation: str, message_id: str) -> list[Event]:
        """The events of a message's turn, which counts as seen from now on."""

    async def conversations(
        self, limit: int | None, search: str = "", since: datetime | None = None
    ) -> list[Conversation]:
        """The latest first; with `search`, those with a turn that has all of its words."""

    async def unfinished(self) -> list[str]:
        """The conversations with a message that has had no turn, or part of one."""

    async def spend(self, account: str, kind: str, hourly_limit: int, now: datetime) -> bool:
        """Counts a mail or a try against an account, if it has any left."""

    async def take_back_try(self, account: str) -> None:
        """For a try that turned out to be no miss. The earlier ones still count."""

    async def refund(self, account: str) -> None:
        """Clears an account's counts."""

    async def belonging_to(self, customer_id: str | None, email: str | None, conversation: str | None) -> list[str]:
        """The conversations that match any of these. A customer's include the unverified ones with their address."""

    async def idle_since(self, moment: datetime) -> list[str]: ...

    async def erase(self, conversations: Sequence[str]) -> None:
        """On SQLite this leaves no trace in the files. PostgreSQL keeps old bytes until it reuses their space."""
