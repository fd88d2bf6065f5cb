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
    """The first attempt is counted when the message arrives."""
    is_awaited: bool = False
    """This is true if the sender is waiting for the turn, and so will see its reply."""
    act: StaffActed | None = None
    """A staff member's act waits in the inbox too, in place of a customer's text."""
    channel: str | None = None
    place: int | None = None
    """This is the message's position in its channel. Messages that have one and wait together are merged."""
    language: str | None = None
    """This is the customer's language as the host or the channel names it."""
    answers_turn: int | None = None
    """The press of a button names the turn that offered the button, and is void after any later turn."""


class Conversation(Record):
    id: str
    customer_id: str | None
    owner: str
    turns: int
    updated: datetime
    opening: str
    """This is the start of the conversation's first message."""
    is_read: bool | None = None
    """This says whether the customer has seen staff's latest reply, and is None if staff have not replied."""


class Escalation(Record):
    """A conversation that is with a person."""

    conversation: str
    handoff: Handoff
    """The handoff to a person gives the time, the reason and the context."""
    staff: str | None
    """This is the staff member who has claimed the conversation."""
    turns: int
    has_written: bool
    """This is true if the customer has written since the escalation, and since a staff member last acted."""
    is_read: bool | None = None
    """This says whether the customer has seen staff's latest reply, and is None if staff have not replied."""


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
    """This counts the latest attempts in a row that never ended because their process died."""
