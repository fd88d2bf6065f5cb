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
    """How sure the reader was, from 0 to 1."""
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
    """The words of a reply."""
    to: str | None = None
    """The agent that the conversation is handed back to."""
    channel: str | None = None
    """The channel in which they acted, if it was not the bot's own desk."""
    only_offers: bool = False
    """A desk-only bot calls no backend, so it offers the next request instead of taking it up."""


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
    """The message was not understood. If it `counts`, it brings the offer of a person nearer."""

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
    """The `Listing.key` of the list that the customer is picking from."""
    selection: Selection


class PassRevised(Record):
    """The customer changed an answer that belongs to an earlier pass of a loop."""

    type: Literal["pass_revised"] = "pass_revised"
    scope: str
    field: str
    fact: Fact | None
    """The new answer, or None if the field has to be asked for again."""


class CodeSent(Record):
    """This is recorded for known and unknown addresses alike, so that it reveals no account."""

    type: Literal["code_sent"] = "code_sent"
    email: str
    """The address as the customer typed it. It is empty if they named the account in another way."""
    digest: str
    expires: datetime
    by: dict[str, JsonValue] = {}
    """What `identity.find` was given, unless that was the address alone."""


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
    """Whether a model's advice led to the task."""
    said: tuple[str, ...] | None = None
    """The customer's words that are about this request, if not all of the message is."""
    drafts: dict[str, JsonValue] = {}


class TaskActivated(Record):
    type: Literal["task_activated"] = "task_activated"
    task_id: str
    version: str
    """The version of the intent's steps that the task follows."""
    inherited: tuple[str, ...]
    """The per-task fields whose latest value, or decline, carries over to the task."""
    fresh: tuple[str, ...]
    """The per-task fields whose latest value does not carry over, so that they may be asked for again."""
    saved: tuple[str, ...] = ()
    """The fields that the task would have asked for, had they not been answered before it began."""


class TaskShelved(Record):
    """The task in hand waits while another specialist finds out what the customer wants."""

    type: Literal["task_shelved"] = "task_shelved"


class LoopMark(Record):
    """How a step moved a loop on."""

    does: Literal["begin", "wait", "resume", "finish", "drop", "leave"]
    """`leave` ends the loop. The others apply to a pass, which may `wait` at its write until all are confirmed."""
    at: int
    """The position of the loop."""
    scope: str = ""
    entry: Entry | None = None
    own: tuple[str, ...] = ()
    """The fields of which each pass has its own value."""
    question: Question | None = None
    """The confirmation that the pass waits for."""


class StepPassed(Record):
    type: Literal["step_passed"] = "step_passed"
    next: int
    used: tuple[str, ...] = ()
    """The facts that the step depended on. A change to one of them sends the task back here."""
    made: tuple[str, ...] = ()
    """The results and facts that the step produced."""
    wrote: bool = False
    collected: str | None = None
    picked: dict[str, tuple[Entry, ...]] = {}
    """For each field, the list entries behind the values that the step gave it."""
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
    """Whether a model wrote the text and asks something in it."""
    article: str | None = None
    """The title of the help article that it quotes."""
    heading: str | None = None
    shown_title: str | None = None
    """The article's title as it was shown, if a translation was quoted."""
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
    """The language's name, or None once the customer is back in one of the bot's own."""


class Translated(Record):
    """All that the bot said in this turn, in the customer's language and in the same order."""

    type: Literal["translated"] = "translated"
    texts: list[str]


class ModelCall(PublicRecord):
    agent: str
    """Who made the call."""
    model: str
    """The model's name, as it was requested."""
    input_tokens: int = 0
    """All the input tokens, including those read from the cache."""
    cached_tokens: int = 0
    """The input tokens that were read from the cache."""
    output_tokens: int = 0
    """All the output tokens, including those of thinking."""
    seconds: float = 0
    """How long the call took, including retries."""
    cost: float | None = None
    """The cost in US dollars, if the model has a price in config."""
    error: str | None = None
    """Why there was no reply to use."""


class ModelCalled(Record):
    type: Literal["model_called"] = "model_called"
    call: ModelCall
    request: str
    """The request's fingerprint, by which a replay knows whether the reply still applies."""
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
    """Whether this is a lookup of Claude's, which leaves the task in hand as it is."""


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
