"""Driving the terminal UI."""

import asyncio
import re
from contextlib import asynccontextmanager

from textual.events import Key
from textual.widgets import Static

from supportbot.tui import ChatApp


class Window:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.pilot.pause()

    def burst(self, *keys):
        """With no pause between them, as keys arrive over a slow connection."""
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else None))

    async def send(self, *messages):
        for message in messages:
            self.app.prompt.value = message
            await self.pilot.press("enter")
            await self.app.workers.wait_for_complete()
        await self.pilot.pause()

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not condition():
                await self.pilot.pause()

    def text(self, selector="Transcript > Static"):
        return "\n".join(str(widget.content) for widget in self.app.screen.query(selector).results(Static))

    def code(self):
        return re.findall(r"Code: (\d{6})", self.text())[-1]


@asynccontextmanager
async def window(bot, size=(80, 24), **options):
    app = ChatApp(bot, **options)
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        yield Window(app, pilot)
