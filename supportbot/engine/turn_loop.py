"""One turn, from its message to its stored end, whatever goes wrong on the way."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from pydantic import JsonValue

from supportbot.agents.agenda import Agenda
from supportbot.agents.base import Moves
from supportbot.agents.modes import turn_moves
from supportbot.config.base import HUMAN
from supportbot.config.flows import Flows
from supportbot.config.specialist import CODE
from supportbot.config.templates import TemplateFault
from supportbot.conversation import events as e
from supportbot.conversation import moves as m
from supportbot.conversation import ownership, permission, rules, staff
from supportbot.conversation.codes import Code
from supportbot.conversation.options import options_after
from supportbot.conversation.state import State, fingerprint, restore, snapshot_of, values_of
from supportbot.engine.delegation import Delegator
from supportbot.engine.driver import Budget, MoveDriver
from supportbot.engine.long_text import off_the_loop
from supportbot.engine.outside import Outside
from supportbot.engine.vault import SecretVault
from supportbot.errors import Claimed, StoreError
from supportbot.language import language_of_tag
from supportbot.store import InboxMessage
from supportbot.understanding.concealment import ConcealedMessage, conceal
from supportbot.understanding.reading.acts import Acts, RequestAct, ValueAct, readings_of
from supportbot.understanding.reading.expectation import expectation_in
from supportbot.understanding.reading.reader import Reader

UNREADABLE = "[withheld]"
LAPSE_AFTER = timedelta(days=1)
"""After this much silence, a message is not assumed to go on from the last one."""

REREAD_DETAILS_AFTER = timedelta(minutes=2)
"""Within a task, a signed-in customer's details are read again after a pause this long."""

log = logging.getLogger(__name__)
Save = Callable[[State, Sequence[e.Event], InboxMessage | None, bool], Awaitable[None]]


@dataclass(frozen=True)
class EngineParts:
    """What a turn needs besides its state. A replay supplies its own `outside`, `save` and `clock`."""

    flows: Flows
    reader: Callable[[], Reader]
    """It is loaded on demand, so that a desk, which reads no message, loads no encoder."""
    outside: Outside
    vault: SecretVault
    save: Save
    clock: Callable[[], datetime]
    mode: e.Mode


