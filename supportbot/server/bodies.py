"""Reads a request's JSON. FastAPI would do so before it checks the caller, and refuse a long body in plain text."""

import asyncio
from typing import Any

from fastapi import Request
from pydantic import ConfigDict
from starlette.requests import ClientDisconnect

from supportbot.formats.json_messages import MAX_JSON_BYTES, Json, Shape, parse
from supportbot.server.errors import Refusal

BODY_SECONDS = 10


class DocumentedBody(Json):
    model_config = ConfigDict(use_attribute_docstrings=True)


async def read_body(request: Request, shape: type[Shape]) -> Shape:
    return parse(shape, await read_bytes(request, MAX_JSON_BYTES))


async def read_bytes(request: Request, most: int) -> bytes:
    too_long, body = Refusal("too_long", f"The body is over {most:,} bytes."), bytearray()
    if int(request.headers.get("content-length", 0)) > most:
        raise too_long
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most:
                    raise too_long
    except (TimeoutError, ClientDisconnect):
        raise Refusal("too_slow") from None
    return bytes(body)


def request_schema(shape: type[Json]) -> dict[str, Any]:
    """Describes a request's body for OpenAPI, since FastAPI does not see the type that `read_body` parses."""
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": shape.model_json_schema()}}}}
