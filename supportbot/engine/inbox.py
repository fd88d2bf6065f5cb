"""Messages in, turns out: each message is durable first, and is taken once, in order, under its conversation's lock."""

import uuid
from dataclasses import replace

from supportbot.config.base import HUMAN, TRIAGE, unknown
from supportbot.conversation.moves import Refused
from supportbot.conversation.turn import Turn, turn_from
from supportbot.engine.turn_loop import Services, TurnLoop
from supportbot.errors import MessageRefused, SupportbotError
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS
from supportbot.understanding.redaction import redact

MAX_ID_CHARACTERS = 200


def new_id() -> str:
    return uuid.uuid4().hex[:16]


class Inbox:
    def __init__(self, services: Services) -> None:
        self._services, self._store = services, services.store
        # Until its turn, in case a masked card number is the answer that a secret field was waiting for.
        self._unmasked: dict[tuple[str, str], str] = {}

    async def send(self, text: str, conversation: str, message_id: str | None, customer: str | None) -> Turn:
        _check(text, conversation=conversation, id=message_id, customer=customer)
        key = conversation, message_id or new_id()
        if customer:
            await self._check_customer(conversation, customer)
        masked = await self._masked(text, conversation)
        self._unmasked.setdefault(key, text)
        try:
            await self._store.enqueue(conversation, key[1], masked, customer, self._services.clock())
            async with self._store.lock(conversation):
                await self._drain(conversation, until=key[1])
                return turn_from(conversation, await self._store.events_of(conversation, key[1]))
        finally:
            self._unmasked.pop(key, None)

    async def recover(self, conversation: str) -> None:
        """Finishes what a crash left, unless a live process is at work on it."""
        async with self._store.lock(conversation, wait=False) as held:
            if held:
                await self._drain(conversation)

    async def hand_back(self, conversation: str, agent: str) -> Turn:
        agents = [TRIAGE, *self._services.flows.specialists]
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
            original = self._unmasked.get((conversation, message.id), message.text)
            await TurnLoop(self._services, state).take(replace(message, text=original))

    async def _masked(self, text: str, conversation: str) -> str:
        flows = self._services.flows
        if redact(text, flows.words, fields=flows.fields) == text:
            return text
        asked = (await self._store.state(conversation)).asked
        return redact(text, flows.words, fields=flows.fields, asked=asked.question.subject if asked else None)

    async def _check_customer(self, conversation: str, customer: str) -> None:
        if (await self._store.state(conversation)).customer_id is not None:
            return  # the store refuses anyone else
        try:
            is_stranger = await self._services.verifier.find(customer_id=customer) is None
        except Refused:
            return
        if is_stranger:
            raise MessageRefused("unknown_customer", f"There is no customer with the id {customer}.")


def _check(text: str, **ids: str | None) -> None:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise MessageRefused(
            "too_long", f"The message has {len(text):,} characters; the limit is {MAX_MESSAGE_CHARACTERS:,}."
        )
    if not text.strip():
        raise MessageRefused("no_text", "The message has no text.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise MessageRefused("bad_text", "The message is not valid Unicode text; send it as UTF-8.")
    for name, value in ids.items():
        if value is not None and not (0 < len(value) <= MAX_ID_CHARACTERS and value.isprintable()):
            raise MessageRefused("bad_id", f"'{name}' must be 1 to {MAX_ID_CHARACTERS} printable characters.")
