"""An action that is a tool of an MCP server. Each call has a connection of its own, so none can poison the next."""

import json
import os
from collections.abc import Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, cast

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, RequestParamsMeta, TextContent

from supportbot.actions.base import CallFailed, Filler, NoEffect
from supportbot.actions.http import client_for
from supportbot.config.base import unknown
from supportbot.config.calls import Mcp
from supportbot.errors import Declined


async def call_mcp(mcp: Mcp, folder: Path, arguments: Mapping[str, Any], key: str) -> object:
    fill = Filler(mcp, arguments, key)
    given = (
        dict(arguments) if mcp.arguments is None else {name: fill.json(each) for name, each in mcp.arguments.items()}
    )
    was_sent, result, tools = False, None, None
    try:
        async with AsyncExitStack() as stack:
            client = await _connect(mcp, folder, fill, stack)
            was_sent = True
            result = await client.call_tool(mcp.tool, given, meta=cast(RequestParamsMeta, {"idempotency_key": key}))
            if result.is_error and not (listing := await client.list_tools()).next_cursor:
                tools = [tool.name for tool in listing.tools]
    except Exception as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if not was_sent:
            advice = "; run its command in the flows folder to see why" if mcp.command else ""
            raise NoEffect(f"the MCP server can't be reached ({type(error).__name__}){advice}") from None
        if result is None:  # otherwise only the parting went wrong
            raise CallFailed(f"{type(error).__name__}: {error}") from None
    assert result is not None
    if tools is not None and mcp.tool not in tools:
        raise NoEffect(unknown("MCP tool", mcp.tool, tools))
    return _outcome(result)


async def check_tool(mcp: Mcp, folder: Path) -> None:
    """Raises `NoEffect` unless the server can be reached and has the tool."""
    names, cursor = list[str](), None
    try:
        async with AsyncExitStack() as stack:
            client = await _connect(mcp, folder, Filler(mcp, {}, ""), stack)
            while True:
                page = await client.list_tools(cursor=cursor)
                names += [tool.name for tool in page.tools]
                if not (cursor := page.next_cursor):
                    break
    except Exception as error:
        raise NoEffect(f"the MCP server can't be reached ({type(error).__name__})") from None
    if mcp.tool not in names:
        raise NoEffect(unknown("MCP tool", mcp.tool, names))


async def _connect(mcp: Mcp, folder: Path, fill: Filler, stack: AsyncExitStack) -> Client:
    if mcp.url:
        http = await stack.enter_async_context(client_for(fill.headers(mcp.headers)))
        return await stack.enter_async_context(Client(streamable_http_client(fill.url(mcp.url), http_client=http)))
    program, *options = map(fill.text, mcp.command)
    server = StdioServerParameters(command=program, args=options, env=fill.headers(mcp.env), cwd=folder)
    nowhere = stack.enter_context(Path(os.devnull).open("w"))  # noqa: ASYNC230, SIM115 - its log may hold anything
    return await stack.enter_async_context(Client(stdio_client(server, errlog=nowhere)))


def _outcome(result: CallToolResult) -> object:
    text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
    if result.is_error:
        raise CallFailed(text)
    try:
        value = result.structured_content if result.structured_content is not None else json.loads(text)
    except ValueError:
        return {"text": text}
    if isinstance(value, dict) and isinstance(value.get("declined"), str):
        raise Declined(value["declined"])
    return value
