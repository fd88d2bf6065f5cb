"""A staff member's acts, with the questions that come before them."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from weakref import WeakValueDictionary

from textual.app import App
from textual.content import Content

from supportbot import Bot, Claimed, Desk, SupportbotError, Turn
from supportbot.config.base import TRIAGE
from supportbot.formats.text import one_line
from supportbot.tui.screens import ChoiceScreen
from supportbot.tui.style import Palette, muted, text


class StaffCommands:
    """Each command returns whether it was done. It may wait for a dialog, so it must run in a worker."""

    def __init__(self, app: App[object], bot: Bot, desk: Desk, palette: Palette) -> None:
        self._app, self._bot, self._desk, self._palette = app, bot, desk, palette
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._last_failed: str | None = None

    async def claim(self, conversation: str) -> bool:
        return await self._attempt(conversation, self._desk.claim, "Not claimed", may_take_over=True)

    async def reply(self, conversation: str, reply: str) -> bool:
        return await self._attempt(conversation, partial(self._desk.reply, text=reply), "Not sent", may_take_over=True)

    async def close(self, conversation: str, turns_seen: int) -> bool:
        question = "The customer is told that the matter is closed. If they write again, triage answers."
        choices = {"yes": text("Close it"), "no": text("Keep it open")}
        chosen = await self._app.push_screen_wait(ChoiceScreen("Close this conversation?", question, choices))
        close = partial(self._desk.close, turns_seen=turns_seen)
        return chosen == "yes" and await self._attempt(conversation, close, "Not closed")

    async def hand_back(self, conversation: str, turns_seen: int) -> bool:
        agents = {TRIAGE: "Works out what they want next.", **self._bot.specialists}
        choices = {
            name: Content.assemble(self._palette.name(name), muted(f"  {one_line(about)}"))
            for name, about in agents.items()
        }
        question = "The bot goes on with all that is known."
        to = await self._app.push_screen_wait(ChoiceScreen("Hand back to whom?", question, choices))
        hand_back = partial(self._desk.hand_back, to=to or TRIAGE, turns_seen=turns_seen)
        return bool(to) and await self._attempt(conversation, hand_back, "Not handed back")

    async def _attempt(
        self, conversation: str, act: Callable[[str], Awaitable[Turn]], failure: str, *, may_take_over: bool = False
    ) -> bool:
        async with self._locks.setdefault(conversation, asyncio.Lock()):
            try:
                if may_take_over and await self._stays_with_the_bot(conversation):
                    return False
                try:
                    await act(conversation)
                except Claimed as claim:
                    if not await self._confirm_take_over(claim.staff, f"{claim} They may be writing a reply."):
                        return False
                    await self._desk.claim(conversation, force=True)
                    await act(conversation)
            except SupportbotError as error:
                self._app.notify(one_line(str(error), 300), title=failure, severity="error", markup=False)
                self._last_failed = conversation
                return False
        if self._last_failed == conversation:  # A success elsewhere must not hide that this one failed.
            self._last_failed = None
            self._app.clear_notifications()
        return True

    async def _stays_with_the_bot(self, conversation: str) -> bool:
        # The database is asked, as the screen may be a moment behind a colleague's hand-back.
        if any(escalation.conversation == conversation for escalation in await self._desk.queue()):
            return False
        return not await self._confirm_take_over("the bot", "It falls silent, and drops any reply that it is writing.")

    async def _confirm_take_over(self, holder: str, consequence: str) -> bool:
        # "No" comes first, because this dialog can open while the staff member is still typing.
        choices = {"no": text(f"Leave it with {holder}"), "yes": text("Take it over")}
        return await self._app.push_screen_wait(ChoiceScreen(f"Take it from {holder}?", consequence, choices)) == "yes"
