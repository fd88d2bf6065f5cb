"""Tries each part that a bot depends on, the way that a turn would use it."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass

from supportbot.agents.claude.prompt import agent_request
from supportbot.config.base import TRIAGE
from supportbot.config.flows import Flows
from supportbot.engine.model import Model, api_key
from supportbot.errors import StoreError
from supportbot.paths import PathLike
from supportbot.store import open_store
from supportbot.understanding.routing.encoder import encoder_for


@dataclass(frozen=True)
class Finding:
    subject: str
    is_fine: bool
    detail: str


async def diagnose(flows: Flows, db: PathLike | None) -> AsyncIterator[Finding]:
    yield Finding("flows", True, f"{flows.folder}, with {', '.join(flows.specialists)}")
    encoder = encoder_for(flows)
    is_fine = encoder is not None or flows.settings.encoder == "none"
    yield Finding("encoder", is_fine, encoder.name if encoder else "none, so routing goes by words alone")
    try:
        async with open_store(db, flows.settings.company) as store:
            yield Finding("database", True, store.name)
    except StoreError as error:
        yield Finding("database", False, str(error))

    if not api_key():
        yield Finding("Claude", True, "ANTHROPIC_API_KEY is not set, so the bot runs in the local mode")
        return
    users: dict[str, list[str]] = {}
    for agent in (TRIAGE, *flows.specialists):
        users.setdefault(flows.model_of(agent), []).append(agent)
    messages = [{"role": "user", "content": json.dumps({"message": "Hello"})}]
    async with aclosing(Model(flows.settings.claude)) as model:
        for name, agents in users.items():
            # An agent's real prompt and tools, so that a schema or setting that the model refuses shows here.
            request = agent_request(agents[0], flows) | {"messages": messages}
            call = (await model.ask(agents[0], request, flows.settings.claude.turn_seconds)).call
            priced = "" if call.cost is not None else "; add it to claude.prices to see costs"
            detail = call.error or f"answered in {call.seconds:.1f} s{priced}"
            yield Finding(f"{name} ({', '.join(agents)})", call.error is None, detail)
