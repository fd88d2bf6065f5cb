"""Messages in, turns out: each is durable first, and is taken once, in order, under its conversation's lock."""

import asyncio
import uuid
from dataclasses import replace
from weakref import WeakValueDictionary

from supportbot.config.base import HUMAN, TRIAGE, unknown
from supportbot.conversation.moves import Refused
from supportbot.conversation.turn import Turn, turn_from
from supportbot.engine.identity import Verifier
from supportbot.engine.turn_loop import Services, TurnLoop
from supportbot.errors import MessageRefused, SupportbotError
from supportbot.store import Store
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS
from supportbot.understanding.redaction import redact

MAX_ID_CHARACTERS = 200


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
        check_message(text, conversation=conversation, id=message_id, customer=customer)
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
                await self._drain(conversation, until=message_id)
                return turn_from(conversation, await self._store.deliver(conversation, message_id))
        finally:
            self._awaited.pop((conversation, message_id), None)

    async def recover(self, conversation: str) -> None:
        """Finishes what a crash left, unless a live process is at work on it."""
        async with self._store.lock(conversation, wait=False) as held:
            if held:
                await self._drain(conversation)

    async def hand_back(self, conversation: str, agent: str) -> Turn:
        agents = [TRIAGE, *self._flows.specialists]
        if agent not in agents:
            raise SupportbotError(unknown("agent", agent, agents))
        async with self._store.lock(conversation):
            await self._drain(conversation)
            state = await self._store.state(conversation)
            if state.owner != HUMAN:
                raise SupportbotError(f"The conversation {conversation} is not with a person.")
            await TurnLoop(self._services, state).hand_back(new_id(), agent)
            return turn_from(conversation, await self._store.events(conversation, state.turns))

    async def _drain(self, conversation: str, until: str | None = None) -> None:
        state, pending = await self._store.pending(conversation, until)
        for message in pending:
            typed = self._awaited.get((conversation, message.id))
            loop = TurnLoop(self._services, state)
            await loop.take(replace(message, text=typed, is_awaited=True) if typed else message)
            if loop.held_secret:
                await self._store.scrub()

    async def _masked(self, text: str, conversation: str) -> str:
        flows = self._flows
        if redact(text, flows.words, fields=flows.fields) == text:
            return text
        asked = (await self._store.state(conversation)).asked
        return redact(text, flows.words, fields=flows.fields, asked=asked.question.subject if asked else None)

    async def _check_customer(self, conversation: str, customer: str) -> None:
        if (await self._store.state(conversation)).customer_id is not None:
            return  # the store refuses anyone else
        try:
            is_stranger = await self._verifier.find(customer_id=customer) is None
        except Refused:
            return
        if is_stranger:
            raise MessageRefused("unknown_customer", f"There is no customer with the id {customer}.")


def check_message(text: str, **ids: str | None) -> None:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        limit = f"the limit is {MAX_MESSAGE_CHARACTERS:,}"
        raise MessageRefused("too_long", f"The message has {len(text):,} characters; {limit}.")
    if not text.strip():
        raise MessageRefused("no_text", "The message has no text.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise MessageRefused("bad_text", "The message is not valid Unicode text; send it as UTF-8.")
    for name, value in ids.items():
        if value is not None and not (0 < len(value) <= MAX_ID_CHARACTERS and value.isprintable()):
            raise MessageRefused("bad_id", f"'{name}' must be 1 to {MAX_ID_CHARACTERS} printable characters.")