class TurnLoop:
    """Runs under the conversation's lock. The state is a copy, committed when the turn ends and around each write."""

    def __init__(self, parts: EngineParts, state: State) -> None:
        self.parts, self.state = parts, state
        self.held_secret = state.in_turn  # After a crash, assume that the message held a secret.
        self._committed = snapshot_of(state)
        self._started, self._write_lock = time.perf_counter(), asyncio.Lock()
        budget = Budget(parts.flows.settings.claude, state)
        self._delegator = Delegator(parts.flows, parts.outside, budget, parts.mode, self._write_for_service)
        self._driver = MoveDriver(state, parts.flows, parts.outside, budget, self._act, self._delegator.consult)
        self._record = self._driver.record

    @property
    def flows(self) -> Flows:
        return self._driver.flows

    @property
    def _reader(self) -> Reader:
        return self.parts.reader().speaking(self.state.language)

    async def take(self, message: InboxMessage, masked_secrets: Sequence[str] = ()) -> None:
        """Runs a message's turn or, if a crash cut it short, the rest of it. It ends in a reply or with a person.

        `masked_secrets` names the secret fields that a recorded message answered, whose values are gone.
        """
        await self._run_and_end(message, self._answer(message, masked_secrets))

    async def give_up(self, message: InboxMessage, *, can_be_masked: bool = True) -> None:
        """Leaves a message to a person without reading it or calling anything."""
        reason = "the process stopped each time that it took this message"
        await self._run_and_end(message, self._abandon(message, reason, "crashed", can_be_masked))

    async def take_staff_act(self, act: e.StaffActed) -> None:
        """Runs the turn of a staff member's act that can start no write, and so did not go through the inbox."""
        await self._driver.drive(self._moves_after_staff_act(act))
        await self._end(None)

    def _moves_after_staff_act(self, act: e.StaffActed) -> Moves:
        state = self.state
        self._record(*staff.acted(act, replace(state, now=act.at), self.flows))
        if state.owner == HUMAN or not state.waiting:
            return
        if act.only_offers:
            yield from Agenda(state, self.flows).offer(state.waiting[0])
        else:
            yield from self._moves_without_a_message()

    def _moves_without_a_message(self) -> Moves:
        text = next((heard.text for heard in self.state.heard[-1:]), "")
        return turn_moves(self.parts.mode, self.state, self._reader, text, None, {})

    async def _run_and_end(self, message: InboxMessage, work: Awaitable[None]) -> None:
        state = self.state
        try:
            await work
            if self.flows.settings.on_escalation and state.escalation and not (state.announced or state.staff):
                self._record(e.Announced())
            await self._end(message)
        except Claimed as claim:
            self._record(*self._delegator.unlogged())
            self._record(*staff.interrupted(claim.staff, state, self.flows))
            await self._end(message)

    async def _answer(self, message: InboxMessage, masked_secrets: Sequence[str]) -> None:
        try:
            if not self.state.in_turn and message.act:
                return await self._driver.drive(self._moves_after_staff_act(message.act))
            moves = await self._recover() if self.state.in_turn else await self._receive(message, masked_secrets)
            if self.state.owner != HUMAN:
                await self._driver.drive(moves)
        except m.Refused as final:
            self._escalate(f"a move was refused: {final}", "refused")
        except TemplateFault as fault:
            log.warning("A mistake in the flows sent a customer to a person: %s", fault)
            self._escalate(f"a mistake in the flows: {fault}", "flows_mistake")
        except (StoreError, Claimed):
            raise
        except Exception as fault:
            log.exception("An internal fault sent a customer to a person.")
            restore(self.state, self._committed)  # An event may have been applied by half.
            self._driver.events.clear()
            await self._abandon(message, f"an internal fault ({type(fault).__name__})", "internal_fault", True)

    async def _abandon(self, message: InboxMessage, reason: str, code: Code, can_be_masked: bool) -> None:
        if not self.state.in_turn and message.act:
            self._record(*staff.acted(message.act, self.state, self.flows))
        elif not self.state.in_turn:
            concealed, now = ConcealedMessage(UNREADABLE, {}), self.parts.clock()
            with suppress(Exception):  # If it can't be masked, nothing says that it holds no secret.
                concealed = await self._concealed(message, now) if can_be_masked else concealed
            self._record_message(message, concealed, now)
        self._mark_outcome_unknown()
        self._escalate(reason, code)

    async def _act(self, started: e.ActionStarted, *, in_doubt: bool = False) -> e.ActionFinished:
        """Record, act, record: after a crash, a start with no finish says that the outcome is unknown."""
        secrets = self._secrets_for(started)
        self._record(started)
        if started.writes:
            await self._save(unless_claimed=not in_doubt)
        self._record(finished := await self.parts.outside.act(started, self.state, secrets, in_doubt))
        if started.writes:
            await self._save()
        return finished

    async def _write_for_service(self, started: e.ActionStarted) -> e.ActionFinished:
        """Makes the services' writes one at a time. Another try of the same consult gets the earlier outcome."""
        async with self._write_lock:
            state, same = self.state, fingerprint(started.agent, started.name, started.inputs)
            assert state.task
            key = fingerprint(state.conversation, state.started.isoformat(), state.events, same)
            return state.task.service_writes.get(same) or await self._act(started.model_copy(update={"key": key}))

    def _secrets_for(self, started: e.ActionStarted) -> Mapping[str, JsonValue]:
        secrets = self.parts.vault.values_for(self.state.conversation, started.inputs)
        for name, value in started.inputs.items():
            if name in self.flows.secrets and value is not None and name not in secrets:
                raise permission.SecretLost(name)
        return secrets

    async def _receive(self, message: InboxMessage, masked_secrets: Sequence[str]) -> Moves:
        """Records and reads the message, signs the customer in, and returns the moves that will answer it."""
        state, now = self.state, self.parts.clock()
        concealed = await self._concealed(message, now)
        concealed.secrets.update({name: e.SECRET for name in masked_secrets if name in self.flows.secrets})
        has_lapsed = state.turns > 0 and state.owner != HUMAN and now - state.now > LAPSE_AFTER
        may_have_changed = not state.task or now - state.now > REREAD_DETAILS_AFTER
        self._record_message(message, concealed, now)
        if has_lapsed:
            self._record(e.Lapsed())
        await self._choose_the_language(message.language, concealed.text)
        reader, expectation = self._reader, expectation_in(state, self.flows)
        acts = await off_the_loop(len(message.text), lambda: reader.read(concealed.text, expectation))
        self._record(e.MessageRead(readings=readings_of(acts, concealed.text)))

        await self._sign_in(message.customer, may_have_changed=may_have_changed or bool(acts.of(RequestAct)))
        if state.owner != HUMAN:
            return turn_moves(self.parts.mode, state, reader, concealed.text, acts, concealed.secrets)
        # The bot is silent for a person, but must not ask for what they were told once it has the conversation back.
        for value in [*acts.of(ValueAct), *(value for request in acts.of(RequestAct) for value in request.values)]:
            with suppress(m.Refused):
                if value.field not in self.flows.secrets and value.confidence == 1:
                    self._record(*rules.decide(m.Learn(value.field, value.value), state, self.flows))
        if state.is_in_the_queue and acts.says("about_the_wait", "leave_the_queue"):
            self._record(*staff.in_the_queue(acts.says("leave_the_queue"), state, self.flows))
        if state.owner != HUMAN and not (state.waiting or acts.of(RequestAct)):
            self._record(e.Said(agent=state.owner, text=self.flows.phrase("how_can_i_help")))
        requests = Acts(acts.of(RequestAct))
        return turn_moves(self.parts.mode, state, reader, concealed.text, requests or None, {})

    async def _choose_the_language(self, named: str | None, text: str) -> None:
        """The host's language counts only when it changes, so that the customer can switch to another."""
        state, named = self.state, language_of_tag(named or "")
        if named in self.flows.by_language and named != state.named_language:
            self._record(e.LanguageChosen(language=named, by_the_host=True))
        if len(self.flows.by_language) > 1:
            reader, expectation = self._reader, expectation_in(state, self.flows)
            code = await off_the_loop(len(text), lambda: reader.language_of(text, expectation, state.language))
            if code and code != state.language:
                self._record(e.LanguageChosen(language=code))

    async def _sign_in(self, customer: str | None, *, may_have_changed: bool) -> None:
        state, outside = self.state, self.parts.outside
        if customer not in (None, state.customer_id) and state.customer_id:
            reason = "the host application named a customer other than the one who was verified"
            self._escalate(reason, "customer_mismatch")
        elif state.verification and state.verification.by == "host":
            if may_have_changed and state.owner != HUMAN:
                self._record(*await outside.read_again(state))
        elif customer:
            self._record(*await outside.sign_in(customer))

    async def _concealed(self, message: InboxMessage, now: datetime) -> ConcealedMessage:
        today, finder = self.flows.settings.today(now), self._reader.finder
        return await off_the_loop(len(message.text), lambda: conceal(message.text, self.state, today, finder))

    def _record_message(self, message: InboxMessage, concealed: ConcealedMessage, now: datetime) -> None:
        received = e.MessageReceived(
            id=message.id,
            text=concealed.text,
            at=now,
            turns_seen=message.turns_seen,
            secrets=tuple(concealed.secrets),
            mode=self.parts.mode,
            channel=message.channel,
        )
        self._record(received)
        self.held_secret = e.SECRET in concealed.text or concealed.text == UNREADABLE
        for_actions = {k: v for k, v in concealed.secrets.items() if not (k == CODE and self.flows.settings.identity)}
        self.parts.vault.keep(self.state.conversation, self.state.secret_mask, for_actions)

    async def _recover(self) -> Moves:
        """Takes up a turn that a crash cut short. An action that was running is run again only if that is safe."""
        state = self.state
        if started := state.running:
            specialist = self.flows.specialists.get(started.agent)
            action = specialist.actions.get(started.name) if specialist else None
            if action and action.idempotent and state.runs < self.flows.settings.limits.tries:
                with suppress(permission.SecretLost):
                    await self._act(started, in_doubt=True)
        self._mark_outcome_unknown()
        return self._moves_without_a_message()

    def _mark_outcome_unknown(self) -> None:
        if started := self.state.running:
            error = "the process stopped while it was running"
            self._record(e.ActionFinished(name=started.name, inputs=started.inputs, status="unknown", error=error))

    def _escalate(self, reason: str, code: Code) -> None:
        if self.state.owner != HUMAN:
            self._record(*ownership.escalate(reason, code, self.state, self.flows))

    async def _end(self, message: InboxMessage | None) -> None:
        state = self.state
        if not state.turn.replies and state.owner != HUMAN:
            self._record(e.Said(agent=state.owner, text=self.flows.phrase("anything_else")))
        last = state.task or next((task for task in reversed(state.ended) if task.turn == state.turns), None)
        ended = e.TurnEnded(
            number=state.turns,
            owner=state.owner,
            intent=last.target.intent if last and state.owner in (last.target.agent, HUMAN) else None,
            asking=question.asking if (question := state.question("asked")) else None,
            options=options_after(state, self.flows),
            language=self.flows.locale.code,
            facts={name: value for name, value in values_of(state.answered).items() if name not in self.flows.secrets},
            already_asked=state.already_asked,
            seconds=round(time.perf_counter() - self._started, 4),
        )
        self._record(ended)
        await self._save(message, unless_claimed=message is not None and state.staff is None)

    async def _save(self, finished: InboxMessage | None = None, *, unless_claimed: bool = False) -> None:
        unsaved = self._driver.events
        try:
            if unsaved:
                await self.parts.save(self.state, [*unsaved], finished, unless_claimed)
        except Claimed:
            unsaved.pop()  # This event began a write or ended the turn. `Interrupted` undoes its effect on the state.
            self.state.events -= 1
            raise
        unsaved.clear()
        if self.state.in_turn:
            self._committed = snapshot_of(self.state)
