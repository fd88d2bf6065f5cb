"""Events: the only record of a conversation. They are stored, so their names and fields are a format."""

from datetime import datetime
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, JsonValue, TypeAdapter

from supportbot.config.flows import Target
from supportbot.conversation.codes import Code, of_format_1
from supportbot.conversation.handoff import Fact, Handoff, PublicRecord, Record
from supportbot.conversation.questions import Entry, Listing, Option, Question, Selection

SECRET = "[secret]"
ATTACHMENT = "[attachment]"
"""Stands for a message that has a file and no words."""
Mode = Literal["local", "hybrid", "claude"]
StaffAct = Literal["claim", "reply", "close", "hand_back"]
ActionStatus = Literal["done", "failed", "unknown"]
Outcome = Literal["done", "declined", "failed", "cancelled", "misrouted", "transferred", "escalated", "dropped"]


class Reading(PublicRecord):
    """One thing that a message was read as doing."""

    act: str
    """Its kind, such as `request` or `value`."""
    about: str | None = None
    """The intent, article, field or kind of talk."""
    words: str
    """The part of the message that it came from."""
    score: float
    """From 0 to 1."""
    rivals: dict[str, float] = {}
    """The next best readings of those words, with their scores."""


class MessageReceived(Record):
    type: Literal["message_received"] = "message_received"
    id: str
    text: str
    at: datetime
    turns_seen: int
    """How many turns its sender had been given when it arrived. It can't answer a question from a later one."""
    secrets: tuple[str, ...] = ()
    """The secret fields whose values were taken out of the text."""
    mode: Mode = "local"
    channel: str | None = None


class StaffActed(Record):
    """Like a message, this opens a turn."""

    type: Literal["staff_acted"] = "staff_acted"
    id: str
    at: datetime
    staff: str
    did: StaffAct
    text: str | None = None
    """Of a reply."""
    to: str | None = None
    """The agent that it is handed back to."""
    channel: str | None = None
    """Where they did it, if not at our desk."""
    only_offers: bool = False
    """A desk on its own calls no backend, so it offers the request that is next instead of taking it up."""


class Interrupted(Record):
    """A staff member claimed the conversation during this turn. What the bot has said in it is never sent."""

    type: Literal["interrupted"] = "interrupted"
    staff: str


class Announced(Record):
    """The escalation has gone into the outbox, for the company's own system."""

    type: Literal["announced"] = "announced"


class Lapsed(Record):
    """The customer was silent for so long that this message may be about anything."""

    type: Literal["lapsed"] = "lapsed"


class MessageRead(Record):
    type: Literal["message_read"] = "message_read"
    readings: list[Reading]


class MessageMissed(Record):
    type: Literal["message_missed"] = "message_missed"
    counts: bool = True


class FactLearned(Record):
    type: Literal["fact_learned"] = "fact_learned"
    field: str
    fact: Fact
    per_task: bool


class FieldDeclined(Record):
    type: Literal["field_declined"] = "field_declined"
    field: str
    per_task: bool


class FactWithdrawn(Record):
    type: Literal["fact_withdrawn"] = "fact_withdrawn"
    field: str


class PartlyGiven(Record):
    """An address that still lacks a part. It is no fact until it is whole."""

    type: Literal["partly_given"] = "partly_given"
    field: str
    value: JsonValue


class Listed(Record):
    type: Literal["listed"] = "listed"
    listing: Listing


class Narrowed(Record):
    type: Literal["narrowed"] = "narrowed"
    key: str
    """Of the listing."""
    selection: Selection


class PassRevised(Record):
    """The customer changed an answer that belongs to an earlier pass of a loop."""

    type: Literal["pass_revised"] = "pass_revised"
    scope: str
    field: str
    fact: Fact | None
    """None if it has to be asked for again."""


class CodeSent(Record):
    """Recorded for known and unknown addresses alike."""

    type: Literal["code_sent"] = "code_sent"
    email: str
    """As the customer typed it. It is empty if they named the account in another way."""
    digest: str
    expires: datetime
    by: dict[str, JsonValue] = {}
    """That other way: what `identity.find` was given."""


class CodeRejected(Record):
    type: Literal["code_rejected"] = "code_rejected"


class DetailsRejected(Record):
    """No account has these details together."""

    type: Literal["details_rejected"] = "details_rejected"
    details: dict[str, JsonValue]


class CustomerVerified(Record):
    type: Literal["customer_verified"] = "customer_verified"
    customer_id: str
    by: Literal["code", "host", "details"]
    expires: datetime | None


class TaskQueued(Record):
    type: Literal["task_queued"] = "task_queued"
    task_id: str
    target: Target
    facts: dict[str, Fact]
    """The per-task facts that came with the request."""
    another: bool
    """The customer said that they mean another one, so nothing is inherited."""
    reason: str
    advised: bool = False
    """A model's advice led to it."""
    said: tuple[str, ...] | None = None
    """The customer's words that are about this request, if not all of the message is."""
    drafts: dict[str, JsonValue] = {}


class TaskActivated(Record):
    type: Literal["task_activated"] = "task_activated"
    task_id: str
    version: str
    """Of the intent's steps."""
    inherited: tuple[str, ...]
    """Per-task fields whose latest value, or decline, carries over to it."""
    fresh: tuple[str, ...]
    """Per-task fields whose latest value does not, so that asking is no re-ask."""
    saved: tuple[str, ...] = ()
    """The questions that it would have asked, had they not been answered before it began."""


class TaskShelved(Record):
    """The task in hand waits while another desk finds out what the customer wants."""

    type: Literal["task_shelved"] = "task_shelved"


