"""Carries out a turn's consults: side by side, each in its time, tried again, and with every failure contained."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from pydantic import JsonValue

from supportbot.agents.claude.service import ClaudeService
from supportbot.agents.service import ServiceSteps
from supportbot.config.flows import Flows
from supportbot.config.templates import TemplateFault
from supportbot.conversation import delegation
from supportbot.conversation import events as e
from supportbot.conversation import moves as m
from supportbot.conversation.handoff import Fact, Handoff
from supportbot.conversation.state import State
from supportbot.engine.driver import Budget, MoveDriver
from supportbot.engine.outside import Outside
from supportbot.errors import Claimed, StoreError

log = logging.getLogger(__name__)
Write = Callable[[e.ActionStarted], Awaitable[e.ActionFinished]]


class Delegator:
    def __init__(self, flows: Flows, outside: Outside, budget: Budget, mode: e.Mode, write: Write) -> None:
        """`write` makes a service's write in the conversation's own record, where it survives a crash."""
        self._flows, self._outside, self._budget, self._mode, self._write = flows, outside, budget, mode, write
        self._tries = 0
        self._writes: list[asyncio.Future[e.ActionFinished]] = []
        self._trace: list[tuple[str, e.Event]] = []  # Each event to be logged, with the id of its delegation.

    async def consult(self, move: m.ConsultServices, sender: State) -> list[e.Event]:
        """Runs the requests at once. A service gets back their handoffs, and the owner gets every event to log."""
        numbered = enumerate(move.requests, sender.handoff_count + 1)
        running = [asyncio.ensure_future(self._delegate(request, number, sender)) for number, request in numbered]
        await asyncio.gather(*running, return_exceptions=True)  # None may be left running when one raises.
        if sender.serving:
            return [each.result() for each in running]
        if self._writes:  # A write may have outlasted its service.
            await asyncio.wait(self._writes)
        await asyncio.gather(*self._writes, *running)  # This raises any failure that concerns the whole turn.
        return self.unlogged()

    def unlogged(self) -> list[e.Event]:
        """Hands over the events gathered so far, in the order of the tree of delegations."""
        trace, self._trace = self._trace, []
        return [event for _, event in sorted(trace, key=lambda entry: [*map(int, entry[0][1:].split("."))])]

    async def _delegate(self, request: m.ServiceRequest, number: int, sender: State) -> e.HandedOff:
        handoff = delegation.handoff_for(request, number, {}, sender, self._flows)
        started = time.monotonic()
        failure: m.Refused | None = m.Refused("it was stopped before it was done")
        try:
            inputs = delegation.inputs_for(request, sender, self._flows)
            handoff = delegation.handoff_for(request, number, inputs, sender, self._flows)
            handoff, failure = await self._try_until_done(handoff, inputs, sender), None
        except m.ServiceDeclined as declined:
            handoff = handoff.model_copy(update={"declined": str(declined)})
            failure = m.Refused(f"it was declined: {declined}", "declined")
        except m.Refused as refusal:
            failure = refusal
        except TemplateFault as fault:
            log.warning("A mistake in the flows stopped the service %s: %s", request.service, fault)
            failure = m.Refused(f"a mistake in the flows: {fault}", "flows_mistake")
        except (Claimed, StoreError):
            raise
        except Exception as fault:
            log.exception("An internal fault stopped the service %s.", request.service)
            failure = m.Refused(f"an internal fault ({type(fault).__name__})", "internal_fault")
        finally:
            own = (event for at, event in self._trace if f"{at}.".startswith(f"{handoff.id}."))
            calls = [event.call for event in own if isinstance(event, e.ModelCalled)]
            cost = {
                "seconds": round(time.monotonic() - started, 3),
                "model_calls": len(calls),
                "tokens": sum(call.input_tokens + call.output_tokens for call in calls),
            }
            outcome = {"error": str(failure), "code": failure.code} if failure else {}
            logged = e.HandedOff(handoff=handoff.model_copy(update={**outcome, **cost}), known_as=request.name)
            self._trace.append((handoff.id, logged))
        return logged

    async def _try_until_done(self, handoff: Handoff, inputs: dict[str, Fact], sender: State) -> Handoff:
        assert handoff.service
        flows, limits, service = self._flows, self._flows.settings.limits, self._flows.service(handoff.service)
        if self._mode == "local" and flows.needs_claude(handoff.service):
            raise m.Refused("it needs Claude", "needs_claude")
        state = delegation.state_for(handoff, inputs, sender, flows)
        claude = None if service.steps else ClaudeService(handoff, state, flows)
        seconds, problem = service.timeout or limits.consult_seconds, m.Refused("")
        for attempt in range(limits.tries):
            self._tries += 1
            if self._tries > limits.consults:
                raise m.Refused(f"{limits.consults} consults in one turn is the limit")
            if attempt and not claude:  # Steps start again, since only fresh lookups can change their result.
                state = delegation.state_for(handoff, inputs, sender, flows)
            state.handoff_count = sum(_is_child(event, handoff) for _, event in self._trace)
            try:
                async with self._outside.time_limit(handoff.service, seconds):
                    answer = await self._answer(handoff.id, state, claude)
                return delegation.completed(handoff, answer, flows)
            except TimeoutError:
                problem = m.Refused(f"it timed out after {seconds:g} s", "timed_out")
            except delegation.InvalidResult as invalid:
                problem = m.Refused(str(invalid))
                if claude:
                    claude.last_step = [f"Refused: {problem}"]
        raise m.Refused(f"{problem} (tried {limits.tries} times)", problem.code) if limits.tries > 1 else problem

    async def _answer(self, delegation_id: str, state: State, claude: ClaudeService | None) -> dict[str, JsonValue]:
        async def act(started: e.ActionStarted) -> None:
            if started.writes:
                self._writes.append(asyncio.ensure_future(self._write(started.model_copy(update={"by_service": True}))))
                finished = await asyncio.shield(self._writes[-1])
            else:
                finished = await self._outside.act(started, state, {}, False)
                self._trace.append((delegation_id, e.LookedUp(run=finished)))
            driver.record(started, finished)

        driver = MoveDriver(state, self._flows, self._outside, self._budget, act, self.consult)
        try:
            return await driver.drive((claude or ServiceSteps(state, self._flows)).answer())
        finally:
            self._trace += [(delegation_id, x) for x in driver.events if isinstance(x, e.ModelCalled | e.MoveRefused)]


def _is_child(event: e.Event, parent: Handoff) -> bool:
    return isinstance(event, e.HandedOff) and event.handoff.parent_id == parent.id
