"""What is replayed: a stored conversation, a conversation test and another system's transcript all become this."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from pydantic import JsonValue

from supportbot.conversation.events import ActionStatus, Mode, ModelCalled, StaffActed


@dataclass(frozen=True)
class ActionStub:
    """An action's outcome."""

    name: str
    inputs: dict[str, JsonValue] | None
    """None if it stands for any."""
    status: ActionStatus = "done"
    result: dict[str, JsonValue] = field(default_factory=dict)
    declined: str | None = None
    error: str | None = None


@dataclass
class RecordedTurn:
    """A customer's message, what the world answered during its turn, and what the turn should come to."""

    text: str | None
    """None where a staff member acted."""
    at: datetime
    id: str | None = None
    act: StaffActed | None = None
    interrupted_by: str | None = None
    customer: str | None = None
    details: dict[str, JsonValue] = field(default_factory=dict)
    """Those of a signed-in customer that had changed."""
    channel: str | None = None
    language: str | None = None
    """As the host named it."""
    turns_seen: int | None = None
    mode: Mode = "local"
    secrets: tuple[str, ...] = ()
    after_restart: bool = False
    """The secrets given before it were no longer in memory."""
    crashed: bool = False
    """Its turn was cut short so often that it was given up."""

    stubs: list[ActionStub] = field(default_factory=list)
    code_was_right: bool | None = None
    wrong_details: int = 0
    """How many of the ways in which the customer said who they are matched no account."""
    model_replies: list[ModelCalled] = field(default_factory=list)
    timed_out: list[str] = field(default_factory=list)
    """The services that ran out of time on every try."""
    refusals: dict[str, str] = field(default_factory=dict)
    """By move, why the world turned it down."""
    expected: dict[str, Any] = field(default_factory=dict)


@dataclass
class Recording:
    id: str
    kind: Literal["stored", "test", "transcript"]
    lines: list[RecordedTurn]
    record: dict[str, JsonValue] = field(default_factory=dict)
    """What the company knew of the customer."""
