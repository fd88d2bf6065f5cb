"""The requests in a message: which starts now, which wait, and which facts go with each."""

from dataclasses import replace

from supportbot.agents.base import Moves, Part
from supportbot.config.base import OTHER_REQUEST
from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import CODE
from supportbot.conversation import moves as m
from supportbot.conversation.handoff import Fact
from supportbot.conversation.state import State, values_of
from supportbot.understanding.facts import Found
from supportbot.understanding.reading.requests import Request
from supportbot.understanding.reading.result import Reading
from supportbot.understanding.routing.router import VERY_SURE


class Requests(Part):
    def __init__(self, state: State, flows: Flows, reading: Reading) -> None:
        super().__init__(state, flows)
        self.reading, self.question, self.task = reading, state.question, state.task
        self.starts = self._new_requests()

    def takes(self, fact: Found) -> bool:
        """Whether a fact goes with a new request, and so is none of the task in hand."""
        return any(start.facts.get(fact.field) == _fact(fact) for start in self.starts)

    def serve(self, answered: bool) -> Moves:
        """`answered` says that the message also answered the task in hand, which then goes on first."""
        state, first = self.state, next(iter(self.starts), None)
        later = self.starts
        if first and not (state.task and first.target == state.task.target):
            is_instant = first.target.intent and not self.flows.needs(first.target) and state.answer is None
            if (is_instant or not answered) and not (self.reading.adds_to_yes and state.task):
                later = later[1:]
                yield from self._begin(first)
        subject = first.target if first else state.task.target if state.task else None
        if subject and subject.intent:
            further = [facts for facts in self.reading.further if facts[0].field in self.flows.needs(subject)]
            later = [*(m.Start(subject, "one of several", _facts(facts)) for facts in further), *later]
        for start in later:
            yield m.Queue(start if start.target.intent else replace(start, target=self._likeliest(start.target)))
        if later and state.task and state.answer is None and not self._can_finish_now(state.task.target):
            yield self.say("queued")

    def _new_requests(self) -> list[m.Start]:
        """What the message asks for beyond the task in hand, each with the per-task facts that go with it."""
        reading, task = self.reading, self.task
        own = [fact for fact in reading.facts if self.flows.fields[fact.field].per == "task"]
        starts = [
            m.Start(target, f"{target.intent}, as the customer chose", _facts(own)) for target in reading.choice or ()
        ]
        for request in reading.requests:
            facts = _facts(own) | _facts([fact for fact in own if self._request_of(fact) is request])
            if task and request.target == task.target:
                differs = any(task.known.get(name) not in (None, fact) for name, fact in facts.items())
                if not (reading.additional and (differs or reading.another)):
                    continue
            elif task and self.question and any(self._request_of(fact) is None for fact in own):
                facts = _facts([fact for fact in own if self._request_of(fact)])
            reason = f"{request.target.intent or 'intent unclear'}, confidence {request.route.confidence:.2f}"
            starts.append(m.Start(request.target, reason, facts, reading.another))
        if not (starts or task or "refusal" in reading.talk) and (again := self._task_to_repeat(own)):
            starts.append(m.Start(again, f"{again.intent} again, with a new value", _facts(own)))
        return starts

    def _request_of(self, fact: Found) -> Request | None:
        """The request that a fact stands in. What comes before the first is for the task in hand, if there is one."""
        before = [request for request in self.reading.requests if request.clauses[0].start <= fact.start]
        return before[-1] if before else None

    def _task_to_repeat(self, facts: list[Found]) -> Target | None:
        """A new value, as in "and ORD-2?", asks for the last task again, if nothing in it can happen unconfirmed."""
        state = self.state
        last = state.ended[-1] if state.ended and not state.waiting else None
        if not last or not last.target.intent or last.turn < state.turns - 2 or last.target.agent != state.owner:
            return None
        known = values_of(state.answered)
        if not any(f.field in self.flows.needs(last.target) and f.value != known.get(f.field) for f in facts):
            return None
        actions = self.flows.actions_of(last.target)
        return last.target if all(action.read_only or action.confirm for action in actions) else None

    def _can_finish_now(self, target: Target) -> bool:
        settled = {*self.state.at_hand, *([CODE] if self.state.verified else [])}
        actions = self.flows.actions_of(target)
        return settled >= set(self.flows.needs(target)) and not any(action.confirm for action in actions)

    def _begin(self, start: m.Start) -> Moves:
        route = next((request.route for request in self.reading.requests if request.target == start.target), None)
        yield from self.begin(start, route.options if route else ())
        # A first question seldom shows what was understood, and a wrong route can be undone only if it is noticed.
        if route and route.confidence < VERY_SURE and self.state.task and not self.finished:
            yield self.say("taking_up", request=self.flows.describe(self.state.task.target).rstrip("."))

    def _likeliest(self, desk: Target) -> Target:
        route = next(request.route for request in self.reading.requests if request.target == desk)
        intents = (target for target, _ in route.ranked if target.agent == desk.agent and target.intent)
        return next(intents, Target(desk.agent, OTHER_REQUEST))


def _fact(found: Found) -> Fact:
    return Fact(value=found.value, confidence=found.confidence)


def _facts(found: list[Found]) -> dict[str, Fact]:
    """The first value of each field."""
    return {fact.field: _fact(fact) for fact in reversed(found)}
