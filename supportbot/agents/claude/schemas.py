"""The tools as the Messages API wants them defined."""

from collections.abc import Mapping
from typing import Any

from supportbot.agents.claude.tools import ACTION_PREFIX, FINISH, Run, Tool, consult_name
from supportbot.config.flows import Flows
from supportbot.config.specialist import Action
from supportbot.config.values import OPEN_QUESTIONS


def consult_definition(name: str, flows: Flows) -> dict[str, Any]:
    """Neither this nor `finish` is strict: that would cap the optional values that all of a bot's services may have."""
    service = flows.service(name)
    inputs = _untitled(service.inputs_model.model_json_schema())
    inputs["description"] = "One that is left out is the known value of that name."
    inputs["required"] = [
        key for key in inputs.get("required", ()) if key not in flows.fields and not service.inputs[key].takes_any_json
    ]
    reason = {"type": "string", "description": "Why this is the next thing to ask, in a few words for the log."}
    schema = {"type": "object", "properties": {"reason": reason, "inputs": inputs}, "required": ["reason", "inputs"]}
    schema |= {"$defs": inputs.pop("$defs")} if "$defs" in inputs else {}
    about = f"Asks a colleague: {service.description} Returns {', '.join(service.result)}."
    return {"name": consult_name(name), "description": about, "input_schema": schema}


def finish_definition(name: str, flows: Flows) -> dict[str, Any]:
    schema = _untitled(flows.service(name).result_model.model_json_schema())
    schema["properties"][OPEN_QUESTIONS] = {"type": "array", "items": {"type": "string"}}
    return {"name": FINISH, "description": "Returns your result, and ends your work.", "input_schema": schema}


def definitions(of: Mapping[str, type[Tool]], agent: str, flows: Flows) -> list[dict[str, Any]]:
    tools = []
    for name, tool in of.items():
        schema = _untitled(tool.model_json_schema())
        definition = {"name": name, "description": schema.pop("description", ""), "input_schema": schema}
        if tool is Run:
            definition["description"] = _describe(flows.specialists[agent].actions[name.removeprefix(ACTION_PREFIX)])
        # Only 20 tools may be strict, and one without parameters gains nothing by it.
        tools.append(definition | ({"strict": True} if tool.model_fields else {}))
    return tools


def _describe(action: Action) -> str:
    parts = [
        action.description,
        "Looks something up." if action.read_only else "Changes something, once the customer has confirmed.",
        f"Uses the facts {', '.join(action.inputs)}." if action.inputs else "",
        {"identity": "Needs a verified customer.", "code": "Needs a customer verified by code.", None: ""}[
            action.requires
        ],
        action.limit or "",
    ]
    return " ".join(filter(None, parts))


def _untitled(schema: Any) -> Any:
    if isinstance(schema, dict):
        return {key: _untitled(value) for key, value in schema.items() if key != "title" or isinstance(value, dict)}
    return schema
