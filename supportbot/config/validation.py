"""Validates one file against its model, and words each of pydantic's findings for whoever wrote the file."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from supportbot.config.base import ConfigModel, unknown
from supportbot.config.source import YamlFile
from supportbot.config.steps import STEP_MODELS, Place

M = TypeVar("M", bound=ConfigModel)

_SHAPES = {
    "tuple_type": "a list, with each item on a line that starts with '- '",
    "dict_type": "keys and values, indented under it",
    "model_type": "keys and values, indented under it",
    "string_type": "text; put it in quotes if it holds ': ' or starts with { or [",
    "bool_parsing": "true or false",
    "int_parsing": "a whole number",
    "float_parsing": "a number, without a unit",
}


def validate(model: type[M], source: YamlFile, names: Mapping[str, Collection[str]]) -> M | None:
    """The file as a `model`, or None after reporting each mistake to `source`."""
    try:
        return model.model_validate(source.data, context=names)
    except ValidationError as failure:
        for error in failure.errors():
            place = tuple(part for part in error["loc"] if part != "[key]" and not _is_step_tag(part))
            source.report(place, _explain(error, place, model))
        return None


def _explain(error: ErrorDetails, place: Place, root: type[ConfigModel]) -> str:
    key = next((part for part in reversed(place) if isinstance(part, str)), "the file")
    subject = f"an item of '{key}'" if place and isinstance(place[-1], int) else f"'{key}'"
    match error["type"]:
        case "value_error":
            return str(error["ctx"]["error"])
        case "extra_forbidden" if error["input"] is None and not key.isidentifier():
            return f"'{key}' reads as a key, because of the comma before it; put the whole text in quotes"
        case "string_type" if key in STEP_MODELS and isinstance(error["input"], list):
            return f"'{key}' takes one value, not a list; write a step for each"
        case "extra_forbidden":
            return unknown("key", key, _keys_at(root, error["loc"][:-1]))
        case "missing":
            return f"'{key}' is missing; add it"
        case "literal_error":
            return f"{subject} can't be '{error['input']}'; use {error['ctx']['expected']}"
        case shape if shape in _SHAPES:
            return f"{subject} should be {_SHAPES[shape]}"
    return f"{subject} is not valid: {error['msg'].lower()}"


def _is_step_tag(part: str | int) -> bool:
    return isinstance(part, str) and part.startswith("<") and part[1:-1] in STEP_MODELS


def _keys_at(model: type[ConfigModel], location: Place) -> list[str]:
    """The keys that are valid at a place, read from the models so that advice can't go stale."""
    skip_name = False
    for part in location:
        if _is_step_tag(part):
            model = STEP_MODELS[str(part)[1:-1]]
        elif skip_name:
            skip_name = False
        elif field := model.model_fields.get(str(part)):
            skip_name = get_origin(field.annotation) is dict
            model = _model_in(field.annotation) or model
    return [field.alias or name for name, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[ConfigModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, ConfigModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
