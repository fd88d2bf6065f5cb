"""Makes one call to a company's system, whichever way it is reached, and returns JSON."""

import asyncio
import json
from collections.abc import Awaitable, Mapping
from decimal import Decimal
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from supportbot.actions.base import MAX_RESULT_BYTES, CallFailed, TimeLimit, in_own_thread
from supportbot.actions.python import call_python
from supportbot.config.calls import Call, Mcp
from supportbot.config.flows import Flows

if TYPE_CHECKING:
    from supportbot.actions.mcp import McpServers

_imported: dict[str, ModuleType] = {}


class Backends:
    """Makes the bot's calls. It outlasts a reload of the flows, so that calls under way are not cut off."""

    def __init__(self) -> None:
        self._mcp_servers: McpServers | None = None

    async def call(
        self, flows: Flows, how: Call, arguments: Mapping[str, Any], key: str = "", *, read_only: bool = False
    ) -> dict[str, JsonValue]:
        seconds = how.timeout or flows.settings.limits.action_seconds
        work: Awaitable[object]
        if how.http:
            http, limit = await imported("http"), TimeLimit(seconds)
            work = in_own_thread(partial(http.call_http, how.http, arguments, key, limit, read_only=read_only))
        elif how.mcp:
            servers, limit = await self._mcp(), TimeLimit(seconds)
            work = servers.call(how.mcp, flows.folder, arguments, key, limit)
        else:
            limit = TimeLimit(seconds)
            limit.before_sending()  # A function may have its effect as soon as it is called.
            work = call_python(flows.function(how.python or ""), arguments, key)
        returned = await limit.wait_for(work)
        encoded = json.dumps(returned, default=_jsonable, ensure_ascii=False, separators=(",", ":"))
        if len(encoded) > MAX_RESULT_BYTES:
            raise CallFailed(f"the result is over {MAX_RESULT_BYTES:,} bytes", is_lasting=True)
        result = json.loads(encoded.encode(errors="replace"), parse_constant=str)  # This replaces lone surrogates.
        return result if isinstance(result, dict) else {} if result is None else {"value": result}

    async def check_tool(self, flows: Flows, mcp: Mcp) -> None:
        """Raises `CallFailed` unless the server can be reached and has the tool."""
        servers, limit = await self._mcp(), TimeLimit(flows.settings.limits.action_seconds)
        await limit.wait_for(servers.call(mcp, flows.folder, None, "", limit))

    def restart(self) -> None:
        """The next call to an MCP `command` starts it afresh."""
        if self._mcp_servers:
            self._mcp_servers.retire()

    async def aclose(self) -> None:
        if self._mcp_servers:
            await self._mcp_servers.aclose()

    async def _mcp(self) -> "McpServers":
        mcp = await imported("mcp")
        self._mcp_servers = self._mcp_servers or mcp.McpServers()
        return self._mcp_servers


async def imported(way: str) -> ModuleType:
    """Imports `http` or `mcp` on first use. That is slow, so it is done in a thread and before the clock starts."""
    if way not in _imported:
        _imported[way] = await asyncio.to_thread(import_module, f"supportbot.actions.{way}")
    return _imported[way]


def _jsonable(value: object) -> Any:
    return float(value) if isinstance(value, Decimal) else to_jsonable_python(value, fallback=str)
