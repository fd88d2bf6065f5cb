"""What goes into the store and comes out of it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import JsonValue

from supportbot.conversation.events import StaffActed
from supportbot.conversation.handoff import Handoff, Record
from supportbot.errors import StoreError


class NoStore(StoreError):
    """No bot has used this database yet."""


class Overtaken(StoreError):
    """Another process has stored a turn of the conversation meanwhile, or has erased it."""


@dataclass(frozen=True)
class InboxMessage:
    """A message in the inbox whose turn has not ended."""

    id: str
    text: str
    customer: str | None
    turns_seen: int
    attempts: int = 1
    """The first is counted when it arrives."""
    is_awaited: bool = False
    """Whether its sender is waiting for the turn, and so will see it."""
    act: StaffActed | None = None
    """In place of a customer's text."""
    channel: str | None = None
    place: int | None = None
    """In its channel's own order. Those that have one and wait together are joined."""
    language: str | None = None
    """As the host or the channel names it."""
    answers_turn: int | None = None
    """For the press of a button, which is void after any later turn."""


class Conversation(Record):
    id: str
    customer_id: str | None
    owner: str
    turns: int
    updated: datetime
    opening: str
    """The start of its first message."""
    is_read: bool | None = None
    """Whether the customer has seen staff's latest reply. None if there is none."""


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
    is_read: bool | None = None
    """Whether the customer has seen staff's latest reply. None if there is none."""


@dataclass(frozen=True)
class OutboxLetter:
    """Something that a turn has to tell another system."""

    destination: str
    content: dict[str, JsonValue]
    delay: timedelta = timedelta(0)
    position: int = 0
    age: timedelta = timedelta(0)
    attempts: int = 0
    cut_short: int = 0
    """How many of those in a row never ended, because their process did."""
