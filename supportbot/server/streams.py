"""A conversation's turns as server-sent events, which a client resumes by a turn's number."""

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, Header, Query
from pydantic import BaseModel

from supportbot import StoreError, Turn
from supportbot.formats.json_messages import TurnNumber
from supportbot.server.site import ServerContext

log = logging.getLogger(__name__)

After = Annotated[TurnNumber, Query(description="Only the turns with a higher number.")]


async def _resume_after(
    after: After = 0, last_event_id: Annotated[TurnNumber, Header(description="As `after`. The higher counts.")] = 0
) -> int:
    return max(after, last_event_id)


ResumeAfter = Annotated[int, Depends(_resume_after)]


async def follow(
    site: ServerContext, conversation: str, after: int, seconds: float | None = None
) -> AsyncIterator[Turn]:
    """Ends after `seconds`, when the server stops or when the database fails. The client then resumes."""
    turns = site.bot.follow(conversation, after)
    closing = asyncio.create_task(site.closing.wait())
    deadline = None if seconds is None else asyncio.get_running_loop().call_later(seconds, closing.cancel)
    next_turn = asyncio.ensure_future(anext(turns))
    try:
        while True:
            await asyncio.wait((next_turn, closing), return_when=asyncio.FIRST_COMPLETED)
            if closing.done():
                return
            turn, next_turn = next_turn.result(), asyncio.ensure_future(anext(turns))
            yield turn
    except StoreError as error:
        log.error("%s", error)
    finally:
        for waiting in (next_turn, closing, deadline):
            if waiting:
                waiting.cancel()


def stream_schema(shape: type[BaseModel]) -> dict[int | str, dict[str, Any]]:
    """Describes a stream of `shape` events for OpenAPI."""
    data = {"contentMediaType": "application/json", "contentSchema": {"$ref": f"#/components/schemas/{shape.__name__}"}}
    return {200: {"content": {"text/event-stream": {"itemSchema": {"properties": {"data": data}}}}}}
