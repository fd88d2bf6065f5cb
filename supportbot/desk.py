"""The desk, where a staff member takes the conversations that need a person."""

import getpass
from collections.abc import AsyncIterator

from supportbot.config.base import TRIAGE
from supportbot.conversation.turn import Turn
from supportbot.engine.inbox import Inbox
from supportbot.engine.intake import check_ids
from supportbot.store import Escalation, Store


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "staff"


class Desk:
    """One staff member's view. Each act claims the conversation, and raises `Claimed` if a colleague has it."""

    def __init__(self, staff: str, inbox: Inbox, store: Store) -> None:
        """Use `Bot.desk`."""
        check_ids(staff=staff)
        self.staff, self._inbox, self._store = staff, inbox, store

    async def queue(self) -> list[Escalation]:
        """The conversations that are with a person, claimed or not, the oldest first."""
        return await self._store.escalations()

    async def watch(self) -> AsyncIterator[list[Escalation]]:
        """The queue now, and again whenever it has changed, in this process or another."""
        shown = None
        async with self._store.changes() as changed:
            while True:
                changed.clear()
                if (queue := await self.queue()) != shown:
                    yield (shown := queue)
                await changed.wait()

    async def claim(self, conversation: str, *, force: bool = False) -> Turn:
        """Takes a conversation, from the queue or from the bot, or with `force` from a colleague.

        A reply that the bot is still working on is dropped, and it starts no further write.
        """
        return await self._inbox.act(conversation, self.staff, "claim", force=force)

    async def reply(self, conversation: str, text: str) -> Turn:
        return await self._inbox.act(conversation, self.staff, "reply", text=text)

    async def hand_back(self, conversation: str, to: str = TRIAGE, *, turns_seen: int | None = None) -> Turn:
        """Returns a conversation to triage or a specialist, with all that is known.

        With `turns_seen`, this is refused if the customer has written in a later turn. So is `close`.
        """
        return await self._inbox.act(conversation, self.staff, "hand_back", to=to, turns_seen=turns_seen)

    async def close(self, conversation: str, *, turns_seen: int | None = None) -> Turn:
        """Tells the customer that the matter is closed. If they write again, triage answers."""
        return await self._inbox.act(conversation, self.staff, "close", turns_seen=turns_seen)
