"""The desk, where a staff member takes the conversations that need a person."""

import asyncio
import getpass
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from supportbot.config.base import HUMAN, TRIAGE, unknown
from supportbot.conversation.events import MessageReceived, StaffAct, StaffActed
from supportbot.conversation.state import State
from supportbot.conversation.turn import Turn, turn_from
from supportbot.engine.inbox import new_id
from supportbot.engine.intake import check_ids, check_text
from supportbot.engine.runner import TurnRunner
from supportbot.errors import MessageRefused, StoreError, SupportbotError, UnknownConversation
from supportbot.store import Escalation, Store
from supportbot.understanding.redaction import genuine_card_numbers

WAIT_FOR_A_BOT_SECONDS = 15
LOOK_AGAIN_SECONDS = 0.1


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "staff"


class Desk:
    """One staff member's view. Each act claims the conversation, and raises `Claimed` if a colleague has it."""

    def __init__(self, staff: str, runner: TurnRunner, store: Store, *, runs_turns: bool) -> None:
        """Use `Bot.desk`."""
        check_ids(staff=staff)
        self.staff, self._runner, self._store, self._runs_turns = staff, runner, store, runs_turns

    async def queue(self) -> list[Escalation]:
        """The conversations that are with a person, claimed or not, the oldest first."""
        return await self._store.directory.escalations()

    async def watch(self) -> AsyncIterator[list[Escalation]]:
        """The queue now, and again whenever it has changed, in this process or another."""
        shown = None
        async with self._store.changes() as changed:
            while True:
                changed.clear()
                if (queue := await self.queue()) != shown:
                    yield (shown := queue)
                await changed.wait()

    async def is_read(self, conversation: str) -> bool | None:
        """Whether the customer has seen staff's latest reply, or None if staff have not replied."""
        read, replied = await self._store.directory.reading(conversation)
        return read >= replied if replied else None

    async def claim(self, conversation: str, *, force: bool = False) -> Turn:
        """Takes a conversation, from the queue or from the bot, or with `force` from a colleague.

        A reply that the bot is still working on is dropped, and it starts no further write.
        """
        return await self._act(conversation, "claim", force=force)

    async def reply(self, conversation: str, text: str) -> Turn:
        """Sends the text as it is written, or refuses it if it holds a real card number."""
        return await self._act(conversation, "reply", text=text)

    async def hand_back(self, conversation: str, to: str = TRIAGE, *, turns_seen: int | None = None) -> Turn:
        """Returns a conversation to triage or a specialist, which takes up any request that was waiting.

        With `turns_seen`, this is refused if the customer has written in a later turn. So is `close`.
        """
        return await self._act(conversation, "hand_back", to=to, turns_seen=turns_seen)

    async def close(self, conversation: str, *, turns_seen: int | None = None) -> Turn:
        """Tells the customer that the matter is closed. If they write again, triage answers."""
        return await self._act(conversation, "close", turns_seen=turns_seen)

    async def _act(
        self,
        conversation: str,
        did: StaffAct,
        *,
        text: str | None = None,
        to: str | None = None,
        force: bool = False,
        turns_seen: int | None = None,
    ) -> Turn:
        store, staff, parts = self._store, self.staff, self._runner.parts
        agents = [TRIAGE, *parts.flows.specialists]
        if to is not None and to not in agents:
            raise SupportbotError(unknown("agent", to, agents))
        if text is not None:
            check_text(text)
            if genuine_card_numbers(text := text.strip(), parts.flows.words):
                raise MessageRefused("card_number", "That has a card number in it. Give its last four digits only.")
        check_ids(conversation=conversation)
        if not (await store.state(conversation)).turns and conversation not in await store.unfinished():
            raise UnknownConversation(conversation)
        claims_it = did in ("claim", "reply")
        if claims_it:  # This comes before the lock, so that a turn in flight is stopped.
            await store.claim(conversation, staff, force=force)
        async with self._after_the_waiting_messages(conversation) as state:
            if not claims_it and state.owner != HUMAN:
                raise SupportbotError(f"The conversation {conversation} is not with a person.")
            unseen = [] if turns_seen is None else await store.events(conversation, turns_seen)
            if any(isinstance(event, MessageReceived) for event in unseen):
                raise MessageRefused("unread", "The customer has written meanwhile. Read that first.")
            await store.claim(conversation, staff)
            is_news = did != "claim" or state.staff != staff
            number = state.turns + is_news
            if is_news:
                act = StaffActed(
                    id=new_id(),
                    at=parts.clock(),
                    staff=staff,
                    did=did,
                    text=text,
                    to=to,
                    only_offers=not self._runs_turns,
                )
                await self._runner.take_staff_act(state, act)
            return turn_from(conversation, await store.events(conversation, after=number - 1))

    @asynccontextmanager
    async def _after_the_waiting_messages(self, conversation: str) -> AsyncIterator[State]:
        """Holds the lock once no turn is unfinished. A desk-only bot runs no turns, so it waits for one that does."""
        for _ in range(round(WAIT_FOR_A_BOT_SECONDS / LOOK_AGAIN_SECONDS)):
            async with self._store.lock(conversation):
                if self._runs_turns:
                    await self._runner.drain(conversation)
                state, pending = await self._store.pending(conversation)
                if not (state.in_turn or (pending and not self._runs_turns)):
                    yield state
                    return
            await asyncio.sleep(LOOK_AGAIN_SECONDS)
        raise StoreError("A message of this conversation is unfinished, and no bot has taken it up. Start one.")
