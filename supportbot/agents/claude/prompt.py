"""The part of each request that stays the same from turn to turn: the model, its instructions and its tools."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from supportbot.agents.claude import schemas, tools
from supportbot.config.base import OTHER_REQUEST, TRIAGE
from supportbot.config.flows import Flows, Target
from supportbot.config.templates import render

_HAS_NO_EFFORT_SETTING = "claude-haiku-4-5"


def request(model: str, system: str, flows: Flows, **rest: Any) -> dict[str, Any]:
    """A request has no sampling settings, prefill, forced tool or thinking budget, as current models refuse them."""
    claude = flows.settings.claude
    effort = {"effort": claude.effort} if claude.effort and _HAS_NO_EFFORT_SETTING not in model else {}
    output_config = effort | rest.pop("output_config", {})
    return {
        "model": model,
        "max_tokens": claude.max_tokens,
        # The tools come before the system prompt, so this one mark caches all that never changes.
        "system": [{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
        **({"output_config": output_config} if output_config else {}),
        **rest,
    }


def agent_request(agent: str, flows: Flows) -> dict[str, Any]:
    """All of a request but its messages."""
    own = flows.specialists.get(agent) or flows.triage
    requests = [
        (str(target), flows.describe(target) + ("" if flows.has_steps(target) else " (no steps)"))
        for name in flows.specialists
        for target in (*flows.intents_of(name), Target(name, OTHER_REQUEST))
    ]
    values = {
        "agent": agent,
        "company": flows.settings.company,
        "description": own.description,
        "instructions": own.instructions,
        "has_actions": agent != TRIAGE and bool(flows.specialists[agent].actions),
        "consults": flows.consults_of(agent),
        "has_articles": bool(flows.passages),
        "requests": requests,
        "fields": [
            (name, schemas.describe(field) + ", a list" * field.many) for name, field in flows.open_to_models.items()
        ],
    }
    offered = schemas.definitions(tools.tools_of(agent, flows), agent, flows, is_owner=True)
    offered += [schemas.consult_definition(service, flows) for service in flows.consults_of(agent)]
    return request(flows.model_of(agent), render(_template("instructions.md"), values), flows, tools=offered)


def service_request(name: str, flows: Flows) -> dict[str, Any]:
    agent, service = Target.parse(name).agent, flows.service(name)
    values = service.model_dump(include={"description", "instructions", "consults"})
    system = render(_template("service.md"), values | {"agent": agent, "company": flows.settings.company})
    offered = schemas.definitions(tools.tools_of_service(name, flows), agent, flows, is_owner=False)
    offered += [
        *(schemas.consult_definition(each, flows) for each in service.consults),
        schemas.finish_definition(name, flows),
    ]
    return request(service.model or flows.model_of(agent), system, flows, tools=offered)


def translation_request(language: str, texts: list[str], flows: Flows) -> dict[str, Any]:
    job = json.dumps({"language": language, "texts": texts}, ensure_ascii=False)
    schema = {
        "type": "object",
        "properties": {"texts": {"type": "array", "items": {"type": "string"}}},
        "required": ["texts"],
        "additionalProperties": False,
    }
    return request(
        flows.settings.claude.triage_model,
        _template("translator.md"),
        flows,
        messages=[{"role": "user", "content": job}],
        output_config={"format": {"type": "json_schema", "schema": schema}},
    )


@cache
def _template(file: str) -> str:
    return Path(__file__).with_name(file).read_text(encoding="utf-8")
