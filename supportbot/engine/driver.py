"""The one loop: an agent proposes a move, the rules decide, and what is accepted is carried out and recorded."""

import time
from collections.abc import Awaitable, Callable, Generator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from supportbot.config.base import HUMAN
from supportbot.config.flows import Flows
from supportbot.config.settings import Claude
from supportbot.conversation import events as e
from supportbot.conversation import moves as m
from supportbot.conversation import ownership, permission, rules
from supportbot.conversation.fold import apply
from supportbot.conversation.state import State
from supportbot.engine.outside import Outside

MAX_MOVES = 5_000
T = TypeVar("T")


class Budget:
    """The model calls that a turn has left. Its owner and all the services that it consults share them."""

    def __init__(self, claude: Claude, state: State) -> None:
        self._claude, self._tokens, self._seconds = claude, state.tokens, claude.turn_seconds
        self._calls = state.turn.model_calls if state.in_turn else 0

    async def ask(self, outside: Outside, state: State, request: dict[str, Any]) -> e.ModelCalled:
        claude, started = self._claude, time.monotonic()
        if self._calls >= claude.calls_per_turn:
            raise m.ModelUnavailable(f"{claude.calls_per_turn} model calls in one turn is the limit")
        if self._tokens >= claude.tokens_per_conversation:
            raise m.ModelUnavailable(f"the conversation has used its {claude.tokens_per_conversation:,} tokens")
        self._calls += 1
        left, called = self._seconds, None
        try:
            called = await outside.ask_model(state, request, left)
        finally:
            # Calls that ran side by side count once, and so does one that a service's time limit cut short.
            self._seconds = min(self._seconds, left - (called.call.seconds if called else time.monotonic() - started))
        self._tokens += called.call.input_tokens + called.call.output_tokens
        return called


@dataclass
class MoveDriver:
    """Drives the owner on the conversation's state, or a service on its own."""

    state: State
    original_flows: Flows
    outside: Outside
    budget: Budget
    act: Callable[[e.ActionStarted], Awaitable[object]]
    """Carries out an action, and records its start and its finish."""
    consult: Callable[[m.ConsultServices, State], Awaitable[list[e.Event]]]
    events: list[e.Event] = field(default_factory=list)

    @property
    def flows(self) -> Flows:
        """The flows in the conversation's language."""
        return self.original_flows.speaking(self.state.language)

    def record(self, *events: e.Event) -> None:
        for event in events:
            apply(self.state, event)
            self.events.append(event)

    async def drive(self, moves: Generator[m.Move, None, T]) -> T:
        """Plays an agent's moves to their end. Each refusal is thrown back into the agent, up to `limits.tries`."""
        refusal: m.Refused | None = None
        refusals, counted_reply = 0, None
        for _ in range(MAX_MOVES):
            try:
                move = moves.throw(refusal) if refusal else next(moves)
            except StopIteration as end:
                result: T = end.value
                return result
            is_for_the_model = isinstance(move, m.AskModel | m.Translate)
            refusal = await self._try(move) if is_for_the_model or self.state.owner != HUMAN else None
            reply = self.state.turn.model_reply
            if refusal and not is_for_the_model and not (reply and reply is counted_reply):
                refusals, counted_reply = refusals + 1, reply  # A model's reply counts only once.
                if refusals > self.flows.settings.limits.tries:
                    raise refusal
        raise m.Refused(f"{MAX_MOVES} moves in one turn is the limit")

    async def _try(self, move: m.Move) -> m.Refused | None:
        try:
            await self._play(move)
        except ownership.HandoffRefused as refusal:
            self.record(e.HandedOff(handoff=refusal.handoff))
            return refusal
        except m.Refused as refusal:
            self.record(e.MoveRefused(move=type(move).__name__, reason=str(refusal), code=refusal.code))
            return refusal
        return None

    async def _play(self, move: m.Move) -> None:
        state = self.state
        if isinstance(move, m.Run | m.Confirm | m.Defer | m.Propose):
            arguments = move.arguments if isinstance(move, m.Run | m.Propose) else None
            for lookup in permission.stale_lookups(move.action, state, self.flows, arguments):
                await self._play(m.Run(lookup, arguments))
                if lookup in permission.stale_lookups(move.action, state, self.flows, arguments):
                    break
        for event in rules.decide(move, state, self.flows):
            if isinstance(event, e.ActionStarted):
                await self.act(event)
            else:
                self.record(event)
        match move:
            case m.Identify(details):
                self.record(*await self.outside.identify(details, state))
                rules.check_tries_left(state, self.flows)
            case m.SendCode(by):
                self.record(*await self.outside.send_code(by, state))
            case m.CheckCode(code):
                self.record(*await self.outside.check_code(code, state))
                rules.check_tries_left(state, self.flows)
            case m.ConsultServices():
                self.record(*await self.consult(move, state))
            case m.AskModel(request):
                self.record(called := await self.budget.ask(self.outside, state, request))
                if called.call.error:
                    raise m.ModelUnavailable(called.call.error)
