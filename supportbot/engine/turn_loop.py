"""One turn: the agent proposes moves, the rules decide, and what is accepted is recorded."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from supportbot.agents.base import Moves
from supportbot.agents.modes import Mode, turn_moves
from supportbot.config.base import HUMAN, TRIAGE
from supportbot.config.flows import Flows
from supportbot.config.specialist import CODE
from supportbot.config.templates import TemplateFault
from supportbot.conversation import events as e
from supportbot.conversation import moves as m
from supportbot.conversation import ownership, permission, rules
from supportbot.conversation.fold import apply
from supportbot.conversation.state import State, values_of
from supportbot.engine.actions import perform
from supportbot.engine.identity import Verifier
from supportbot.engine.model import Model
from supportbot.engine.vault import Vault
from supportbot.errors import StoreError
from supportbot.store import Message, Store
from supportbot.understanding.concealment import conceal
from supportbot.understanding.reading.reader import Reader

MAX_MOVES = 1_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Services:
    flows: Flows
    store: Store
    reader: Reader
    verifier: Verifier
    vault: Vault
    clock: Callable[[], datetime]
    mode: Mode
    model: Model


class TurnLoop:
    """Runs under the conversation's lock. Events are stored together when the turn ends, and around each write."""

    def __init__(self, services: Services, state: State) -> None:
        self.services, self.flows, self.state = services, services.flows, state
        self.unsaved: list[e.Event] = []
        self.model_seconds = self.flows.settings.claude.turn_seconds
        self.held_secret = state.in_turn  # after a crash there is no telling

    async def take(self, message: Message) -> None:
        """Runs a message's turn or, if a crash cut it short, the rest of it."""
        moves = await self._recover() if self.state.in_turn else await self._receive(message)
        if self.state.owner != HUMAN:
            await self._drive(moves)
        await self._end(message)
        if self.held_secret:
            await self.services.store.scrub()

    async def hand_back(self, turn_id: str, agent: str) -> None:
        self._record(e.HandedBack(id=turn_id, at=self.services.clock()))
        self._record(*ownership.hand_back(agent, self.state, self.flows))
        await self._end(None)

    async def _receive(self, message: Message) -> Moves:
        state, reader = self.state, self.services.reader
        now = self.services.clock()
        # The message is read before it is recorded, because only reading shows which part of it is secret.
        view = state.model_copy(update={"answering": state.asked, "turns": state.turns + 1, "now": now})
        concealed = conceal(message.text, view, reader)
        self.held_secret = e.SECRET in concealed.text
        reading = reader.read(concealed.text, view) if state.owner != HUMAN else None
        self.services.vault.keep(
            state.conversation, {k: v for k, v in concealed.secrets.items() if not self._is_code(k)}
        )
        self._record(e.MessageReceived(id=message.id, text=concealed.text, at=now, turns_seen=message.turns_seen))

        signed_in = state.verification is not None and state.verification.by == "host"
        if message.customer and state.customer_id in (None, message.customer) and not signed_in:
            self._record(*await self.services.verifier.sign_in(message.customer))
        elif message.customer not in (None, state.customer_id) and state.owner != HUMAN:
            self._escalate("the host application named a customer other than the one who was verified")
        elif state.owner not in (TRIAGE, HUMAN, *self.flows.specialists):
            self._escalate(f"the specialist {state.owner} no longer exists")
        return turn_moves(self.services.mode, state, reader, concealed.text, reading, concealed.secrets)

    def _is_code(self, field: str) -> bool:
        return field == CODE and self.flows.settings.identity is not None

    async def _recover(self) -> Moves:
        if started := self.state.running:
            specialist = self.flows.specialists.get(started.agent)
            action = specialist.actions.get(started.name) if specialist else None
            retry = action and action.idempotent and self.state.runs < self.flows.settings.limits.tries
            if retry and not self._lost_secrets(started):
                await self._act(started, in_doubt=True)
            else:
                error = "the process stopped while it was running"
                self._record(e.ActionFinished(name=started.name, inputs=started.inputs, status="unknown", error=error))
        message = self.state.heard[-1].text
        return turn_moves(self.services.mode, self.state, self.services.reader, message, None, {})

    async def _drive(self, moves: Moves) -> None:
        """Whatever the agent does, this ends with the customer answered or a person called."""
        refusal: m.Refused | None = None
        refusals = 0
        try:
            for _ in range(MAX_MOVES):
                move = moves.throw(refusal) if refusal else next(moves, None)
                if move is None:
                    return
                is_moot = self.state.owner == HUMAN and not isinstance(move, m.AskModel | m.Translate)
                refusal = None if is_moot else await self._try(move)
                refusals += refusal is not None and not isinstance(move, m.AskModel | m.Translate)
                if refusal and refusals > self.flows.settings.limits.tries:
                    raise refusal
            raise m.Refused(f"{MAX_MOVES} moves in one turn is the limit")
        except StopIteration:
            return
        except m.Refused as final:
            self._escalate(f"a move was refused: {final}")
        except TemplateFault as fault:
            log.warning("A mistake in the flows sent a customer to a person: %s", fault)
            self._escalate(f"a mistake in the flows: {fault}")
        except StoreError:
            raise
        except Exception as fault:
            log.exception("An internal fault sent a customer to a person.")
            self._escalate(f"an internal fault ({type(fault).__name__})")

    async def _try(self, move: m.Move) -> m.Refused | None:
        try:
            await self._play(move)
        except ownership.HandoffRefused as refusal:
            self._record(e.HandedOff(handoff=refusal.handoff))
            return refusal
        except m.Refused as refusal:
            self._record(e.MoveRefused(move=type(move).__name__, reason=str(refusal)))
            return refusal
        return None

    async def _play(self, move: m.Move) -> None:
        state, verifier = self.state, self.services.verifier
        if isinstance(move, m.Run | m.Confirm):
            for lookup in permission.stale_lookups(move.action, state, self.flows):
                await self._play(m.Run(lookup))
                if state.task and lookup not in state.task.results:
                    break
        for event in rules.decide(move, state, self.flows):
            if isinstance(event, e.ActionStarted):
                await self._act(event)
            else:
                self._record(event)
        if isinstance(move, m.SendCode):
            self._record(*await verifier.send_code(state))
        elif isinstance(move, m.CheckCode):
            self._record(*await verifier.check_code(move.code, state))
            rules.check_tries_left(state, self.flows)
        elif isinstance(move, m.AskModel):
            await self._ask_model(move)

    async def _ask_model(self, move: m.AskModel) -> None:
        model = self.services.model
        if reason := model.why_resting(move.request["model"]):
            raise m.ModelUnavailable(reason)
        called = await model.ask(self.state.owner, move.request, self.model_seconds)
        self.model_seconds -= called.call.seconds
        self._record(called)
        if called.call.error:
            raise m.ModelUnavailable(called.call.error)

    async def _act(self, started: e.ActionStarted, *, in_doubt: bool = False) -> None:
        """Record, act, record: after a crash, a start with no finish says that the outcome is unknown."""
        if lost := self._lost_secrets(started):
            raise permission.SecretLost(lost[0])
        self._record(started)
        if started.writes:
            await self._save()
        action = self.flows.specialists[started.agent].actions[started.name]
        secrets = self.services.vault.of(self.state.conversation)
        self._record(await perform(self.flows, action, started, self.state.customer_id, secrets, in_doubt=in_doubt))
        if started.writes:
            await self._save()

    def _lost_secrets(self, started: e.ActionStarted) -> list[str]:
        held = self.services.vault.of(self.state.conversation)
        return [name for name, value in started.inputs.items() if value == e.SECRET and name not in held]

    def _escalate(self, reason: str) -> None:
        if self.state.owner != HUMAN:
            self._record(*ownership.escalate(reason, self.state, self.flows))

    async def _end(self, message: Message | None) -> None:
        state = self.state
        if not state.replies and state.owner != HUMAN:
            self._record(e.Said(agent=state.owner, text=self.flows.phrase("anything_else")))
        last = state.task or next((task for task in reversed(state.ended) if task.turn == state.turns), None)
        ended = e.TurnEnded(
            owner=state.owner,
            intent=last.target.intent if last and state.owner in (last.target.agent, HUMAN) else None,
            asking=state.asked.question.asking if state.asked else None,
            facts={name: value for name, value in values_of(state.answered).items() if value != e.SECRET},
            already_asked=state.already_asked,
        )
        self._record(ended)
        await self._save(message)

    def _record(self, *events: e.Event) -> None:
        for event in events:
            apply(self.state, event)
            self.unsaved.append(event)

    async def _save(self, finished: Message | None = None) -> None:
        await self.services.store.append(self.state, self.unsaved, finished)
        self.unsaved = []
