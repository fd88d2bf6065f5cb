"""Keeps a screen up to date with the database. A feed is invisible until it fails, and then shows a line on why."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from textual.widgets import Static

from supportbot import Bot, StoreError, Turn
from supportbot.formats.text import one_line
from supportbot.tui.style import text

RETRY_SECONDS = 1.0


class Feed(Static):
    _reading: asyncio.Task[None] | None = None

    def start(self, read: Callable[[], Awaitable[None]]) -> None:
        """Runs `read` in place of any earlier one, and again after each failure. `read` must call `succeeded`."""
        self.on_unmount()
        self._reading = asyncio.create_task(self._read_with_retries(read))
        self._reading.add_done_callback(self._raise_in_the_app)

    def succeeded(self) -> None:
        self.remove_class("failing")

    def on_unmount(self) -> None:
        if self._reading:
            self._reading.cancel()

    async def _read_with_retries(self, read: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                return await read()
            except StoreError as error:
                self.add_class("failing").update(text(f"Not live, trying again. {one_line(str(error), 300)}"))
            await asyncio.sleep(RETRY_SECONDS)

    def _raise_in_the_app(self, ended: asyncio.Task[None]) -> None:
        """Raises the task's error in the app. Otherwise a bug would leave a screen that looks live and is not."""
        if not ended.cancelled():
            self.call_later(ended.result)


class TurnFeed(Feed):
    """Passes on each turn of one conversation once, and in order."""

    def __init__(self, bot: Bot, show: Callable[[Sequence[Turn]], None]) -> None:
        super().__init__()
        self._bot, self._show, self._conversation = bot, show, ""
        self.turns_shown = 0

    def follow(self, conversation: str) -> None:
        self._conversation, self.turns_shown = conversation, 0
        self.start(self._read)

    async def catch_up(self) -> None:
        """Fetches new turns now, for a caller who knows of one and need not wait to be notified."""
        with suppress(StoreError):  # `_read` runs into the same failure, and reports it.
            self._pass_on(await self._bot.history(self._conversation, self.turns_shown))

    async def _read(self) -> None:
        self._pass_on(await self._bot.history(self._conversation, self.turns_shown))
        self.succeeded()
        async for turn in self._bot.follow(self._conversation, self.turns_shown):
            self._pass_on([turn])

    def _pass_on(self, turns: Sequence[Turn]) -> None:
        new = [turn for turn in turns if turn.conversation == self._conversation and turn.number > self.turns_shown]
        if new and new[0].number == self.turns_shown + 1:
            self.turns_shown = new[-1].number
            self._show(new)
