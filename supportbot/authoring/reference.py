"""The JSON Schemas and the config reference, both made from the models so that neither can go stale."""

import ast
import inspect
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import core_schema

from supportbot.config.base import ConfigModel
from supportbot.config.settings import Settings, Triage
from supportbot.config.specialist import Specialist
from supportbot.replay.yaml_tests import YamlTest

Schema = dict[str, Any]
FILES: dict[str, type[ConfigModel]] = {"specialist": Specialist, "bot": Settings, "triage": Triage, "test": YamlTest}
_TITLES = {"specialist": "A specialist's file", "bot": "bot.yaml", "triage": "triage.yaml"}
_TYPES = {"string": "text", "boolean": "true or false", "integer": "whole number", "number": "number"}


class _DocstringSchema(GenerateJsonSchema):
    """Describes each key by its docstring. pydantic's own setting for that would read them all at every launch."""

    def model_schema(self, schema: core_schema.ModelSchema) -> Schema:
        made = super().model_schema(schema)
        for model in (each for each in reversed(schema["cls"].__mro__) if issubclass(each, ConfigModel)):
            [definition] = ast.parse(inspect.getsource(model)).body
            for line, below in pairwise(ast.iter_child_nodes(definition)):
                match line, below:
                    case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                        key = model.model_fields[name].alias or name
                        made["properties"][key]["description"] = inspect.cleandoc(text)
        return made


def schema_of(kind: str) -> Schema:
    return {
        "$schema": _DocstringSchema.schema_dialect,
        **FILES[kind].model_json_schema(schema_generator=_DocstringSchema),
    }


def reference() -> str:
    lines = [
        "# Config reference",
        "",
        "Made by `supportbot schema --markdown`. [Flows](flows.md) says how the parts work together.",
    ]
    written: set[str] = set()
    for kind, title in _TITLES.items():
        schema = schema_of(kind)
        lines += ["", f"## {title}", "", *_table(schema)]
        for name in _referred_to(schema, schema.get("$defs", {}), written):
            lines += ["", f"### {_heading(name)}", "", *_table(schema["$defs"][name])]
    return "\n".join(lines) + "\n"


def _referred_to(schema: Schema, definitions: Schema, seen: set[str]) -> Iterator[str]:
    for name in re.findall(r"#/\$defs/(\w+)", json.dumps(schema.get("properties", {}))):
        if name not in seen and "properties" in definitions[name]:
            seen.add(name)
            yield name
            yield from _referred_to(definitions[name], definitions, seen)


def _table(schema: Schema) -> list[str]:
    rows = ["| Key | Type | Default | Meaning |", "|---|---|---|---|"]
    for key, field in schema["properties"].items():
        default = "required" if key in schema.get("required", ()) else _default(field.get("default"))
        meaning = " ".join(field.get("description", "").split())
        rows.append(f"| `{key}` | {_type(field)} | {default} | {meaning} |")
    return rows


def _default(value: object) -> str:
    if value in (None, "") or isinstance(value, dict | list):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _type(field: Schema) -> str:
    if "$ref" in field:
        heading = _heading(field["$ref"].rpartition("/")[2])
        return "any JSON" if heading == "Json value" else f"[{heading.lower()}](#{heading.lower().replace(' ', '-')})"
    if "oneOf" in field:
        return "steps"
    if "anyOf" in field:
        return " or ".join(dict.fromkeys(_type(each) for each in field["anyOf"] if each.get("type") != "null"))
    if choices := field.get("enum") or ([field["const"]] if "const" in field else []):
        return ", ".join(f"`{str(choice).replace('False', 'false')}`" for choice in choices)
    if field.get("type") == "array":
        return f"list of {_type(field['items'])}"
    if field.get("type") == "object":
        return f"mapping to {_type(field['additionalProperties'])}"
    return _TYPES.get(field.get("type", ""), "any JSON")


def _heading(model: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", " ", model).capitalize()
