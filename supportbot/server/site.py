"""What the routes of one server share."""

import asyncio
import time
from typing import Annotated

from fastapi import Depends, Request

from supportbot import Bot
from supportbot.config.server import Server
from supportbot.server.limits import OpenStreams, RateLimit
from supportbot.server.notes import NoteKeeper

PROBE_SECONDS = 0.25


class ServerContext:
    def __init__(self, bot: Bot, settings: Server, api_key: str) -> None:
        """With an empty `api_key`, the backend's routes are closed."""
        self.bot, self.settings, self.api_key = bot, settings, api_key.strip()
        self.key_rate = RateLimit(settings.key_requests_per_second, seconds=1)
        self.address_rate = RateLimit(settings.address_requests_per_minute, seconds=60)
        self.conversation_rate = RateLimit(settings.conversation_messages_per_minute, seconds=60)
        # Streams are counted apart, so that browsers can't crowd the backend out.
        self.key_streams = OpenStreams(settings.streams, each=settings.streams)
        self.browser_streams = OpenStreams(settings.streams, each=settings.streams_per_address)
        self.notes = NoteKeeper()
        self.closing = asyncio.Event()
        self._probe: asyncio.Task[None] | None = None
        self._probed_at = 0.0

    def probe(self) -> asyncio.Task[None]:
        """Checks that the database takes a write. Anyone may ask, so requests that come close together share one."""
        if not self._probe or (self._probe.done() and time.monotonic() > self._probed_at + PROBE_SECONDS):
            self._probe, self._probed_at = asyncio.create_task(self.bot.check_ready()), time.monotonic()
        return self._probe


async def _site(request: Request) -> ServerContext:
    site: ServerContext = request.app.state.site
    return site


ThisSite = Annotated[ServerContext, Depends(_site)]