class LoopMark(Record):
    """How a step moved a loop on."""

    does: Literal["begin", "wait", "resume", "finish", "drop", "leave"]
    """All but `leave` are said of a pass, which may `wait` at its write until every pass has been confirmed."""
    at: int
    """The position of the loop."""
    scope: str = ""
    entry: Entry | None = None
    own: tuple[str, ...] = ()
    """The fields of which each pass has its own value."""
    question: Question | None = None
    """The confirmation that it waits for."""


class StepPassed(Record):
    type: Literal["step_passed"] = "step_passed"
    next: int
    used: tuple[str, ...] = ()
    """The facts that it depended on."""
    made: tuple[str, ...] = ()
    """The results and facts that it produced."""
    wrote: bool = False
    collected: str | None = None
    picked: dict[str, tuple[Entry, ...]] = {}
    """By field, the records behind the values that it gave."""
    loop: LoopMark | None = None


class TaskEnded(Record):
    type: Literal["task_ended"] = "task_ended"
    task_id: str
    outcome: Outcome


class HandedOff(Record):
    type: Literal["handed_off"] = "handed_off"
    handoff: Handoff
    known_as: str | None = None
    """The name under which a delegation's sender knows the result."""


class Said(Record):
    type: Literal["said"] = "said"
    agent: str
    text: str
    by_a_model: bool = False
    awaits_answer: bool = False
    """It is a model's, and asks something."""
    article: str | None = None
    """The title of the help article that it quotes."""
    heading: str | None = None
    shown_title: str | None = None
    """Of a translation."""
    url: str | None = None


class LanguageChosen(Record):
    """The conversation goes on in this one of the bot's languages."""

    type: Literal["language_chosen"] = "language_chosen"
    language: str
    by_the_host: bool = False


class LanguageNoticed(Record):
    """Claude has found the customer writing in a language that the bot lacks."""

    type: Literal["language_noticed"] = "language_noticed"
    language: str | None
    """Its name, or None once they are back in one of the bot's."""


class Translated(Record):
    """All that the bot said in this turn, in the customer's language and in the same order."""

    type: Literal["translated"] = "translated"
    texts: list[str]


class ModelCall(PublicRecord):
    agent: str
    """Who made the call."""
    model: str
    """As it was requested."""
    input_tokens: int = 0
    """Those read from the cache included."""
    cached_tokens: int = 0
    """The input tokens that were read from the cache."""
    output_tokens: int = 0
    """Thinking included."""
    seconds: float = 0
    """Retries included."""
    cost: float | None = None
    """In US dollars, if the model has a price in config."""
    error: str | None = None
    """Why there was no reply to use."""


class ModelCalled(Record):
    type: Literal["model_called"] = "model_called"
    call: ModelCall
    request: str
    """A fingerprint, by which a replay knows whether the reply still applies."""
    stop_reason: str | None = None
    content: list[dict[str, JsonValue]] = []


class Asked(Record):
    type: Literal["asked"] = "asked"
    agent: str
    question: Question


class Answered(Record):
    """The customer said yes or no to the open question."""

    type: Literal["answered"] = "answered"
    yes: bool


class AnswerSpent(Record):
    """The yes has been acted on as far as it can be."""

    type: Literal["answer_spent"] = "answer_spent"


class ActionStarted(Record):
    """For a writing action this is stored before it runs, and again before each run that follows a crash."""

    type: Literal["action_started"] = "action_started"
    name: str
    agent: str
    inputs: dict[str, JsonValue]
    key: str
    writes: bool
    by_service: bool = False
    is_aside: bool = False
    """It is a lookup of Claude's, which leaves the task in hand as it is."""


class ActionFinished(Record):
    type: Literal["action_finished"] = "action_finished"
    name: str
    inputs: dict[str, JsonValue]
    status: ActionStatus
    result: dict[str, JsonValue] = {}
    declined: str | None = None
    """The reason that the action gave for the customer."""
    error: str | None = None
    """What went wrong, for staff only."""


class LookedUp(Record):
    """A service ran a read-only action. The result was that service's alone."""

    type: Literal["looked_up"] = "looked_up"
    run: ActionFinished


class MoveRefused(Record):
    type: Literal["move_refused"] = "move_refused"
    move: str
    reason: str
    code: Code = Field(default_factory=lambda stored: of_format_1(stored["reason"]))


class TurnEnded(Record):
    """Carries where the turn left things, so that a turn can be shown without folding all before it."""

    type: Literal["turn_ended"] = "turn_ended"
    number: int
    seconds: float
    owner: str
    intent: str | None
    asking: str | None
    facts: dict[str, JsonValue]
    already_asked: list[str]
    options: list[Option] = []
    language: str = "en"


Event = Annotated[
    MessageReceived
    | StaffActed
    | Interrupted
    | Announced
    | Lapsed
    | MessageRead
    | MessageMissed
    | FactLearned
    | FieldDeclined
    | FactWithdrawn
    | PartlyGiven
    | Listed
    | Narrowed
    | PassRevised
    | CodeSent
    | CodeRejected
    | DetailsRejected
    | CustomerVerified
    | TaskQueued
    | TaskActivated
    | TaskShelved
    | StepPassed
    | TaskEnded
    | HandedOff
    | Said
    | LanguageNoticed
    | Translated
    | LanguageChosen
    | ModelCalled
    | Asked
    | Answered
    | AnswerSpent
    | ActionStarted
    | ActionFinished
    | LookedUp
    | MoveRefused
    | TurnEnded,
    Field(discriminator="type"),
]


def parse_event(stored: str) -> Event:
    return _adapter().validate_json(stored)


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)
