"""Where a conversation stands. Only `fold` changes it, and all of it can be rebuilt from the events."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from functools import cache
from typing import Literal

from pydantic import JsonValue, TypeAdapter, with_config

from supportbot.config.articles import Section
from supportbot.config.base import TRIAGE
from supportbot.config.flows import Flows, Target
from supportbot.conversation.events import (
    ActionFinished,
    ActionStarted,
    ActionStatus,
    CodeSent,
    CustomerVerified,
    ModelCalled,
    Outcome,
)
from supportbot.conversation.handoff import IDENTITY, Fact, Handoff
from supportbot.conversation.questions import Option, Question
from supportbot.conversation.task import Known, Task

_CODES_THAT_MAY_LEAVE_THE_QUEUE = ("asked_for_person", "not_understood", "value_not_given")
_NOT_YET = datetime.min.replace(tzinfo=UTC)


@dataclass(kw_only=True, slots=True)
class ServiceScope:
    """Marks the state that a service works on."""

    id: str
    """The id of the delegation's handoff."""
    chain: tuple[str, ...]
    """The services from the owner's consult down to this one."""
    may_write: bool


@dataclass(kw_only=True, slots=True)
class LatestAnswer:
    """The latest answer for a per-task field, which a new task may inherit."""

    fact: Fact | None
    held_by: list[Target] = field(default_factory=list)
    """The intents that have had this answer. A new task for one of them asks afresh."""
    spent: bool = False
    """A write has used the answer, or an action turned it down, so no new task inherits it."""
    is_with_staff: bool = False


@dataclass(kw_only=True, slots=True)
class EndedTask:
    target: Target
    outcome: Outcome
    turn: int
    started_turn: int
    wrote: bool


@dataclass(kw_only=True, slots=True)
class KeptResult:
    """An action's outcome, which Claude may go back to."""

    agent: str
    run: ActionFinished
    size: int
    is_current: bool = True
    """Whether the result is from this turn, and nothing has been written since."""


QuestionStatus = Literal["asked", "open", "yes", "no", "settled"]
"""A question is `asked` until the next message arrives, and `open` while that message may answer it. A `yes` or a `no`
is `settled` once it has been acted on, so that it counts only once."""


@dataclass(kw_only=True, slots=True)
class PendingQuestion:
    """The bot's latest question. There is never more than one."""

    question: Question
    turn: int
    at: datetime
    repeated: bool
    status: QuestionStatus = "asked"
    unspent: list[Question] = field(default_factory=list)
    """The confirmations that a yes to it covers, and that no action has used yet."""
    is_carried: bool = False
    """Whether it was answered under steps that have since been edited."""


@dataclass(kw_only=True, slots=True)
class Exchange:
    """One of the customer's messages, with the replies to it."""

    text: str
    asking: str | None
    replies: dict[str, str] = field(default_factory=dict)
    """What each agent said in reply."""
    is_unresolved: bool = False
    """The message led nowhere, so the next one may go on with the same thought."""
    is_dealt_with: bool = False
    """Staff have seen to it since, so it is no part of any later request."""


@dataclass(kw_only=True, slots=True)
class ThisTurn:
    """What matters only until the next turn opens."""

    turns_seen: int = 0
    """How many turns the customer had been shown when they wrote."""
    has_claude: bool = False
    replies: list[str] = field(default_factory=list)
    """What the bot has said, questions included."""
    prose: list[str] = field(default_factory=list)
    """The replies that a model wrote."""
    missed: bool = False
    model_reply: ModelCalled | None = None
    model_calls: int = 0
    transfers: int = 0
    begun: list[Target] = field(default_factory=list)


