"""The route at which a channel delivers its events. Each channel checks its own signature."""

import logging
from typing import Annotated

from fastapi import APIRouter, Path, Request
from pydantic import Field

from supportbot import StoreError
from supportbot.formats.json_messages import Json
from supportbot.server.bodies import read_bytes
from supportbot.server.errors import Refusal
from supportbot.server.site import ThisSite

MAX_EVENT_BYTES = 5_000_000  # A mail comes several times over: as text, as HTML, whole and trimmed.

log = logging.getLogger(__name__)
router = APIRouter(tags=["Channels"])


class Receipt(Json):
    stored: bool = Field(True, description="Any reply follows through the channel's own API.")


@router.post("/channels/{channel}")
async def receive_event(
    site: ThisSite, channel: Annotated[str, Path(description="`chatwoot`.")], request: Request
) -> Receipt:
    """Takes a signed webhook of a channel that `bot.yaml` sets up."""
    try:
        await site.bot.receive(channel, request.headers, await read_bytes(request, MAX_EVENT_BYTES))
    except StoreError as error:
        log.error("%s", error)
        raise Refusal("internal") from None  # Chatwoot tries again after a 500, and not after a 503.
    return Receipt()
