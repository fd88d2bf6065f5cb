"""The messages that are worth a look, from stored conversations and from imported ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from supportbot import language
from supportbot.config.flows import Flows
from supportbot.config.templates import shown
from supportbot.conversation import events as e
from supportbot.conversation.turn import by_turn
from supportbot.language.lexicon import plain
from supportbot.replay.messages import PastMessage

ReviewReason = Literal[
    "missed", "picked", "sent back", "no help", "read by Claude", "to a person", "imported", "served"
]
_WORDS_IN_A_REQUEST = 3


@dataclass
class ReviewCase:
    text: str
    why: ReviewReason
    meant: str | None = None
    """This is the intent or `article:HEADING` that the customer went on to."""
    rejected: str | None = None
    """This is the intent or article that the customer said was wrong."""
    staff_reply: str | None = None
    personal: list[str] = field(default_factory=list)
    """These personal values are known from the conversation, and must be scrubbed from any example."""


def stored_cases(events: Sequence[e.Event], flows: Flows) -> list[ReviewCase]:
    """Returns at most one case for each message, with the first reason that came up. A `served` case was no miss."""
    cases: dict[int, ReviewCase] = {}
    # This is the turn and the text of the latest message that asked for something.
    request: tuple[int, str] | None = None
    led_to, asking, question = None, None, None

    def note(why: ReviewReason) -> ReviewCase | None:
        if request and (request[0] not in cases or cases[request[0]].why == "served"):
            cases[request[0]] = ReviewCase(request[1], why)
        return cases[request[0]] if request else None

    for number, turn in enumerate(by_turn(events)):
        opening, ended = turn[0], turn[-1]
        assert isinstance(ended, e.TurnEnded)
        if isinstance(opening, e.StaffActed) and opening.text and (case := note("to a person")):
            case.staff_reply = max(case.staff_reply or "", opening.text, key=len)
        if not isinstance(opening, e.MessageReceived):
            continue
        readings = [it for event in turn if isinstance(event, e.MessageRead) for it in event.readings]
        said_no = any(isinstance(event, e.Answered) and not event.yes for event in turn)
        is_sent_back = any(it.about == "wrong_route" for it in readings) or _has(turn, outcome="misrouted")
        was_no_help = said_no and question in ("article", "rating")
        if led_to and (is_sent_back or was_no_help) and (case := note("sent back" if is_sent_back else "no help")):
            case.rejected, case.meant = led_to, None
        went_on = not (is_sent_back or said_no) and any(it.act in ("value", "answer", "pick") for it in readings)
        if went_on and request and request[0] not in cases and "." in (led_to or "").partition(":")[0]:
            cases[request[0]] = ReviewCase(request[1], "served", led_to)
        started = _started_in(turn)
        is_a_pick = asking == "clarify" and started and all(it.score == 1 for it in readings)
        is_open = asking in (None, "clarify") or question in ("person", "article", "rating") or started
        if is_a_pick and request and request[0] in cases:
            case = cases[request[0]]
            case.meant, case.why = started, "picked" if case.why == "missed" else case.why
        elif is_open and not _is_small_talk(opening.text, readings, flows):
            request = number, opening.text
            if _has(turn, type="message_missed") or ended.asking == "clarify":
                note("missed")
            elif _has(turn, type="model_called") and (case := note("read by Claude")):
                case.meant = started
        led_to = started or (None if request and request[0] == number else led_to)
        is_escalated = any(isinstance(event, e.HandedOff) and event.handoff.kind == "escalation" for event in turn)
        if (is_escalated or ended.owner == "human") and (case := note("to a person")):
            case.meant = case.meant or (led_to if led_to != case.rejected else None)
        asking, question = ended.asking, next((it.question.kind for it in turn if isinstance(it, e.Asked)), None)
    facts = [it for it in events if isinstance(it, e.FactLearned) and it.field in flows.fields]
    personal = [shown(it.fact.value) for it in facts if (own := flows.fields[it.field]).kind.is_personal or own.pattern]
    for case in cases.values():
        case.personal = personal
    return [*cases.values()]


def imported_cases(messages: Sequence[PastMessage], flows: Flows) -> Iterator[ReviewCase]:
    """Yields the message that says what the customer came for, with the longest of staff's first replies."""
    said = [(at, each.text) for at, each in enumerate(messages) if each.role == "customer"]
    said = [(at, text) for at, text in said if not _is_a_stock_phrase(text, flows)][:3]
    meaningful = [it for it in said if len(flows.lexicon.substance(plain(it[1])).split()) >= _WORDS_IN_A_REQUEST]
    for at, text in (meaningful or said)[:1]:
        replies = [each.text for each in messages[at:] if each.role == "other"][:3]
        names = [each.speaker for each in messages if each.speaker.istitle() and " " in each.speaker]
        yield ReviewCase(
            text, "imported", staff_reply=max(replies, key=len, default=None), personal=[*dict.fromkeys(names)]
        )


def _has(turn: Sequence[e.Event], **attributes: str) -> bool:
    return any(all(getattr(event, name, None) == value for name, value in attributes.items()) for event in turn)


def _started_in(turn: Sequence[e.Event]) -> str | None:
    quoted = [
        f"article:{event.heading or event.article}" for event in turn if isinstance(event, e.Said) and event.article
    ]
    queued = [str(event.target) for event in turn if isinstance(event, e.TaskQueued)]
    return next(iter([*quoted, *(name for name in queued if not name.endswith(".other_request"))]), None)


def _is_small_talk(text: str, readings: Sequence[e.Reading], flows: Flows) -> bool:
    """A message read as off-topic or as another language does not count, since that reading may be the mistake."""
    is_talk = [
        it.act in ("talk", "answer", "value") and it.about not in ("off_topic", "other_language") for it in readings
    ]
    return _is_a_stock_phrase(text, flows) or (all(is_talk) and bool(is_talk))


def _is_a_stock_phrase(text: str, flows: Flows) -> bool:
    phrases = flows.locale.phrasebook.cover(text)
    return phrases is not None and all(kind in language.talk() for _, kind in phrases)
