"""What is replayed: a stored conversation, a conversation test and another system's transcript all become this."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from pydantic import JsonValue

from supportbot.conversation.events import ActionStatus, Mode, ModelCalled, StaffActed


@dataclass(frozen=True)
class ActionStub:
    """An action's recorded outcome, which a replay uses in place of running the action."""

    name: str
    inputs: dict[str, JsonValue] | None
    """None matches any inputs."""
    status: ActionStatus = "done"
    result: dict[str, JsonValue] = field(default_factory=dict)
    declined: str | None = None
    error: str | None = None


@dataclass
class RecordedTurn:
    """A customer's message, what the world answered during its turn, and what the turn should come to."""

    text: str | None
    """The text is None if a staff member opened the turn."""
    at: datetime
    id: str | None = None
    act: StaffActed | None = None
    interrupted_by: str | None = None
    customer: str | None = None
    details: dict[str, JsonValue] = field(default_factory=dict)
    """These details of a signed-in customer had changed in the company's records."""
    channel: str | None = None
    language: str | None = None
    """This is the customer's language as the host named it."""
    turns_seen: int | None = None
    mode: Mode = "local"
    secrets: tuple[str, ...] = ()
    after_restart: bool = False
    """This is true if the secrets given before this turn were no longer in memory."""
    crashed: bool = False
    """This is true if the turn was cut short so often that it was given up."""

    stubs: list[ActionStub] = field(default_factory=list)
    code_was_right: bool | None = None
    wrong_details: int = 0
    """This counts the sets of identifying details in the message that matched no account."""
    model_replies: list[ModelCalled] = field(default_factory=list)
    timed_out: list[str] = field(default_factory=list)
    """These services ran out of time on every try."""
    refusals: dict[str, str] = field(default_factory=dict)
    """By the name of a move, this gives the reason that it was refused."""
    expected: dict[str, Any] = field(default_factory=dict)


@dataclass
class Recording:
    id: str
    kind: Literal["stored", "test", "transcript"]
    lines: list[RecordedTurn]
    record: dict[str, JsonValue] = field(default_factory=dict)
    """This is what the company's records held about the customer."""
