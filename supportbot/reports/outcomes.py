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
    """This is where the request stood when the customer last wrote."""


class Outcomes:
    """Follows one conversation's events, and lists its requests with how each of them ended."""

    def __init__(self, events: Sequence[e.Event], now: datetime) -> None:
        self.requests: list[CustomerRequest] = []
        self.answers: list[tuple[str, bool]] = []
        """These are the answers to "article" and "rating" questions, each with its question's kind."""
        self._tasks: dict[str, CustomerRequest] = {}
        self._unidentified: CustomerRequest | None = None  # The bot has yet to find out this request's intent.
        self._active: CustomerRequest | None = None
        self._question: Question | None = None
        self._at = now
        self._before_silence = 0  # So many requests came before the latest long silence.
        for turn in by_turn(events):
            self._add_turn(turn)
        if now - self._at > GIVEN_UP_AFTER:
            for request in self.requests:
                if request.ending == "open":
                    request.ending = "abandoned"

    def _add_turn(self, turn: list[e.Event]) -> None:
        served = [self._active]
        for event in turn:
            match event:
                case e.MessageReceived() | e.StaffActed():
                    if event.at - self._at > GIVEN_UP_AFTER:
                        self._before_silence = len(self.requests)
                    self._at = event.at
                case e.MessageRead() if any(it.about == "wrong_route" for it in event.readings) and not self._active:
                    self._reopen_last()
                case e.TaskQueued():
                    self._tasks[event.task_id] = self._identify(str(event.target))
                case e.TaskActivated():
                    self._active = self._tasks[event.task_id]
                case e.TaskEnded():
                    self._end(self._tasks[event.task_id], event.outcome)
                case e.Said(article=str()):
                    is_its_task = self._active and self._active.intent.endswith(".other_request")
                    article = self._active if self._active and is_its_task else self._identify(ARTICLE)
                    article.intent, article.ending = ARTICLE, "solved"
                    served.append(article)
                case e.MessageMissed() | e.Asked(question=Question(kind="clarify")) if not self._active:
                    self._unidentified = self._identify(UNKNOWN)
                    self._unidentified.step = "suggestions" if isinstance(event, e.Asked) else "not understood"
                case e.Answered() if self._question and self._question.kind in ("article", "rating"):
                    self.answers.append((self._question.kind, event.yes))
                    if not event.yes and (solved := [it for it in self.requests if it.ending == "solved"]):
                        solved[-1].ending = "unsolved"
                case e.HandedOff() if event.handoff.kind == "escalation" and not self._active:
                    self._to_a_person(event.handoff.code)
            if isinstance(event, e.Asked):
                self._question = event.question
                if self._active:
                    self._active.step = _step(event.question)
            served += [self._active, self._unidentified]
        for request in {id(each): each for each in served if each}.values():
            request.messages += isinstance(turn[0], e.MessageReceived)

    def _identify(self, intent: str) -> CustomerRequest:
        """Gives the unidentified request its intent, so that its messages so far count, or else starts a request."""
        request, self._unidentified = self._unidentified, None
        if not request:
            self.requests.append(request := CustomerRequest(intent, self._at.date()))
        request.intent, request.ending = intent, "open"
        return request

    def _end(self, request: CustomerRequest, outcome: e.Outcome) -> None:
        self._active = None if request is self._active else self._active
        if outcome in ("transferred", "misrouted"):  # The same request goes on under another name.
            self._unidentified, request.intent, request.step = request, UNKNOWN, "misread"
        else:
            request.ending = _ENDINGS.get(outcome, "unsolved")

    def _reopen_last(self) -> None:
        if self.requests and (request := self.requests[-1]).ending == "solved":
            self._unidentified, request.intent, request.ending, request.step = request, UNKNOWN, "open", "misread"

    def _to_a_person(self, code: str | None) -> None:
        """Staff inherit the request that the bot has just left unsolved. Any other escalation is a request itself."""
        recent = self.requests[self._before_silence :]
        if not self._unidentified and recent and recent[-1].ending == "unsolved":
            recent[-1].ending = "to_a_person"
        else:
            self._identify(UNKNOWN if self._unidentified else f"({code})".replace("_", " ")).ending = "to_a_person"


def _step(question: Question) -> str:
    if question.kind == "action":
        return f"confirm {question.subject or ''}".strip()
    return question.subject or question.kind
