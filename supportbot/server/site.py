"""What the routes of one server share."""

import asyncio
from typing import Annotated

from fastapi import Depends, Request

from supportbot import Bot
from supportbot.config.server import Server
from supportbot.server.limits import OpenStreams, Rate


class Site:
    def __init__(self, bot: Bot, settings: Server, api_key: str) -> None:
        """With an empty `api_key`, the backend's routes are closed."""
        self.bot, self.settings, self.api_key = bot, settings, api_key.strip()
        self.key_rate = Rate(settings.key_requests_per_second, seconds=1)
        self.address_rate = Rate(settings.address_requests_per_minute, seconds=60)
        self.conversation_rate = Rate(settings.conversation_messages_per_minute, seconds=60)
        # Counted apart, so that browsers can't crowd the backend out.
        self.key_streams = OpenStreams(settings.streams, each=settings.streams)
        self.browser_streams = OpenStreams(settings.streams, each=settings.streams_per_address)
        self.closing = asyncio.Event()


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site)]
