"""The tools as the Messages API wants them defined."""

from collections.abc import Mapping
from typing import Any

from supportbot.agents.claude.tools import FINISH, RunTool, Tool, action_of, api_name, consult_name
from supportbot.config.fields import Field
from supportbot.config.flows import Flows
from supportbot.config.specialist import Action
from supportbot.config.values import OPEN_QUESTIONS
from supportbot.fields.postal import PARTS


def consult_definition(name: str, flows: Flows) -> dict[str, Any]:
    """Neither a consult nor `finish` is a strict tool, since the API caps the optional values across all of those."""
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
    schema["properties"] = {api_name(key): value for key, value in schema["properties"].items()}
    schema["required"] = [*map(api_name, schema.get("required", ()))]
    schema["properties"][OPEN_QUESTIONS] = {"type": "array", "items": {"type": "string"}}
    return {"name": FINISH, "description": "Returns your result, and ends your work.", "input_schema": schema}


def definitions(of: Mapping[str, type[Tool]], agent: str, flows: Flows, *, is_owner: bool) -> list[dict[str, Any]]:
    """A service's lookups take no arguments, since it is to see nothing beyond its own inputs."""
    tools = []
    for name, tool in of.items():
        schema = _untitled(tool.model_json_schema())
        definition = {"name": name, "description": schema.pop("description", ""), "input_schema": schema}
        if tool is RunTool:
            action = action_of(name, agent, flows)
            fields = flows.arguments_of(agent, action) if is_owner else {}
            definition["description"] = _describe(flows.specialists[agent].actions[action])
            schema["properties"] = {api_name(key): _argument(field) for key, field in fields.items()}
            schema["additionalProperties"] = False
        # Only 20 tools may be strict, with few optional parameters between them, so no action is.
        tools.append(definition | ({"strict": True} if tool.model_fields else {}))
    return tools


def describe(field: Field) -> str:
    return ", ".join(filter(None, [field.label, field.kind.description, field.pattern and f"matching {field.pattern}"]))


def _argument(field: Field) -> dict[str, Any]:
    one: dict[str, Any] = {"type": "string", "enum": [*field.choices]} if field.choices else {"type": "string"}
    if field.kind.is_a_record:
        one = {"type": "object", "properties": {part: {"type": "string"} for part in PARTS}}
    return ({"type": "array", "items": one} if field.many else one) | {"description": describe(field)}


def _describe(action: Action) -> str:
    parts = [
        action.description,
        "Looks something up." if action.read_only else "Changes something, once the customer has confirmed.",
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
