"""An action that is a tool of an MCP server. A `command` is started once, and a `url` is connected to for each call."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, cast

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import CallToolResult, EmbeddedResource, RequestParamsMeta, TextContent, TextResourceContents, Tool

from supportbot.actions.base import CallFailed, NoEffect, TemplateFiller, TimeLimit, in_own_thread
from supportbot.actions.http import client_settings
from supportbot.config.base import unknown
from supportbot.config.calls import Mcp
from supportbot.errors import Declined


class _ServerProcess:
    """An MCP server's process, which runs until it has been retired and its last call has ended."""

    def __init__(self, parameters: StdioServerParameters) -> None:
        self._client: asyncio.Future[Client | BaseException] = asyncio.get_running_loop().create_future()
        self._calls, self.is_retired = 0, False
        self.running = asyncio.create_task(self._run(parameters))

    @asynccontextmanager
    async def client(self) -> AsyncIterator[Client]:
        self._calls += 1
        try:
            if isinstance(client := await asyncio.shield(self._client), BaseException):
                raise client
            yield client
        except BaseException as error:
            self.is_retired |= not isinstance(error, NoEffect)  # A hung or dead server must not get the next call.
            raise
        finally:
            self._calls -= 1
            self.stop_if_done()

    def stop_if_done(self) -> None:
        if self.is_retired and not self._calls and not self.running.cancelling():
            self.running.cancel()

    async def _run(self, parameters: StdioServerParameters) -> None:
        try:
            with Path(os.devnull).open("w") as nowhere:  # noqa: ASYNC230 - The server's log may hold customers' data.
                async with Client(stdio_client(parameters, errlog=nowhere), cache=None) as client:
                    self._client.set_result(client)
                    with suppress(asyncio.CancelledError):
                        await asyncio.Event().wait()
        except Exception as error:
            if not self._client.done():
                self._client.set_result(error)


class McpServers:
    """Calls MCP tools, and keeps the servers that it starts running between calls."""

    def __init__(self) -> None:
        self._programs: list[tuple[StdioServerParameters, _ServerProcess]] = []

    async def call(
        self, mcp: Mcp, folder: Path, arguments: Mapping[str, Any] | None, key: str, limit: TimeLimit
    ) -> object:
        """With no `arguments`, it only checks that the server has the tool."""
        fill = TemplateFiller(mcp, arguments or {}, key)
        if arguments is not None and mcp.arguments is not None:
            arguments = {name: fill.json(each) for name, each in mcp.arguments.items()}

        async def once() -> object:
            result = None
            try:
                async with AsyncExitStack() as stack:
                    client, tool = await self._connect(mcp, folder, fill, limit, stack)
                    if arguments is None:
                        return None
                    limit.before_sending()
                    meta = cast(RequestParamsMeta, {"idempotency_key": key})
                    result = await client.call_tool(mcp.tool, dict(arguments), meta=meta)
            except Exception as error:
                if result is None:  # Otherwise the call worked, and only disconnecting failed.
                    raise _failure(error, mcp, limit) from None
            assert result is not None
            return _outcome(result, tool)

        # A separate event loop has its own threads for DNS, so a lookup that hangs holds up no other call.
        return await (in_own_thread(lambda: asyncio.run(limit.wait_for(once()))) if mcp.url else once())

    def retire(self) -> None:
        for _, program in self._programs:
            program.is_retired = True
            program.stop_if_done()

    async def aclose(self) -> None:
        self.retire()
        await asyncio.gather(*(program.running for _, program in self._programs), return_exceptions=True)

    async def _connect(
        self, mcp: Mcp, folder: Path, fill: TemplateFiller, limit: TimeLimit, stack: AsyncExitStack
    ) -> tuple[Client, Tool]:
        if mcp.url:
            settings = client_settings(fill.headers(mcp.headers), limit.seconds)
            http = await stack.enter_async_context(httpx2.AsyncClient(**settings))
            client = await stack.enter_async_context(
                Client(streamable_http_client(fill.url(mcp.url), http_client=http))
            )
            return client, await _tool(client, mcp.tool)
        command, *options = map(fill.text, mcp.command)
        parameters = StdioServerParameters(command=command, args=options, env=fill.headers(mcp.env), cwd=folder)
        self._programs = [(each, program) for each, program in self._programs if not program.running.done()]
        for program in [program for each, program in self._programs if each == parameters and not program.is_retired]:
            try:  # Asking for the tools shows, before anything is sent, whether it has died.
                async with program.client() as client:
                    tool = await _tool(client, mcp.tool)
                    return await stack.enter_async_context(program.client()), tool
            except Exception:
                if not program.is_retired:
                    raise
        self._programs.append((parameters, program := _ServerProcess(parameters)))
        client = await stack.enter_async_context(program.client())
        return client, await _tool(client, mcp.tool)


async def _tool(client: Client, name: str) -> Tool:
    tools, cursor = dict[str, Tool](), None
    while name not in tools:
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if name not in tools and not (cursor := page.next_cursor):
            raise NoEffect(unknown("MCP tool", name, tools), is_lasting=True)
    return tools[name]


def _failure(error: BaseException, mcp: Mcp, limit: TimeLimit) -> Exception:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, NoEffect | Declined):
        return error
    if limit.was_sent():
        return CallFailed(type(error).__name__, str(error))
    advice = "; run its command in the flows folder to see why" if mcp.command else ""
    return NoEffect(f"the MCP server can't be reached ({type(error).__name__}){advice}")


def _outcome(result: CallToolResult, tool: Tool) -> object:
    parts = [block.resource if isinstance(block, EmbeddedResource) else block for block in result.content]
    text = "\n".join(part.text for part in parts if isinstance(part, TextContent | TextResourceContents))
    if result.is_error:
        raise CallFailed("the tool failed", text)
    try:
        value = result.structured_content if result.structured_content is not None else json.loads(text or "null")
    except ValueError:
        return {"text": text}
    if isinstance(value, dict) and [*value] == ["result"] == [*(tool.output_schema or {}).get("properties", ())]:
        # The SDK wraps any return type but one plain object. The wrapper's key stays, for flows that name it.
        inner = value["result"]
        value = None if inner is None else (inner if isinstance(inner, dict) else {"value": inner}) | value
    if isinstance(value, dict) and isinstance(value.get("declined"), str):
        raise Declined(value["declined"])
    return value