@with_config(extra="forbid")
@dataclass(kw_only=True, slots=True)
class State:
    shape: Literal[7] = 7
    """Raise this whenever the fold changes, so that each stored snapshot is made again from its events."""
    conversation: str
    channel: str | None = None
    """Where the customer writes, if replies have to be sent there."""
    events: int = 0
    turns: int = 0
    """The number of turns, including the one in progress."""
    in_turn: bool = False
    turn: ThisTurn = field(default_factory=ThisTurn)
    started: datetime = _NOT_YET
    now: datetime = _NOT_YET
    owner: str = TRIAGE
    serving: ServiceScope | None = None
    escalation: Handoff | None = None
    """The handoff by which a person is the owner."""
    announced: bool = False
    has_open_doubt: bool = False
    """A write may or may not have happened, and no staff member has dealt with the conversation since."""
    staff: str | None = None
    """The staff member who has claimed the conversation."""
    staff_replied: bool = False

    known: Known = field(default_factory=dict)
    """The facts that belong to the whole conversation."""
    latest: dict[str, LatestAnswer] = field(default_factory=dict)
    heard: list[Exchange] = field(default_factory=list)
    """The last few exchanges, for "I already told you" and for Claude."""

    verification: CustomerVerified | None = None
    began_signed_in: bool = False
    challenge: CodeSent | None = None
    wrong_codes: int = 0
    """The failed tries at verification. Details that matched no account count too."""
    rejected: dict[str, JsonValue] = field(default_factory=dict)
    """The latest details that matched no account. They are kept so that the customer can correct just one."""

    task: Task | None = None
    """The task in hand, which is the one being worked on."""
    waiting: list[Task] = field(default_factory=list)
    """The other unfinished tasks. The next to be served comes first."""
    ended: list[EndedTask] = field(default_factory=list)
    """The last few tasks that have ended."""
    last_results: dict[str, JsonValue] = field(default_factory=dict)
    """The results of the latest task that had any, for a person who takes over. Large ones are abridged."""
    task_count: int = 0
    handoff_count: int = 0

    pending: PendingQuestion | None = None
    options: list[Option] = field(default_factory=list)
    """What the last turn gave the customer to pick from."""
    ruled_out: list[Target | Section] = field(default_factory=list)
    """What the customer has said that they don't mean, since a task last began."""
    misses: int = 0
    quoted: tuple[str, int] | None = None
    """The title of the latest article, and the turn that quoted it."""
    was_rated: bool = False
    last_replies: list[str] = field(default_factory=list)
    prose_turn: int | None = None
    """The latest turn in which a model asked something in its own words."""
    language: str | None = None
    """The code of the conversation's language, once a message or the host has settled it."""
    named_language: str | None = None
    """The language that the host application named last."""
    foreign_language: str | None = None
    """The name of a language that the bot lacks, into which Claude translates."""
    tokens: int = 0

    running: ActionStarted | None = None
    runs: int = 0
    """How often the running action has been started; above one, a crash came between."""
    writes: dict[str, ActionStatus] = field(default_factory=dict)
    """The status of each write that happened or may have, by its fingerprint."""
    deeds: list[str] = field(default_factory=list)
    """The names of the writes that are done."""
    kept: list[KeptResult] = field(default_factory=list)
    """The latest outcomes, one for each action and its inputs. None are kept in the local mode."""

    @property
    def customer_id(self) -> str | None:
        """Whose conversation this is. That stays so after the verification has expired."""
        return self.verification.customer_id if self.verification else None

    @property
    def verified(self) -> bool:
        return self.verification is not None and (self.verification.expires or self.now) >= self.now

    def meets(self, requirement: str | None) -> bool:
        """Whether the customer is verified well enough. Knowing the account's details does not meet `code`."""
        by_details = self.verification is not None and self.verification.by == "details"
        return not requirement or (self.verified and not (by_details and requirement == "code"))

    def settled_by_verification(self, flows: Flows) -> tuple[str, ...]:
        """The fields that a verified customer is not asked for, even if they never gave them."""
        return flows.settings.identifying if self.verified else ()

    @property
    def at_hand(self) -> Known:
        """The facts that the task in hand can work with: the conversation's and its own."""
        return self.known | self.task.known if self.task else self.known

    @property
    def answered(self) -> Known:
        """Every field that has been given or declined, in the order of the answers."""
        return self.known | {name: latest.fact for name, latest in self.latest.items()} | self.at_hand

    @property
    def already_asked(self) -> list[str]:
        return [*self.answered, IDENTITY] if self.verified else [*self.answered]

    @property
    def is_in_the_queue(self) -> bool:
        return self.escalation is not None and self.staff is None

    @property
    def may_leave_the_queue(self) -> bool:
        """A customer may leave only if they chose to wait, and no write is in doubt."""
        is_their_choice = self.escalation is not None and self.escalation.code in _CODES_THAT_MAY_LEAVE_THE_QUEUE
        return self.is_in_the_queue and is_their_choice and not self.has_open_doubt

    @property
    def just_made_a_change(self) -> bool:
        """Whether the last task made a change, so lately that "undo that" can mean nothing else."""
        return any(last.wrote and last.turn >= self.turns - 2 for last in self.ended[-1:])

    @property
    def secret_mask(self) -> str:
        """Stands for a secret given in this turn. It differs from turn to turn, as the secrets may."""
        return f"[secret of turn {self.turns}]"

    def question(self, *statuses: QuestionStatus) -> Question | None:
        """The pending question, if it has one of these statuses."""
        return self.pending.question if self.pending and self.pending.status in statuses else None

    def has_confirmed(self, confirmation: Question) -> bool:
        return self.pending is not None and self.pending.status == "yes" and confirmation in self.pending.unspent

    def settle(self, *statuses: QuestionStatus) -> None:
        if self.pending and self.pending.status in statuses:
            self.pending.status = "settled"

    @property
    def answer(self) -> bool | None:
        """This turn's yes or no, until it is acted on."""
        return {"yes": True, "no": False}.get(self.pending.status) if self.pending else None


def snapshot_of(state: State) -> str:
    return _adapter().dump_json(state).decode()


def parse_snapshot(snapshot: str) -> State:
    return _adapter().validate_json(snapshot)


def restore(state: State, snapshot: str) -> None:
    earlier = parse_snapshot(snapshot)
    for each in fields(State):
        setattr(state, each.name, getattr(earlier, each.name))


@cache
def _adapter() -> TypeAdapter[State]:
    return TypeAdapter(State)


def values_of(known: Known) -> dict[str, JsonValue]:
    return {name: fact.value for name, fact in known.items() if fact}


def fingerprint(*parts: JsonValue) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
