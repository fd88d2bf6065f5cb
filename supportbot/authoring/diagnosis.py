"""Tries each part that a bot depends on, the way that a turn would use it."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from supportbot.actions.backends import Backends
from supportbot.actions.base import CallFailed
from supportbot.agents.claude import prompt
from supportbot.channels.chatwoot.api import connection_problem
from supportbot.config.base import TRIAGE
from supportbot.config.flows import Flows
from supportbot.engine.claude_client import ClaudeClient, is_set_up
from supportbot.errors import StoreError
from supportbot.store import open_store
from supportbot.system.paths import PathLike
from supportbot.understanding.routing.encoder import encoder_for, encoder_name


@dataclass(frozen=True)
class Diagnosis:
    subject: str
    is_fine: bool
    detail: str


async def diagnose(flows: Flows, db: PathLike | None) -> AsyncIterator[Diagnosis]:
    yield Diagnosis("flows", True, f"{flows.folder}, with {', '.join(flows.specialists)}")
    for name, encoder in {encoder_name(it): encoder_for(it) for it in flows.by_language.values()}.items():
        yield Diagnosis(
            "encoder", bool(encoder) or name == "none", name if encoder else "none, so routing goes by words alone"
        )
    try:
        async with open_store(db, flows.settings.company) as store:
            yield Diagnosis("database", True, store.name)
    except StoreError as error:
        yield Diagnosis("database", False, str(error))

    if chatwoot := flows.settings.channels.chatwoot:
        problem = await connection_problem(chatwoot)
        yield Diagnosis("Chatwoot", not problem, problem or "it answers, and takes the token")
    async for finding in _mcp_tools(flows):
        yield finding
    if not is_set_up(flows.settings.claude):
        yield Diagnosis("Claude", True, "ANTHROPIC_API_KEY is not set, so the bot runs in the local mode")
        return
    async with aclosing(ClaudeClient(flows.settings.claude)) as model:
        for name, request in _requests(flows).items():
            call = (await model.ask(name, request, flows.settings.claude.turn_seconds)).call
            priced = "" if call.cost is not None else "; add it to claude.prices to see costs"
            detail = call.error or f"answered in {call.seconds:.1f} s{priced}"
            yield Diagnosis(f"{call.model} ({name})", call.error is None, detail)


def _requests(flows: Flows) -> dict[str, dict[str, Any]]:
    """A request with each agent's real prompt and tools, so that a refused model, schema or setting shows here."""
    requests = {agent: prompt.agent_request(agent, flows) for agent in (TRIAGE, *flows.specialists)}
    for agent, specialist in flows.specialists.items():
        own = (f"{agent}.{name}" for name, service in specialist.services.items() if not service.steps)
        requests |= {name: prompt.service_request(name, flows) for name in own}
    hello = {"messages": [{"role": "user", "content": json.dumps({"message": "Hello"})}]}
    translation = prompt.translation_request("French", ["Hello"], flows)
    return {name: request | hello for name, request in requests.items()} | {"translation": translation}


async def _mcp_tools(flows: Flows) -> AsyncIterator[Diagnosis]:
    """Asks each server for its list of tools, and calls none."""
    async with aclosing(Backends()) as backends:
        for name, call in flows.calls.items():
            try:
                if call.mcp:
                    await backends.check_tool(flows, call.mcp)
                    yield Diagnosis(name, True, f"the MCP server has the tool {call.mcp.tool}")
            except CallFailed as error:
                yield Diagnosis(name, False, str(error))
