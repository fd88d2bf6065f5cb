"""Gives each message its turn: once, in order, under its conversation's lock, and in at most three tries."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import replace

from supportbot.conversation.events import Event, StaffActed
from supportbot.conversation.state import State
from supportbot.conversation.turn import Turn, turn_from
from supportbot.engine.background import BackgroundTasks
from supportbot.engine.identity import Verifier
from supportbot.engine.inbox import Inbox
from supportbot.engine.observer import Observer
from supportbot.engine.outbox import Outbox
from supportbot.engine.turn_loop import EngineParts, TurnLoop
from supportbot.errors import StoreError
from supportbot.store import InboxMessage, Overtaken, Store

ATTEMPTS = 3
SWEEP_SECONDS = 5
LAST_TRY_WAIT_SECONDS = 2

log = logging.getLogger(__name__)


class TurnRunner:
    def __init__(
        self, parts: EngineParts, verifier: Verifier, store: Store, outbox: Outbox, observer: Observer
    ) -> None:
        self.parts, self.verifier = parts, verifier
        """A reload replaces both, which affects only the turns that begin afterwards."""
        self._store, self._inbox, self._outbox, self._observer = store, Inbox(store), outbox, observer
        self._in_flight, self._last_try_lock, self._is_closed = BackgroundTasks(), asyncio.Lock(), False

    async def send(self, conversation: str, message: InboxMessage, turns_seen: int | None) -> Turn:
        async def answered() -> Turn:
            async with self._inbox.accepted(conversation, message, turns_seen, self.parts, self.verifier):
                try:
                    turn = await self._turn_for(conversation, message.id)
                except Overtaken:  # This process stalled, and another has taken over.
                    turn = await self._turn_for(conversation, message.id)
            await self._outbox.wait_for_delivery(conversation)
            return turn

        if self._is_closed:
            raise StoreError("The bot has been closed.")
        # A caller who gives up must not cut a turn short, which would leave a write in doubt.
        return await asyncio.shield(self._in_flight.start(answered()))

    async def post(
        self, conversation: str, message: InboxMessage, turns_seen: int | None, burst_seconds: float
    ) -> None:
        """Returns once the message is stored. Its turn follows when no other has come for `burst_seconds`."""

        async def after_the_burst() -> None:
            await asyncio.sleep(burst_seconds)
            with suppress(StoreError):  # The sweep will pick the message up.
                if [each.id for each in (await self._store.pending(conversation))[1][-1:]] == [message.id]:
                    async with self._store.lock(conversation):
                        await self.drain(conversation, until=message.id)

        if self._is_closed:
            raise StoreError("The bot has been closed.")
        if await self._inbox.accept_unawaited(conversation, message, turns_seen, self.parts):
            if message.act and message.act.did in ("claim", "reply"):  # This stops a turn in flight.
                await self._store.claim(conversation, message.act.staff, force=True)
            self._in_flight.start(after_the_burst())

    async def close(self, *, finish: bool) -> None:
        """Ends the turns in flight, or with `finish` waits for them."""
        self._is_closed = True
        await (self._in_flight.finish() if finish else self._in_flight.cancel())

    def recover(self, conversations: set[str]) -> None:
        for conversation in () if self._is_closed else conversations:
            self._in_flight.start(self._recover(conversation), key=conversation)

    async def sweep(self, unfinished: set[str]) -> None:
        """Finishes the messages of processes that died. Each is left for one round, in case its process is alive."""
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            with suppress(StoreError):
                earlier, unfinished = unfinished, set(await self._store.unfinished())
                self.recover(earlier & unfinished)

    async def drain(self, conversation: str, until: str | None = None) -> tuple[State, list[Event]]:
        """Runs the turns of the pending messages, up to the id `until`. The caller holds the conversation's lock.

        Returns the state and, if the last turn ran whole for a waiting sender, its events, which saves reading them.
        """
        state, pending = await self._store.pending(conversation, until)
        delivered: list[Event] = []
        while pending:
            if not (message := await self._inbox.take_next(state, pending)):
                continue
            arrival, is_whole = self._inbox.arrival_of(conversation, message), not state.in_turn
            is_already_counted = bool(arrival and arrival.is_untried and message.attempts == 1)
            if arrival:
                arrival.is_untried = False
                text = arrival.typed if arrival.masked == message.text else message.text
                message = replace(message, text=text, is_awaited=True)
            is_last_try = not is_already_counted and message.attempts == ATTEMPTS - 1
            async with self._one_last_try_at_a_time() if is_last_try else nullcontext():
                attempt = 1 if is_already_counted else await self._store.count_attempt(conversation, message.id)
                events = await self._run(state, message, attempt)
            delivered = events if arrival and is_whole else []
        return state, delivered

    async def take_staff_act(self, state: State, act: StaffActed) -> None:
        """The caller holds the lock. A hand-back that may lead to a write goes via the inbox, to outlast a crash."""
        if act.did == "hand_back" and state.waiting and not act.only_offers:
            await self._inbox.accept_unawaited(
                state.conversation, InboxMessage(act.id, "", None, 0, act=act), None, self.parts
            )
            await asyncio.shield(self._in_flight.start(self.drain(state.conversation, until=act.id)))
        else:
            with self._observer.turn(state) as events:
                await self._loop_for(state, events).take_staff_act(act)

    def _loop_for(self, state: State, saved: list[Event]) -> TurnLoop:
        """Makes a loop that commits each batch of events with its outbox letters, and adds the events to `saved`."""

        async def save(
            state: State, events: Sequence[Event], finished: InboxMessage | None, unless_claimed: bool
        ) -> None:
            if finished:  # What has arrived by now goes in first, or it would count as sent after this reply.
                await self._inbox.wait_until_stored(state.conversation)
            letters = [] if state.in_turn else self._outbox.letters_for(state, [*saved, *events])
            await self._store.append(state, events, finished, unless_claimed, letters)
            saved.extend(events)
            for letter in letters:
                self._outbox.send(state.conversation, letter.destination)

        return TurnLoop(replace(self.parts, save=save), state)

    async def _turn_for(self, conversation: str, message_id: str) -> Turn:
        async with self._store.lock(conversation):
            _, events = await self.drain(conversation, until=message_id)
            return turn_from(conversation, events or await self._store.deliver(conversation, message_id))

    async def _run(self, state: State, message: InboxMessage, attempt: int) -> list[Event]:
        with self._observer.turn(state) as events:
            loop = self._loop_for(state, events)
            if attempt <= ATTEMPTS:
                await loop.take(message)
            else:
                notice = "Message %s of conversation %s was cut short %d times, so a person gets it."
                log.error(notice, message.id, state.conversation, ATTEMPTS)
                await loop.give_up(message, can_be_masked=attempt == ATTEMPTS + 1)
        if loop.held_secret:
            await self._store.scrub()
        return events

    @asynccontextmanager
    async def _one_last_try_at_a_time(self) -> AsyncIterator[None]:
        """Last tries go one by one, so that a message that kills its process takes no other's last try with it."""
        is_held = False
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_TRY_WAIT_SECONDS):
                is_held = await self._last_try_lock.acquire()
        try:
            yield
        finally:
            if is_held:
                self._last_try_lock.release()

    async def _recover(self, conversation: str) -> None:
        try:
            async with self._store.lock(conversation, wait=False) as held:
                if held:
                    await self.drain(conversation)
        except Exception as failure:
            log.warning("An unfinished message stays in the inbox for now: %s", failure)
