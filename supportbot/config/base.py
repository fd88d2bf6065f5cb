"""What every config model shares."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True)


def check_name(name: str) -> str:
    if not name.isidentifier() or name.startswith("_"):
        raise ValueError(f"'{name}' can't be a name; start with a letter, and use letters, digits and underscores")
    return name


Name = Annotated[str, AfterValidator(check_name)]
"""A name that a template can use."""
