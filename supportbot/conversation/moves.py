"""Moves: all that an agent can do. Each is only a proposal until the rules accept it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import JsonValue

from supportbot.config.articles import Passage, Section
from supportbot.config.flows import Target
from supportbot.conversation.codes import Code
from supportbot.conversation.events import Outcome, StepPassed
from supportbot.conversation.handoff import Fact, Source
from supportbot.conversation.questions import Listing, Question, Selection


@dataclass(frozen=True)
class Learn:
    field: str
    value: JsonValue
    confidence: float = 1.0
    source: Source = "customer"
    scope: str = ""
    """The pass of a loop that it is for, if that is not the one under way."""
    inferred: bool = False

    @classmethod
    def of(cls, field: str, fact: Fact) -> Self:
        return cls(field, fact.value, fact.confidence, fact.source, inferred=fact.inferred)


@dataclass(frozen=True)
class Decline:
    """The customer can't or won't give a field."""

    field: str


@dataclass(frozen=True)
class Withdraw:
    """The customer says that a known value is wrong, and gives no other."""

    field: str
    scope: str = ""


@dataclass(frozen=True)
class NoteListing:
    """Notes the list that a field is to be picked from."""

    listing: Listing


@dataclass(frozen=True)
class Narrow:
    """Notes how far the customer has got in picking from a list."""

    key: str
    selection: Selection


@dataclass(frozen=True)
class Start:
    """Takes up a request now, with a transfer if it is another agent's. The task in hand waits."""

    target: Target
    reason: str
    facts: dict[str, Fact] = field(default_factory=dict)
    another: bool = False
    open_questions: tuple[str, ...] = ()
    advised: bool = False
    said: tuple[str, ...] | None = None


@dataclass(frozen=True)
class QueueRequest:
    """Notes a request that has to wait its turn."""

    request: Start


@dataclass(frozen=True)
class Resume:
    """Makes a waiting task the task in hand."""

    task_id: str


@dataclass(frozen=True)
class PassStep:
    """Marks the current step as done."""

    step: StepPassed


@dataclass(frozen=True)
class End:
    """Ends a task: the one in hand, unless another is named."""

    outcome: Outcome
    task_id: str | None = None


@dataclass(frozen=True)
class Say:
    text: str
    quotes: Passage | None = None


@dataclass(frozen=True)
class Ask:
    field: str
    wording: str | None = None
    """The words to use in place of the field's own question."""
    rows: tuple[int, ...] = ()
    """The rows of the field's listing to offer."""
    is_listed: bool = True
    """Whether to list the rows in the question. It is False if the customer has just been shown them."""
    groups: Mapping[str, tuple[int, ...]] | None = None
    alternatives: tuple[str, ...] = ()


@dataclass(frozen=True)
class CheckGuess:
    field: str


@dataclass(frozen=True)
class AskYesNo:
    """A yes-or-no question that authorises no action."""

    kind: Literal["step", "resume", "person", "undo", "article", "rating"]
    text: str
    instead_of: str | None = None
    """The field that was being asked for, which the customer may still give."""


@dataclass(frozen=True)
class Clarify:
    options: tuple[Target | Section, ...]


@dataclass(frozen=True)
class Confirm:
    """Asks for the customer's yes to an action. The engine words the question."""

    action: str


@dataclass(frozen=True)
class Defer:
    """Lets a pass of a loop wait at its confirmation, so that one question can cover every pass."""

    action: str


@dataclass(frozen=True)
class ConfirmAll:
    """Asks for one yes to several writes: those that a loop's passes wait at, or those that Claude has proposed."""

    confirmations: tuple[Question, ...]


@dataclass(frozen=True)
class Propose:
    """Checks a write of Claude's as far as its confirmation, which is not yet put to the customer."""

    action: str
    arguments: dict[str, Fact]


@dataclass(frozen=True)
class SpendAnswer:
    """Marks the customer's yes or no as used, so that nothing else can act on it."""

    pass


@dataclass(frozen=True)
class Answer:
    """Takes the customer's message as a yes or a no to the open question. To a choice, a no is "none of these"."""

    yes: bool


@dataclass(frozen=True)
class Miss:
    """The message was not understood."""

    counts: bool = True
    """Whether it counts towards the offer of a person. Turning down suggestions does not, as offering them did."""


@dataclass(frozen=True)
class Run:
    action: str
    arguments: dict[str, Fact] | None = None
    """The arguments that Claude gave, which hold for this run alone."""


@dataclass(frozen=True)
class ServiceRequest:
    service: str
    name: str
    """The name under which the task will know the result."""
    inputs: dict[str, JsonValue]
    reason: str
    optional: bool
    by_model: bool = False


@dataclass(frozen=True)
class ConsultServices:
    """Asks services, all at once, and stays the owner. What came of each is then in the task."""

    requests: tuple[ServiceRequest, ...]


@dataclass(frozen=True)
class Identify:
    """Verifies the customer by their details alone, in a bot where that is enough."""

    details: dict[str, JsonValue]


@dataclass(frozen=True)
class SendCode:
    by: dict[str, JsonValue]
    """What to find the account by."""


@dataclass(frozen=True)
class CheckCode:
    code: str = field(repr=False)


@dataclass(frozen=True)
class Escalate:
    reason: str
    """For the person who takes over."""
    code: Code


@dataclass(frozen=True)
class AskModel:
    """Sends a request to Claude. The reply is then in the state."""

    request: dict[str, Any]


@dataclass(frozen=True)
class SayProse:
    """Says something in a model's own words, which are checked first."""

    text: str
    sources: tuple[str, ...] = ()
    """The passages of help articles that the model has been shown."""


@dataclass(frozen=True)
class NoteLanguage:
    language: str | None


@dataclass(frozen=True)
class Translate:
    texts: list[str]


@dataclass(frozen=True)
class InvalidMove:
    """What a model proposed is no move at all. It is refused, logged and counted like any other that is not allowed."""

    reason: str


Move = (
    Learn
    | Decline
    | Withdraw
    | NoteListing
    | Narrow
    | Start
    | QueueRequest
    | Resume
    | PassStep
    | End
    | Say
    | Ask
    | CheckGuess
    | AskYesNo
    | Clarify
    | Confirm
    | Defer
    | ConfirmAll
    | Propose
    | SpendAnswer
    | Answer
    | Miss
    | Run
    | ConsultServices
    | Identify
    | SendCode
    | CheckCode
    | Escalate
    | AskModel
    | SayProse
    | NoteLanguage
    | Translate
    | InvalidMove
)


class Refused(Exception):
    """The rules turned a move down. The message says why, for the agent and the log."""

    code: Code = "refused"

    def __init__(self, reason: str, code: Code | None = None) -> None:
        super().__init__(reason)
        self.code = code or self.code


class ServiceDeclined(Refused):
    """A service ends because an action declined. The message is for the customer."""


class ModelUnavailable(Refused):
    """There is no reply to work with. That is no fault of the agent's."""
