"""Builds a request afresh from what the owner may see, so that its size does not depend on the chat's length."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from supportbot.agents.claude import schemas, tools
from supportbot.config.base import OTHER_REQUEST, TRIAGE
from supportbot.config.fields import Field
from supportbot.config.flows import Flows, Target
from supportbot.config.templates import render
from supportbot.conversation.context import context_for
from supportbot.conversation.references import capped
from supportbot.conversation.state import State, values_of
from supportbot.understanding.finder import ValueFinder

WITHHELD = "[withheld]"
MOST_ITEMS_IN_VIEW = 50
_NO_EFFORT_SETTING = ("claude-haiku-4-5",)


def request(model: str, system: str, flows: Flows, **rest: Any) -> dict[str, Any]:
    """It has no sampling settings, prefill, forced tool or thinking budget: current models refuse each of them."""
    claude = flows.settings.claude
    effort = {"effort": claude.effort} if claude.effort and not model.startswith(_NO_EFFORT_SETTING) else {}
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
        "fields": [(name, _describe(field)) for name, field in flows.open_to_models.items()],
    }
    offered = schemas.definitions(tools.tools_of(agent, flows), agent, flows)
    offered += [schemas.consult_definition(service, flows) for service in flows.consults_of(agent)]
    return request(flows.model_of(agent), render(_template("instructions.md"), values), flows, tools=offered)


def service_request(name: str, flows: Flows) -> dict[str, Any]:
    agent, service = Target.parse(name).agent, flows.service(name)
    values = service.model_dump(include={"description", "instructions", "consults"})
    system = render(_template("service.md"), values | {"agent": agent, "company": flows.settings.company})
    offered = schemas.definitions(tools.tools_of_service(name, flows), agent, flows)
    offered += [
        *(schemas.consult_definition(each, flows) for each in service.consults),
        schemas.finish_definition(name, flows),
    ]
    return request(service.model or flows.model_of(agent), system, flows, tools=offered)


def view(message: str, state: State, flows: Flows, finder: ValueFinder) -> str:
    """The turn as the owner may see it. It is JSON, so no text in it can pass for part of the prompt."""
    owner, task, today = state.owner, state.task, flows.settings.today(state.now)
    visible = flows.visible_to(owner)
    hidden = [str(value) for name, value in values_of(state.answered).items() if name not in visible]

    def withheld(text: str) -> str:
        for fact in reversed(finder.extract(text, today=today, known=values_of(state.at_hand)).found):
            text = text if fact.field in visible else text[: fact.start] + WITHHELD + text[fact.end :]
        for value in hidden:
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", WITHHELD, text, flags=re.IGNORECASE)
        return text

    history = [
        {
            # An answer to another desk's question is that desk's, whatever form it took.
            "customer": WITHHELD if heard.asking in flows.fields.keys() - visible else withheld(heard.text),
            "you": withheld(heard.replies[owner]),
        }
        for heard in state.heard[:-1]
        if owner in heard.replies
    ]
    question = state.question("open")
    # A task whose turn has only now come was asked for earlier, and this turn's message was for another.
    is_earlier = task is not None and task.requested_turn < state.turns
    was_waiting = is_earlier and task is not None and task.activated_turn == state.turns
    requested_with = task.requested_with[: None if is_earlier else -1] if task else []
    context = context_for(task.target if task else Target(owner), state, flows)
    turn = {
        "today": flows.settings.today(state.now).isoformat(),
        "language": state.language or "English",
        **context.model_dump(mode="json", exclude={"intent", "customer_id", "advice"}),
        "verified": state.verified,
        "task": task and {"request": str(task.target), "led_by": "steps" if flows.has_steps(task.target) else "you"},
        "results": capped(task.findings()) if task else {},
        "requested_with": [withheld(text) for text in requested_with],
        "history": history,
        "open_question": question and {"asking": question.asking, "text": question.text},
        **({"lists": lists} if (lists := _lists(state, flows)) else {}),
        "already_said_in_this_turn": state.heard[-1].replies.get(owner),
        "message": None if was_waiting else message,
    }
    return json.dumps(turn, ensure_ascii=False)


def _lists(state: State, flows: Flows) -> dict[str, list[dict[str, str]]]:
    """By field, the items that the customer is picking from or has picked from."""
    task, lists = state.task, {}
    for listing in (each for each in task.listings if each is task.listing(each.field)) if task else ():
        if field := flows.open_to_models.get(listing.field):
            entries = [listing.entries[row] for row in listing.on_offer[:MOST_ITEMS_IN_VIEW]]
            lists[listing.field] = [{"value": field.kind.show(it.value), "label": it.name} for it in entries]
    return lists


def _describe(field: Field) -> str:
    traits = [field.label, field.kind.description, field.pattern and f"matching {field.pattern}"]
    return ", ".join(filter(None, [*traits, "a list, with | between its values" if field.many else None]))


@cache
def _template(file: str) -> str:
    return Path(__file__).with_name(file).read_text(encoding="utf-8")
