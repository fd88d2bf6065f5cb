"""Where one request stands: its facts, its results, its lists and its loops."""

import json
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from supportbot.config.flows import Target
from supportbot.config.values import OPEN_QUESTIONS
from supportbot.conversation.events import ActionFinished, StepPassed
from supportbot.conversation.handoff import Fact, Handoff
from supportbot.conversation.questions import Entry, Listing, Question

Known = dict[str, Fact | None]
"""Each field that has been answered: its fact, or None if the customer declined."""


@dataclass(kw_only=True, slots=True)
class LoopPass:
    """One run of a loop's steps. Its answers outlast the loop, so that going back asks nothing twice."""

    entry: Entry
    own: tuple[str, ...]
    """The fields of which each pass has its own value. The first is the one that the loop runs over."""
    loop_start: int
    status: Literal["begun", "waiting", "resumed", "finished", "dropped"] = "begun"
    wrote: bool = False
    known: Known = field(default_factory=dict)
    """The pass's own facts, which are kept here while it is not under way."""
    results: dict[str, ActionFinished] = field(default_factory=dict)
    consulted: dict[str, Handoff] = field(default_factory=dict)
    confirmation: Question | None = None
    waits_at: int = 0

    @property
    def waits_for(self) -> Question | None:
        return self.confirmation if self.status == "waiting" else None


@dataclass(kw_only=True, slots=True)
class Loop:
    """A `for_each` step that has been reached. `start`, `pass_start` and `end` are lengths of the task's trail."""

    at: int
    """The position of the `for_each` step."""
    start: int
    pass_start: int = 0
    end: int | None = None
    scopes: list[str] = field(default_factory=list)
    """The scope of each pass so far."""
    current: str | None = None


@dataclass(kw_only=True, slots=True)
class Task:
    """An intent in progress."""

    id: str
    target: Target
    reason: str
    another: bool = False
    advised: bool = False
    """Whether this task, or one that transferred to it, has taken a step by a model's advice."""
    known: Known = field(default_factory=dict)
    version: str | None = None
    """The version of the steps that it follows, or None while it waits for its first turn."""
    requested_turn: int = 0
    requested_with: list[str] = field(default_factory=list)
    """The customer's messages that led to it."""
    started_turn: int = 0
    activated_turn: int = 0
    active_turn: int = 0
    """The latest turn in which it was the task in hand."""
    said: list[str] = field(default_factory=list)
    """What the customer has written about it, which may describe an item before its list is known."""
    given: list[str] = field(default_factory=list)
    """The fields that got their value for this task, and not from an earlier one."""
    drafts: dict[str, JsonValue] = field(default_factory=dict)
    """The values that still lack a part."""
    listed: dict[str, Listing] = field(default_factory=dict)
    listed_at: dict[str, int] = field(default_factory=dict)
    """For each listing that still holds, the length of the trail when it was made."""
    picked: dict[str, dict[str, Entry]] = field(default_factory=dict)
    """The list entries behind its values, by field and then by `value_key`."""
    loops: list[Loop] = field(default_factory=list)
    passes: dict[str, LoopPass] = field(default_factory=dict)
    """Each pass by its scope, which is a text that names the passes around it and then the pass itself."""
    trail: list[StepPassed] = field(default_factory=list)
    """The steps passed so far. A correction cuts the trail back to the first step that used the old value."""
    results: dict[str, ActionFinished] = field(default_factory=dict)
    current: list[str] = field(default_factory=list)
    """The results that were looked up in this turn, after its latest write."""
    just_ran: ActionFinished | None = None
    """An outcome that no step has dealt with yet."""
    consulted: dict[str, Handoff] = field(default_factory=dict)
    service_writes: dict[str, ActionFinished] = field(default_factory=dict)
    """The writes of the consult that is under way, by fingerprint. Another try must not repeat them."""

    @property
    def position(self) -> int:
        return self.trail[-1].next if self.trail else 0

    @property
    def open_loops(self) -> list[Loop]:
        """The loops that have not ended, the outermost first."""
        return [loop for loop in self.loops if loop.end is None]

    @property
    def scope(self) -> str:
        return next((loop.current for loop in reversed(self.open_loops) if loop.current), "")

    @property
    def listings(self) -> list[Listing]:
        """The listings that still hold, in the order of their steps."""
        return [self.listed[key] for key in self.listed_at]

    def listing(self, field: str) -> Listing | None:
        """The listing from which a field is picked in the present scope."""
        own = (each for each in reversed(self.listings) if each.field == field and self.scope.startswith(each.scope))
        return next(own, None)

    def keeps_apart(self, field: str, scope: str) -> bool:
        """Whether the field's value in that scope is put away with a pass that is not under way."""
        return not self.scope.startswith(scope) and field in self.passes[scope].own

    def entry_of(self, field: str, value: JsonValue) -> Entry | None:
        return self.picked.get(field, {}).get(value_key(value))

    @property
    def wrote(self) -> bool:
        return bool(self.service_writes) or any(step.wrote for step in self.trail)

    @property
    def answers(self) -> dict[str, dict[str, JsonValue]]:
        """The results of the task's consults, by name."""
        return {
            name: {**handoff.result, OPEN_QUESTIONS: [*handoff.open_questions]}
            for name, handoff in self.consulted.items()
            if handoff.result is not None
        }

    @property
    def doubts(self) -> list[str]:
        """What the task's consults left open. One that failed only for want of Claude is not worth a mention."""
        unsure = [question for handoff in self.consulted.values() for question in handoff.open_questions]
        failed = [each for each in self.consulted.values() if each.error and each.code != "needs_claude"]
        return unsure + [f"{each.service} gave no answer: {each.error}." for each in failed]

    def findings(self) -> dict[str, dict[str, JsonValue]]:
        """The results of its actions and then of its consults, each with the latest last."""
        return {name: run.result for name, run in self.results.items()} | self.answers


def value_key(value: JsonValue) -> str:
    return json.dumps(value, sort_keys=True)
