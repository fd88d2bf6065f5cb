"""What every config model shares."""

from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

TRIAGE = "triage"
HUMAN = "human"
OTHER_REQUEST = "other_request"
"""Every specialist has this intent, for a request that none of its declared intents covers."""
RESERVED = frozenset({TRIAGE, HUMAN, OTHER_REQUEST, "confirm", "clarify", "identity", "customer_id"})


class ConfigModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_default(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {} if data is None else data
        optional = {field.alias or name for name, field in cls.model_fields.items() if not field.is_required()}
        return {key: value for key, value in data.items() if value is not None or key not in optional}


def unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    """The error message for an unknown name, which suggests the closest choice or else lists them all."""
    valid = sorted(choices)
    if close := get_close_matches(name.lower(), valid, n=1):
        return f"unknown {kind} '{name}'; did you mean '{close[0]}'?"
    return f"unknown {kind} '{name}'; " + (f"use one of: {', '.join(valid)}" if valid else "none is declared yet")


def declared(kind: str) -> Callable[[str, ValidationInfo], str]:
    """A validator for a reference to something declared in the flows.

    The loader gathers the names before it validates, so a bad reference is reported along with every other mistake.
    """

    def check(name: str, info: ValidationInfo) -> str:
        names: Collection[str] | None = (info.context or {}).get(kind)
        if names is not None and name not in names:
            raise ValueError(unknown(kind, name, names))
        return name

    return check


def check_name(name: str) -> str:
    if name in RESERVED:
        raise ValueError(f"the name '{name}' is reserved; choose another")
    if not name.isidentifier() or name.startswith("_"):
        raise ValueError(f"'{name}' can't be a name; start with a letter, and use letters, digits and underscores")
    return name


Name = Annotated[str, AfterValidator(check_name)]
FieldName = Annotated[str, AfterValidator(declared("field"))]
OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value, list[str] | str)
