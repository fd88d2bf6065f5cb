"""How each request of a conversation ended, from its events."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from supportbot.conversation import events as e
from supportbot.conversation.questions import Question
from supportbot.conversation.turn import by_turn

Ending = Literal["solved", "to_a_person", "abandoned", "unsolved", "open"]
ARTICLE, UNKNOWN = "(article)", "(not understood)"
GIVEN_UP_AFTER = timedelta(minutes=30)
_ENDINGS: dict[e.Outcome, Ending] = {"done": "solved", "escalated": "to_a_person", "dropped": "abandoned"}


@dataclass
class CustomerRequest:
    intent: str
    day: date
    messages: int = 0
    ending: Ending = "open"
    step: str = "waiting its turn"
    """Where it stood when the customer last wrote."""


class Outcomes:
    def __init__(self, events: Sequence[e.Event], now: datetime) -> None:
        self.requests: list[CustomerRequest] = []
        self.answers: list[tuple[str, bool]] = []
        """To "article" and "rating" questions."""
        self._tasks: dict[str, CustomerRequest] = {}
        self._unnamed: CustomerRequest | None = None  # The bot has yet to find out what it is.
        self._in_hand: CustomerRequest | None = None
        self._question: Question | None = None
        self._at = now
        for turn in by_turn(events):
            self._take(turn)
        for request in self.requests if now - self._at > GIVEN_UP_AFTER else ():
            request.ending = "abandoned" if request.ending == "open" else request.ending

    def _take(self, turn: list[e.Event]) -> None:
        served = [self._in_hand]
        for event in turn:
            match event:
                case e.MessageReceived() | e.StaffActed():
                    self._at = event.at
                case e.MessageRead() if any(it.about == "wrong_route" for it in event.readings) and not self._in_hand:
                    self._take_back()
                case e.TaskQueued():
                    self._tasks[event.task_id] = self._named(str(event.target))
                case e.TaskActivated():
                    self._in_hand = self._tasks[event.task_id]
                case e.TaskEnded():
                    self._end(self._tasks[event.task_id], event.outcome)
                case e.Said(article=str()):
                    is_its_task = self._in_hand and self._in_hand.intent.endswith(".other_request")
                    article = self._in_hand if self._in_hand and is_its_task else self._named(ARTICLE)
                    article.intent, article.ending = ARTICLE, "solved"
                    served.append(article)
                case e.MessageMissed() | e.Asked(question=Question(kind="clarify")) if not self._in_hand:
                    self._unnamed = self._named(UNKNOWN)
                    self._unnamed.step = "suggestions" if isinstance(event, e.Asked) else "not understood"
                case e.Answered() if self._question and self._question.kind in ("article", "rating"):
                    self.answers.append((self._question.kind, event.yes))
                    for request in [] if event.yes else [it for it in self.requests if it.ending == "solved"][-1:]:
                        request.ending = "unsolved"
                case e.HandedOff() if event.handoff.kind == "escalation" and not self._in_hand:
                    self._to_a_person(event.handoff.code)
            if isinstance(event, e.Asked):
                self._question = event.question
                if self._in_hand:
                    self._in_hand.step = _step(event.question)
            served += [self._in_hand, self._unnamed]
        for request in {id(each): each for each in served if each}.values():
            request.messages += isinstance(turn[0], e.MessageReceived)

    def _named(self, intent: str) -> CustomerRequest:
        """The messages that it took to find out what the request is count towards it."""
        request, self._unnamed = self._unnamed, None
        if not request:
            self.requests.append(request := CustomerRequest(intent, self._at.date()))
        request.intent, request.ending = intent, "open"
        return request

    def _end(self, request: CustomerRequest, outcome: e.Outcome) -> None:
        self._in_hand = None if request is self._in_hand else self._in_hand
        if outcome in ("transferred", "misrouted"):  # The same request goes on under another name.
            self._unnamed, request.intent, request.step = request, UNKNOWN, "misread"
        else:
            request.ending = _ENDINGS.get(outcome, "unsolved")

    def _take_back(self) -> None:
        for request in (each for each in self.requests[-1:] if each.ending == "solved"):
            self._unnamed, request.intent, request.ending, request.step = request, UNKNOWN, "open", "misread"

    def _to_a_person(self, code: str | None) -> None:
        if not self._unnamed and self.requests and self.requests[-1].ending == "unsolved":
            self.requests[-1].ending = "to_a_person"
        else:
            self._named(UNKNOWN if self._unnamed else f"({code})".replace("_", " ")).ending = "to_a_person"


def _step(question: Question) -> str:
    return (
        f"confirm {question.subject or ''}".strip() if question.kind == "action" else question.subject or question.kind
    )
