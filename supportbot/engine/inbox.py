"""Messages in, turns out: each is durable first, and is taken once, in order, under its conversation's lock."""

import asyncio
import logging
import uuid
from collections.abc import Collection, Coroutine, Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from supportbot.config.base import HUMAN, TRIAGE, unknown
from supportbot.conversation.events import Event, MessageReceived, StaffAct, StaffActed
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import State
from supportbot.conversation.turn import Turn, turn_from
from supportbot.engine.identity import Verifier
from supportbot.engine.intake import check_ids, check_text
from supportbot.engine.turn_loop import Services, TurnLoop
from supportbot.errors import MessageRefused, StoreError, SupportbotError, UnknownConversation
from supportbot.store import Message, Store
from supportbot.understanding.redaction import redact

SWEEP_SECONDS = 5

log = logging.getLogger(__name__)


def new_id() -> str:
    return uuid.uuid4().hex[:16]


class Inbox:
    def __init__(self, services: Services, store: Store, verifier: Verifier) -> None:
        self._store = store
        self.use(services, verifier)
        self._doors: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # Each message whose sender is waiting here, from its text as stored to its text as typed: a masked card may be
        # what a secret field asked for.
        self._awaited: dict[tuple[str, str], dict[str, str]] = {}
        self._in_flight: set[asyncio.Task[Turn]] = set()
        self._is_closed = False

    def use(self, services: Services, verifier: Verifier) -> None:
        """For the turns that begin from now on."""
        self._services, self._verifier, self._flows = services, verifier, services.reader.flows

    async def send(
        self, text: str, conversation: str, message_id: str | None, customer: str | None, turns_seen: int | None
    ) -> Turn:
        check_text(text)
        check_ids(conversation=conversation, id=message_id, customer=customer)
        return await self._to_its_end(self._send(text, conversation, message_id or new_id(), customer, turns_seen))

    async def close(self, *, finish: bool) -> None:
        """Ends the turns in flight, or with `finish` waits for them."""
        self._is_closed = True
        for task in () if finish else self._in_flight:
            task.cancel()
        await asyncio.gather(*self._in_flight, return_exceptions=True)

    async def _to_its_end(self, turn: Coroutine[None, None, Turn]) -> Turn:
        """A caller who gives up must not cut a turn short, which would leave a write in doubt."""
        if self._is_closed:
            turn.close()
            raise StoreError("The bot has been closed.")
        self._in_flight.add(task := asyncio.create_task(turn))
        task.add_done_callback(self._in_flight.discard)
        return await asyncio.shield(task)

    async def _send(
        self, text: str, conversation: str, message_id: str, customer: str | None, turns_seen: int | None
    ) -> Turn:
        try:
            async with self._doors.setdefault(conversation, asyncio.Lock()):  # so that none overtakes another
                if customer:
                    await self._check_customer(conversation, customer)
                masked = await self._masked(text, conversation)
                self._awaited.setdefault((conversation, message_id), {masked.replace("\0", "\ufffd"): text})
                now = self._services.clock()
                await self._store.enqueue(conversation, message_id, masked, customer, turns_seen, now)
            async with self._store.lock(conversation):
                _, events = await self._drain(conversation, until=message_id)
                return turn_from(conversation, events or await self._store.deliver(conversation, message_id))
        finally:
            self._awaited.pop((conversation, message_id), None)

    async def sweep(self, left: Collection[str], closing: asyncio.Event) -> None:
        """Finishes what a crash has `left`, and from then on what other processes leave when they die."""
        unfinished = set(left)
        while True:
            failures = await asyncio.gather(*map(self._recover, left), return_exceptions=True)
            if failure := next(filter(None, failures), None):
                log.warning("An unfinished message stays in the inbox for now: %s", failure)
            with suppress(TimeoutError):
                await asyncio.wait_for(closing.wait(), SWEEP_SECONDS)
                return
            with suppress(StoreError):
                earlier, unfinished = unfinished, set(await self._store.unfinished())
                left = earlier & unfinished  # a new message gets one round for its own process to take it

    async def _recover(self, conversation: str) -> None:
        async with self._store.lock(conversation, wait=False) as held:
            if held:
                await self._drain(conversation)

    async def act(
        self,
        conversation: str,
        staff: str,
        did: StaffAct,
        *,
        text: str | None = None,
        to: str | None = None,
        force: bool = False,
        turns_seen: int | None = None,
    ) -> Turn:
        """A staff member's turn. It comes after the messages that are waiting, which the bot no longer answers."""
        agents = [TRIAGE, *self._flows.specialists]
        if to is not None and to not in agents:
            raise SupportbotError(unknown("agent", to, agents))
        if text is not None:
            check_text(text)
            text = redact(text.strip(), self._flows.words, fields=self._flows.fields)
        check_ids(conversation=conversation)
        if not (await self._store.state(conversation)).turns and conversation not in await self._store.unfinished():
            raise UnknownConversation(conversation)
        takes_it = did in ("claim", "reply")
        if takes_it:  # before the lock, so that a turn in flight is stopped
            await self._store.claim(conversation, staff, force=force)
        async with self._store.lock(conversation):
            state, _ = await self._drain(conversation)
            if not takes_it and state.owner != HUMAN:
                raise SupportbotError(f"The conversation {conversation} is not with a person.")
            if turns_seen is not None and await self._has_written(conversation, turns_seen):
                raise MessageRefused("unread", "The customer has written meanwhile. Read that first.")
            await self._store.claim(conversation, staff)
            if did != "claim" or state.staff != staff:
                act = StaffActed(id=new_id(), at=self._services.clock(), staff=staff, did=did, text=text, to=to)
                await TurnLoop(self._services, state).take_staff_act(act)
            return turn_from(conversation, await self._store.events(conversation, after=state.turns - 1))

    async def _drain(self, conversation: str, until: str | None = None) -> tuple[State, list[Event]]:
        """Also returns the events of the last turn if they need no delivering: it ran whole, for a waiting sender."""
        state, pending = await self._store.pending(conversation, until)
        saved: list[Event] = []
        is_delivered = False

        async def save(state: State, events: Sequence[Event], finished: Message | None, unless_claimed: bool) -> None:
            if finished and (door := self._doors.get(conversation)):
                async with door:  # what has arrived by now goes in first, or it would count as sent after this reply
                    pass
            await self._services.save(state, events, finished, unless_claimed)
            saved.extend(events)

        for message in pending:
            typed = self._awaited.get((conversation, message.id))
            is_delivered = bool(typed) and not state.in_turn
            saved.clear()
            loop = TurnLoop(replace(self._services, save=save), state)
            await loop.take(
                replace(message, text=typed.get(message.text, message.text), is_awaited=True) if typed else message
            )
            if loop.held_secret:
                await self._store.scrub()
        return state, saved if is_delivered else []

    async def _has_written(self, conversation: str, after: int) -> bool:
        return any(isinstance(event, MessageReceived) for event in await self._store.events(conversation, after))

    async def _masked(self, text: str, conversation: str) -> str:
        flows = self._flows
        if redact(text, flows.words, fields=flows.fields) == text:
            return text
        asked = (await self._store.state(conversation)).question("asked")
        return redact(text, flows.words, fields=flows.fields, asked=asked.subject if asked else None)

    async def _check_customer(self, conversation: str, customer: str) -> None:
        if await self._store.customer_of(conversation) is not None:
            return  # the store refuses anyone else
        try:
            is_stranger = await self._verifier.find(customer_id=customer) is None
        except Refused:
            return
        if is_stranger:
            raise MessageRefused("unknown_customer", f"There is no customer with the id {customer}.")
