"""All that the reader knows of the conversation."""

from collections.abc import Mapping
from dataclasses import dataclass
from dataclasses import field as default
from datetime import date
from itertools import takewhile

from pydantic import JsonValue

from supportbot.config.base import TRIAGE
from supportbot.config.flows import Flows, Target
from supportbot.conversation.questions import Entry, Listing, Option, Question
from supportbot.conversation.state import State, values_of
from supportbot.conversation.task import Task
from supportbot.language.lexicon import plain
from supportbot.understanding.routing.router import Topic

MOST_MESSAGES_JOINED = 3
TURNS_TO_RECALL_AN_ENDED_TASK = 2


@dataclass(frozen=True)
class OfferedList:
    """One of the task's lists."""

    listing: Listing
    values: list[JsonValue]
    """What the field has so far."""
    is_asked: bool
    was_shown_last: bool


@dataclass(frozen=True, kw_only=True)
class Expectation:
    today: date
    owner: str = TRIAGE
    question: Question | None = None
    options: tuple[Option, ...] = ()
    is_repeated: bool = False
    """The question came again after a remark of the bot's, which an "ok" may only acknowledge."""
    is_irreversible: bool = False
    """The question is whether to do something that can't be undone."""
    awaits_code: bool = False
    field: str | None = None
    """The field that a bare value is for."""
    previous_field: str | None = None
    """The field that the message before answered."""

    task: Target | None = None
    waiting: Target | None = None
    ended: Target | None = None
    """The task that has only just ended."""
    done: Target | None = None
    """The task that has only just ended, if it was carried out."""
    last_reply: str = ""
    """The plain words in which the bot has just answered a question or reported a task done."""
    article: str | None = None
    """The title of the article that the bot has just quoted."""
    just_made_a_change: bool = False
    known: Mapping[str, JsonValue] = default(default_factory=dict)
    """The values that the task in hand has or, with none, those of the whole conversation."""
    settled: tuple[str, ...] = ()
    """The fields that verifying has put beyond question."""
    last_values: Mapping[str, JsonValue] = default(default_factory=dict)
    """The latest value of each per-task field."""
    lists: tuple[OfferedList, ...] = ()
    looped: tuple[str, ...] = ()
    """The fields that the task's loops fill."""
    passes: Mapping[str, tuple[Entry, tuple[str, ...]]] = default(default_factory=dict)
    """By scope, the passes that are not under way: what each is about, and the fields that it was given."""
    ruled_out: tuple[Topic, ...] = ()

    history: tuple[str, ...] = ()
    """The customer's last few messages, the latest last."""
    unresolved: tuple[str, ...] = ()
    """The latest messages that led nowhere. This message may finish what they began."""

    def asks(self, *kinds: str) -> bool:
        return self.question is not None and self.question.kind in kinds


def expectation_in(state: State, flows: Flows) -> Expectation:
    """What the reader needs to know in order to read the message that has just opened a turn."""
    question, earlier = state.question("open"), state.heard[:-1]
    last = next((task for task in state.ended[-1:] if task.turn >= state.turns - TURNS_TO_RECALL_AN_ENDED_TASK), None)
    field = question.subject if question and question.kind != "action" else None
    if last and not question and last.turn == state.turns - 1 and last.outcome in ("failed", "declined"):
        # The customer may try another value, and need not say what it is for if the task took only one.
        own = [name for name in flows.needs(last.target) if flows.fields[name].per == "task"]
        field = (
            own[0]
            if len(own) == 1 and not (flows.fields[own[0]].kind.takes_any_text or own[0] in flows.secrets)
            else None
        )
    was_served = state.last_replies[-1:] == [flows.phrase("anything_else")]
    specialist = flows.specialists.get(state.owner)
    confirming = [each.subject for each in question.parts or [question] if each.kind == "action"] if question else []
    task, intent = state.task, flows.intent(state.task.target) if state.task else None
    unresolved = list(takewhile(lambda heard: heard.is_unresolved, reversed(earlier)))[: MOST_MESSAGES_JOINED - 1]
    return Expectation(
        today=flows.settings.today(state.now),
        owner=state.owner,
        question=question,
        options=tuple(state.options),
        is_repeated=state.pending is not None and state.pending.repeated,
        is_irreversible=specialist is not None
        and any(it.irreversible for name, it in specialist.actions.items() if name in confirming),
        awaits_code=state.challenge is not None,
        field=field if field in flows.fields else None,
        previous_field=next((heard.asking for heard in earlier[-1:] if state.at_hand.get(heard.asking or "")), None),
        task=state.task.target if state.task else None,
        waiting=state.waiting[0].target if state.waiting else None,
        ended=last.target if last else None,
        done=last.target if last and last.outcome == "done" else None,
        settled=state.settled_by_verification(flows),
        last_reply=plain(" ".join(state.last_replies[:-1])) if was_served else "",
        article=state.quoted[0] if state.quoted and state.quoted[1] >= state.turns - 2 and not task else None,
        just_made_a_change=state.just_made_a_change,
        known=values_of(state.at_hand) | (task.drafts if task else {}),
        last_values=values_of({name: latest.fact for name, latest in state.latest.items()}),
        lists=_lists(state, task, field, flows) if task else (),
        looped=tuple(intent.looped) if intent else (),
        passes={
            scope: (task.passes[scope].entry, tuple(task.passes[scope].known))
            for loop in (task.loops if task else ())
            for scope in loop.scopes
            if task and not task.scope.startswith(scope)
        },
        ruled_out=tuple(state.ruled_out),
        history=tuple(heard.text for heard in earlier),
        unresolved=tuple(heard.text for heard in reversed(unresolved)),
    )


def _lists(state: State, task: Task, asked: str | None, flows: Flows) -> tuple[OfferedList, ...]:
    listings = [each for each in task.listings if each.field in flows.fields]
    offered, last = [], next((each for each in reversed(listings) if each.shown), None)
    for listing in listings:
        is_apart = task.keeps_apart(listing.field, listing.scope)
        fact = (task.passes[listing.scope].known if is_apart else state.at_hand).get(listing.field)
        is_asked = not fact and listing.field == asked and listing is task.listing(listing.field)
        values = flows.fields[listing.field].each(fact.value) if fact else []
        offered.append(OfferedList(listing, values, is_asked, listing is last))
    return tuple(offered)
