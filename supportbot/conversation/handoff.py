"""The handoff contract: what one agent tells the next."""

from datetime import datetime
from typing import Final, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from supportbot.conversation.codes import Code, of_format_1

IDENTITY = "identity"
ADVICE: Final = "advice"
Source = Literal["customer", "host", "action", "advice"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class PublicRecord(Record):
    """Part of the public JSON, so the server's reference shows its fields' docstrings."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Fact(PublicRecord):
    value: JsonValue
    """The value, in the form in which its field stores it."""
    source: Source = "customer"
    """Who gave it."""
    confidence: float = Field(default=1.0, ge=0, le=1)
    """A value whose confidence is below 1 is a guess."""
    inferred: bool = Field(default=False, exclude_if=lambda inferred: not inferred)
    """Claude worked it out, so no write gets it unless its confirmation shows it."""

    @property
    def is_guess(self) -> bool:
        return self.confidence < 1


class Context(PublicRecord):
    """A structured summary that holds only what its receiver may see."""

    intent: str | None
    """The request, if it is known."""
    customer_id: str | None
    """The customer's id, or null unless they are verified."""
    summary: str = Field(min_length=1)
    """The request and what came before it."""
    facts: dict[str, Fact]
    """The known values, by field."""
    already_asked: list[str]
    """Everything given or declined so far, whether or not the receiver may see its value."""
    missing_fields: list[str]
    """What the receiver's task has yet to collect, in order."""
    open_questions: list[str]
    """What the sender is unsure of."""
    constraints: list[str]
    """The limits on the task's actions."""
    advice: dict[str, JsonValue] = {}
    """For a person: what the task's consults came to, by name."""
    lookups: dict[str, JsonValue] = {}
    """For a person: what the actions of the latest task returned, by name."""

    @model_validator(mode="after")
    def _nobody_asks_twice(self) -> Self:
        if again := set(self.missing_fields) & set(self.already_asked):
            raise ValueError(f"{', '.join(sorted(again))} would be asked for again")
        if unlisted := self.facts.keys() - set(self.already_asked):
            raise ValueError(f"{', '.join(sorted(unlisted))} is known but not in already_asked")
        return self


class Handoff(PublicRecord):
    id: str
    """The handoff's id, which is unique within its conversation."""
    parent_id: str | None = None
    """For a nested delegation, the one that made it."""
    task_id: str | None
    """The task that it belongs to, if any."""
    at: datetime
    """When it was made."""
    kind: Literal["transfer", "resume", "delegation", "escalation"]
    """A delegation leaves the owner as it is. The others change it."""
    status: Literal["accepted", "refused", "completed", "degraded", "failed"]
    """Only a delegation is `completed`, `degraded` or `failed`."""
    sender: str
    """The agent that made it."""
    receiver: str
    """An agent, or `human`."""
    reason: str
    """Why it was made, in words for people."""
    code: Code | None = None
    """For programs: the cause of an escalation, or of a delegation's `error`."""
    context: Context
    """What the receiver is told."""

    service: str | None = None
    """The service that was consulted. Only a delegation has this field and those that follow."""
    result: dict[str, JsonValue] | None = None
    """What the service returned."""
    open_questions: list[str] = []
    """What the service is unsure of."""
    error: str | None = None
    """Why there is no result."""
    declined: str | None = None
    """The reason for the customer, if it failed because one of its actions declined."""
    seconds: float = 0
    """How long the service took."""
    model_calls: int = 0
    """How many model calls the service made, including those of its own consults."""
    tokens: int = 0
    """How many tokens those model calls used."""

    @model_validator(mode="before")
    @classmethod
    def _with_a_code(cls, stored: object) -> object:
        """Gives a code to a handoff that was stored before there were codes."""
        if isinstance(stored, dict) and "code" not in stored:
            if stored.get("kind") == "escalation":
                return stored | {"code": of_format_1(str(stored.get("reason")), "flow_step")}
            if stored.get("error"):
                return stored | {"code": of_format_1(str(stored["error"]))}
        return stored
