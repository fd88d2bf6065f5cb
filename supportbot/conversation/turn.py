"""A turn as the outside sees it, read from its events."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from pydantic import JsonValue

from supportbot.config.base import HUMAN
from supportbot.conversation import events as e
from supportbot.conversation.handoff import Handoff, PublicRecord
from supportbot.conversation.questions import Option


class Reply(PublicRecord):
    agent: str
    """Who says it: `triage`, a specialist, or `human` for staff."""
    text: str
    """Plain text."""


class ActionRun(PublicRecord):
    name: str
    """The action's name in the flows."""
    inputs: dict[str, JsonValue]
    """The inputs by field, with secrets masked."""
    status: e.ActionStatus
    """With `unknown`, a write may or may not have happened."""


class Article(PublicRecord):
    """A section of a help article."""

    title: str
    """The article's title."""
    heading: str
    """The section's heading in the bot's first language, or the title if the section has none."""
    url: str | None
    """The link from the article's front matter. It has not been checked."""


class Turn(PublicRecord):
    conversation: str
    """The conversation's id."""
    id: str
    """The message's id."""
    number: int
    """The turn's number, counted from 1."""
    at: datetime
    """When the turn began."""
    text: str | None
    """The customer's message as it is stored, with secrets masked. None when a staff member opened the turn."""
    staff: str | None
    """Who opened the turn, or interrupted it."""
    owner: str
    """Who has the conversation now: `triage`, a specialist or `human`."""
    intent: str | None
    """The request in hand, or just finished."""
    replies: list[Reply]
    """What was said to the customer. It is empty only while a person has the conversation."""
    asking: str | None
    """The field that the bot now waits for, `confirm`, `clarify` or None."""
    options: list[Option] = []
    """What can be picked now."""
    articles: list[Article] = []
    """The sections quoted in this turn."""
    language: str = "en"
    """The conversation's language, as a code such as `vi`."""
    reading: list[e.Reading] = []
    """What the local reader made of the message."""
    facts: dict[str, JsonValue]
    """The known values, secrets aside."""
    already_asked: list[str]
    """Each field given or declined, and `identity` once verified."""
    handoffs: list[Handoff]
    """The handoffs made in this turn."""
    confirmed: bool
    """Whether the message was taken as a yes to the open question."""
    actions: list[ActionRun]
    """The actions run in this turn."""
    model_calls: int
    """How many calls went to Claude."""
    usage: list[e.ModelCall]
    """Each model call's tokens, time and cost. With none, the local agent answered."""


def by_turn(events: Iterable[e.Event]) -> Iterator[list[e.Event]]:
    """The events of each turn that has ended."""
    turn: list[e.Event] = []
    for event in events:
        turn.append(event)
        if isinstance(event, e.TurnEnded):
            yield turn
            turn = []


def turn_from(conversation: str, events: Sequence[e.Event]) -> Turn:
    opening, closing = events[0], events[-1]
    assert isinstance(opening, e.MessageReceived | e.StaffActed) and isinstance(closing, e.TurnEnded)
    usage = [event.call for event in events if isinstance(event, e.ModelCalled)]
    return Turn(
        conversation=conversation,
        id=opening.id,
        number=closing.number,
        at=opening.at,
        text=opening.text if isinstance(opening, e.MessageReceived) else None,
        staff=next((event.staff for event in events if isinstance(event, e.StaffActed | e.Interrupted)), None),
        owner=closing.owner,
        intent=closing.intent,
        replies=_replies(events),
        asking=closing.asking,
        options=closing.options,
        language=closing.language,
        articles=[
            Article(title=event.shown_title or event.article, heading=event.heading or event.article, url=event.url)
            for event in _delivered(events)
            if isinstance(event, e.Said) and event.article
        ],
        reading=[each for event in events if isinstance(event, e.MessageRead) for each in event.readings],
        facts=closing.facts,
        already_asked=closing.already_asked,
        handoffs=[event.handoff for event in events if isinstance(event, e.HandedOff)],
        confirmed=any(isinstance(event, e.Answered) and event.yes for event in events),
        actions=[ActionRun(name=run.name, inputs=run.inputs, status=run.status) for run in runs_in(events)],
        model_calls=len(usage),
        usage=usage,
    )


def runs_in(events: Iterable[e.Event]) -> list[e.ActionFinished]:
    """The outcome of every action, whether the owner or a service ran it."""
    runs = (event.run if isinstance(event, e.LookedUp) else event for event in events)
    return [run for run in runs if isinstance(run, e.ActionFinished)]


def _delivered(events: Sequence[e.Event]) -> Sequence[e.Event]:
    """What the bot said before a staff member interrupted it never reached the customer."""
    return events[next((at for at, event in enumerate(events) if isinstance(event, e.Interrupted)), 0) :]


def _replies(events: Sequence[e.Event]) -> list[Reply]:
    """What each agent says in a row is one reply. A staff member's words stand alone."""
    replies: list[Reply] = []
    events = _delivered(events)
    translations = (text for event in events if isinstance(event, e.Translated) for text in event.texts)
    for event in events:
        if isinstance(event, e.Said | e.Asked):
            text = next(translations, event.text if isinstance(event, e.Said) else event.question.text)
            if replies and replies[-1].agent == event.agent != HUMAN:
                earlier = replies.pop().text
                runs_on = earlier[-1] in ".!?…。！？" and "\n" not in earlier and not text.startswith(("1. ", "• "))
                text = earlier + ("\n" if not runs_on else "" if earlier[-1] in "。！？" else " ") + text
            replies.append(Reply(agent=event.agent, text=text))
    return replies
