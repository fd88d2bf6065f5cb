"""The requests in a message: which starts now, and which wait."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from supportbot.agents.base import AgentPart
from supportbot.config.base import OTHER_REQUEST
from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import CODE
from supportbot.conversation import moves as m
from supportbot.conversation.handoff import Fact
from supportbot.conversation.state import State
from supportbot.understanding.reading.acts import RequestAct


class Requests(AgentPart):
    def __init__(self, state: State, flows: Flows, requests: Sequence[RequestAct]) -> None:
        super().__init__(state, flows)
        self._task = state.task
        new = [each for each in requests if not self._is_in_hand(each)]
        self._new = sorted(new, key=lambda each: any(flows.goes_after(each.target, it.target) for it in new))
        first = [each for each in self._new if state.task and flows.goes_after(state.task.target, each.target)]
        self._new = [*first, *(each for each in self._new if each not in first)]
        self.must_come_first = bool(first)
        """Whether a request has to be served before the task in hand goes on, even if that has its yes."""

    def clear(self) -> None:
        self._new.clear()

    def serve(self, is_answered: bool) -> Generator[m.Move, None, bool]:
        """Starts or queues the requests, and returns whether there were any. An answered task goes on first."""
        state, later = self.state, list(self._new)
        if later and not (state.task and later[0].target == state.task.target):
            is_instant = later[0].target.intent and not self.flows.needs(later[0].target) and state.answer is None
            can_wait = (state.task and later[0].follows_a_yes) or (is_answered and not is_instant)
            if self.must_come_first or not can_wait:
                first = later.pop(0)
                yield from self.resume_or_start(self._start(first), first.guesses)
        for start in (replace(self._start(request), target=_likeliest(request)) for request in later):
            if start.facts or not self.waiting_for(start):
                yield m.QueueRequest(start)
        if later and state.task and state.answer is None and not self._can_finish_now(state.task.target):
            yield self.say("queued")
        return bool(self._new)

    def _is_in_hand(self, request: RequestAct) -> bool:
        """An "also" asks for the task in hand once more, unless nothing could differ between the two."""
        if not self.state.task or request.target != self.state.task.target:
            return False
        can_differ = any(self.flows.fields[name].per == "task" for name in self.flows.needs(request.target))
        return not (request.is_added and (can_differ or not self.flows.has_steps(request.target)))

    def _start(self, request: RequestAct) -> m.Start:
        facts = {value.field: Fact(value=value.value, confidence=value.confidence) for value in request.values}
        reason = f"{request.target.intent or 'intent unclear'}, confidence {request.confidence:.2f}"
        return m.Start(
            request.target, reason, self._still_meant(request) | facts, request.means_another, said=request.said
        )

    def _still_meant(self, request: RequestAct) -> dict[str, Fact]:
        """A no rejects a task's values, unless it was to the action ("no, dispute it") or to one of them alone."""
        state = self.state
        was_declined = any(last.outcome == "declined" for last in state.ended[-1:])
        if not was_declined or request.means_another or not (request.is_correction or (self._task and not state.task)):
            return {}
        latest = {name: state.latest[name].fact for name in self.flows.needs(request.target) if name in state.latest}
        return {name: fact for name, fact in latest.items() if fact and name not in self.flows.secrets}

    def _can_finish_now(self, target: Target) -> bool:
        settled = {*self.state.at_hand, *([CODE] if self.state.verified else [])}
        actions = self.flows.actions_of(target)
        return settled >= set(self.flows.needs(target)) and not any(action.confirm for action in actions)


def _likeliest(request: RequestAct) -> Target:
    """A request that waits can't be asked about, so one for a whole specialist becomes its likeliest intent."""
    own = (each for each in (request.target, *request.guesses) if isinstance(each, Target) and each.intent)
    return next(
        (each for each in own if each.agent == request.target.agent), Target(request.target.agent, OTHER_REQUEST)
    )
