"""Accepts messages. Each is checked, masked and made durable, in the order of arrival, before it gets its turn."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from supportbot.config.base import HUMAN
from supportbot.conversation.events import ATTACHMENT
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import State
from supportbot.engine.identity import Verifier
from supportbot.engine.long_text import off_the_loop
from supportbot.engine.turn_loop import EngineParts
from supportbot.errors import MessageRefused
from supportbot.store import InboxMessage, Store
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS
from supportbot.understanding.redaction import redact


def new_id() -> str:
    return uuid.uuid4().hex[:16]


@dataclass
class Arrival:
    """What this process knows of a message that the store does not."""

    typed: str
    """The text before masking. It is kept because a masked card may be what a secret field asked for."""
    masked: str
    is_untried: bool = False
    """Whether the try that the store counted on arrival has yet to be made."""


class Inbox:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._arrival_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._arrivals: dict[tuple[str, str], Arrival] = {}

    @asynccontextmanager
    async def accepted(
        self,
        conversation: str,
        message: InboxMessage,
        turns_seen: int | None,
        parts: EngineParts,
        verifier: Verifier,
    ) -> AsyncIterator[None]:
        """Stores a message whose sender waits for the reply. Its `Arrival` is kept until the block ends."""
        try:
            async with self._arrival_locks.setdefault(conversation, asyncio.Lock()):  # This keeps them in order.
                if message.customer:
                    await self._check_customer(conversation, message.customer, verifier)
                masked = await self._masked(message.text, conversation, parts)
                arrival = Arrival(message.text, masked.replace("\0", "\ufffd"))
                arrival = self._arrivals.setdefault((conversation, message.id), arrival)
                arrival.is_untried |= await self._store.enqueue(
                    conversation, replace(message, text=masked), turns_seen, parts.clock()
                )
            yield
        finally:
            self._arrivals.pop((conversation, message.id), None)

    async def accept_unawaited(
        self, conversation: str, message: InboxMessage, turns_seen: int | None, parts: EngineParts
    ) -> bool:
        """Stores a message that nobody waits for, and returns whether it is new."""
        async with self._arrival_locks.setdefault(conversation, asyncio.Lock()):
            masked = replace(message, text=await self._masked(message.text, conversation, parts))
            # No try has been made, and the first may fall to any process.
            return await self._store.enqueue(conversation, replace(masked, attempts=0), turns_seen, parts.clock())

    async def take_next(self, state: State, pending: list[InboxMessage]) -> InboxMessage | None:
        """Takes the next message off `pending`, joined with the rest of its burst. Returns None if it is obsolete."""
        first = pending.pop(0)
        if state.in_turn:
            return first
        if _is_obsolete(first, state):
            await self._store.withdraw(state.conversation, [first])
            return None
        burst = [first]
        while pending and None not in (first.place, pending[0].place) and pending[0].customer == first.customer:
            if sum(len(each.text) + 1 for each in [*burst, pending[0]]) > MAX_MESSAGE_CHARACTERS:
                break
            burst.append(pending.pop(0))
        if burst[1:]:
            texts = [each.text for each in sorted(burst, key=lambda each: each.place or 0) if each.text != ATTACHMENT]
            first = replace(first, text="\n".join(texts) or ATTACHMENT, turns_seen=min(it.turns_seen for it in burst))
            await self._store.withdraw(state.conversation, burst[1:], into=first)
        return first

    def arrival_of(self, conversation: str, message: InboxMessage) -> Arrival | None:
        return self._arrivals.get((conversation, message.id))

    async def wait_until_stored(self, conversation: str) -> None:
        """Waits until the messages that have arrived by now are stored."""
        if lock := self._arrival_locks.get(conversation):
            async with lock:
                pass

    async def _masked(self, text: str, conversation: str, parts: EngineParts) -> str:
        lists, fields = parts.flows.vocabularies, parts.flows.fields
        if await off_the_loop(len(text), lambda: redact(text, lists, fields=fields)) == text:
            return text
        question = (await self._store.state(conversation)).question("asked")
        asked = question.subject if question else None
        return await off_the_loop(len(text), lambda: redact(text, lists, fields=fields, asked=asked))

    async def _check_customer(self, conversation: str, customer: str, verifier: Verifier) -> None:
        if await self._store.customer_of(conversation) is not None:
            return  # The store refuses anyone else.
        try:
            is_stranger = await verifier.find(customer_id=customer) is None
        except Refused:
            return
        if is_stranger:
            raise MessageRefused("unknown_customer", f"There is no customer with the id {customer}.")


def _is_obsolete(message: InboxMessage, state: State) -> bool:
    """Whether a button press or a staff member's act no longer applies, after what has happened since."""
    if not (act := message.act):
        return message.answers_turn not in (None, state.turns)
    return (
        state.owner != HUMAN if act.did in ("close", "hand_back") else act.did == "claim" and act.staff == state.staff
    )
