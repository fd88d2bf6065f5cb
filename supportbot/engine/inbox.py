"""Messages in, turns out: each is durable first, and is taken once, in order, under its conversation's lock."""

import asyncio
import uuid
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from supportbot.config.base import HUMAN, TRIAGE, unknown
from supportbot.conversation.events import Event, StaffAct, StaffActed
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import State
from supportbot.conversation.turn import Turn, turn_from
from supportbot.engine.identity import Verifier
from supportbot.engine.turn_loop import Services, TurnLoop
from supportbot.errors import MessageRefused, StoreError, SupportbotError
from supportbot.store import Message, Store
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS
from supportbot.understanding.redaction import redact

MAX_ID_CHARACTERS = 200
SWEEP_SECONDS = 5


def new_id() -> str:
    return uuid.uuid4().hex[:16]


class Inbox:
    def __init__(self, services: Services, store: Store, verifier: Verifier) -> None:
        self._store = store
        self.use(services, verifier)
        self._doors: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # The messages whose senders are waiting here, as typed: a masked card may be what a secret field asked for.
        self._awaited: dict[tuple[str, str], str] = {}

    def use(self, services: Services, verifier: Verifier) -> None:
        """For the turns that begin from now on."""
        self._services, self._verifier, self._flows = services, verifier, services.reader.flows

    async def send(
        self, text: str, conversation: str, message_id: str | None, customer: str | None, turns_seen: int | None
    ) -> Turn:
        check_text(text)
        check_ids(conversation=conversation, id=message_id, customer=customer)
        message_id = message_id or new_id()
        self._awaited.setdefault((conversation, message_id), text)
        try:
            async with self._doors.setdefault(conversation, asyncio.Lock()):  # so that none overtakes another
                if customer:
                    await self._check_customer(conversation, customer)
                masked = await self._masked(text, conversation)
                await self._store.enqueue(
                    conversation, message_id, masked, customer, turns_seen, self._services.clock()
                )
            async with self._store.lock(conversation):
                _, events = await self._drain(conversation, until=message_id)
                return turn_from(conversation, events or await self._store.deliver(conversation, message_id))
        finally:
            self._awaited.pop((conversation, message_id), None)

    async def sweep(self, left: Collection[str], closing: asyncio.Event) -> None:
        """Finishes what a crash has `left`, and from then on what other processes leave when they die."""
        unfinished = set(left)
        while True:
            await asyncio.gather(*map(self._recover, left), return_exceptions=True)  # a failure stays in the inbox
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
            raise SupportbotError(f"This bot has no stored conversation '{conversation}'.")
        takes_it = did in ("claim", "reply")
        if takes_it:  # before the lock, so that a turn in flight is stopped
            await self._store.claim(conversation, staff, force=force)
        async with self._store.lock(conversation):
            state, _ = await self._drain(conversation)
            if not takes_it and state.owner != HUMAN:
                raise SupportbotError(f"The conversation {conversation} is not with a person.")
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
            await self._services.save(state, events, finished, unless_claimed)
            saved.extend(events)

        for message in pending:
            typed = self._awaited.get((conversation, message.id))
            is_delivered = bool(typed) and not state.in_turn
            saved.clear()
            loop = TurnLoop(replace(self._services, save=save), state)
            await loop.take(replace(message, text=typed, is_awaited=True) if typed else message)
            if loop.held_secret:
                await self._store.scrub()
        return state, saved if is_delivered else []

    async def _masked(self, text: str, conversation: str) -> str:
        flows = self._flows
        if redact(text, flows.words, fields=flows.fields) == text:
            return text
        asked = (await self._store.state(conversation)).asked
        return redact(text, flows.words, fields=flows.fields, asked=asked.question.subject if asked else None)

    async def _check_customer(self, conversation: str, customer: str) -> None:
        if await self._store.customer_of(conversation) is not None:
            return  # the store refuses anyone else
        try:
            is_stranger = await self._verifier.find(customer_id=customer) is None
        except Refused:
            return
        if is_stranger:
            raise MessageRefused("unknown_customer", f"There is no customer with the id {customer}.")


def check_text(text: str) -> None:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        limit = f"the limit is {MAX_MESSAGE_CHARACTERS:,}"
        raise MessageRefused("too_long", f"The message has {len(text):,} characters; {limit}.")
    if not text.strip():
        raise MessageRefused("no_text", "The message has no text.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise MessageRefused("bad_text", "The message is not valid Unicode text; send it as UTF-8.")


def check_ids(**ids: str | None) -> None:
    for name, value in ids.items():
        if value is not None and not (0 < len(value) <= MAX_ID_CHARACTERS and value.isprintable()):
            raise MessageRefused("bad_id", f"'{name}' must be 1 to {MAX_ID_CHARACTERS} printable characters.")
