"""The typed inputs and results of a service. One declaration gives both the check and the schema that Claude sees."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

import pydantic
from pydantic import BaseModel, BeforeValidator, ConfigDict, JsonValue, create_model, model_validator

from supportbot.config.base import ConfigModel, Name
from supportbot.fields import KINDS, FieldType

OPEN_QUESTIONS = "open_questions"
ValueType = Literal[FieldType, "any"]


class Value(ConfigModel):
    type: ValueType = "text"
    """Any field type, or `any` for JSON of any shape. `amount: money` is short for `amount: {type: money}`."""
    choices: tuple[str, ...] = ()
    """The values that a `choice` may have. `size: [small, large]` is short for a choice between those two."""
    description: str = ""
    """Tells Claude what the value means."""
    optional: bool = False
    """Whether the value may be missing."""

    @model_validator(mode="after")
    def _choices_go_with_the_type(self) -> Self:
        if (not self.takes_any_json and "choices" in KINDS[self.type].own_keys) != bool(self.choices):
            raise ValueError("a choice, and nothing else, has choices; write them as a list, such as [small, large]")
        return self

    @property
    def takes_any_json(self) -> bool:
        return self.type not in KINDS

    @property
    def annotation(self) -> Any:
        if self.takes_any_json:
            return Annotated[JsonValue, pydantic.WithJsonSchema({})]
        return Literal[self.choices] if self.choices else KINDS[self.type].annotation


def _expand_shorthand(data: Any) -> Any:
    if isinstance(data, str) and data not in get_args(ValueType):
        raise ValueError(f"there is no type '{data}'; use one of: {', '.join(get_args(ValueType))}")
    data = {"type": data} if isinstance(data, str) else {"choices": data} if isinstance(data, list) else data
    return {"type": "choice", **data} if isinstance(data, dict) and "choices" in data else data


_Named = dict[Name, Annotated[Value, BeforeValidator(_expand_shorthand, Value | ValueType | list[str])]]
Values = Annotated[
    _Named,
    BeforeValidator(
        lambda names: {str(name): {} for name in names} if isinstance(names, list) else names, _Named | list[str]
    ),
]


def model_of(values: Values) -> type[BaseModel]:
    def field(name: str, value: Value) -> tuple[Any, Any]:
        default = None if value.optional else ...
        return value.annotation, pydantic.Field(default, alias=name, description=value.description or None)

    # Numbered, since a value may be named like one of pydantic's own attributes, such as `json`.
    fields: dict[str, Any] = {f"v{number}": field(*pair) for number, pair in enumerate(values.items())}
    return create_model("Values", __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)


def checked(model: type[BaseModel], given: Mapping[str, Any]) -> dict[str, JsonValue]:
    """Every declared value, with None for one that is missing. Raises ValueError, saying what is wrong."""
    try:
        valid = model.model_validate({name: value for name, value in given.items() if value not in (None, "")})
    except pydantic.ValidationError as error:
        raise ValueError(problems_in(error)) from None
    return valid.model_dump(mode="json", by_alias=True, warnings=False)


def problems_in(error: pydantic.ValidationError) -> str:
    """Describes the first problem with each value, and never quotes the value itself."""
    problems = {str(each["loc"][0]) if each["loc"] else "input": each["msg"] for each in reversed(error.errors())}
    return "; ".join(f"{name}: {problem}" for name, problem in reversed(problems.items()))
