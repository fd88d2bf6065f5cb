"""A field: something that a specialist may need to know."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, field_validator, model_validator

from supportbot.config.base import Model
from supportbot.config.patterns import check_pattern, matches

FieldType = Literal["text", "name", "email", "phone", "number", "money", "date", "yes_no", "choice"]


def _currency_code(code: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{3}", code):
        raise ValueError("a currency is a three-letter code, such as USD or EUR")
    return code.upper()


class Field(Model):
    type: FieldType = "text"
    """What kind of value it is."""
    ask: str | None = None
    """The question. Without it, the bot asks by the label."""
    label: str | None = None
    """What customers call it, such as "order number". By default, its name."""
    why: str | None = None
    """The answer to "why do you need that?"."""
    example: str | None = None
    """A valid value, shown after an answer that was not."""
    pattern: Annotated[str, AfterValidator(check_pattern)] | None = None
    """A regular expression, in single quotes. A value in another letter case is taken, in the pattern's."""
    choices: dict[str, tuple[str, ...]] = {}
    """A list, or a mapping from each choice to other words for it."""
    currency: Annotated[str, AfterValidator(_currency_code)] | None = None
    """The one currency that a money field takes, such as USD. A bare amount is in it, and any other is not valid."""
    cues: tuple[str, ...] = ()
    """Words that mark a volunteered value as this field's, beyond its name and label."""
    per: Literal["conversation", "task"] = "conversation"
    """`task` for what can differ between two requests, such as an order number."""
    secret: bool = False
    """Given to actions, but never stored or shown."""

    @field_validator("choices", mode="before", json_schema_input_type=list[str] | dict[str, list[str] | None])
    @classmethod
    def _list_of_choices(cls, choices: object) -> object:
        if isinstance(choices, list | tuple):
            return {str(choice): () for choice in choices}
        if isinstance(choices, dict):
            return {choice: words or () for choice, words in choices.items()}
        raise ValueError("choices should be a list, such as [small, large]")

    @model_validator(mode="after")
    def _keys_go_with_the_type(self) -> Self:
        if self.type == "choice" and not self.choices:
            raise ValueError("a choice field has no choices; add a list, such as choices: [small, large]")
        if self.choices and self.type != "choice":
            raise ValueError("only a choice field has choices; add type: choice")
        if self.currency and self.type != "money":
            raise ValueError("only a money field has a currency; add type: money")
        return self

    def allows(self, value: object) -> bool:
        """Whether a value that no extractor has read fits the pattern and the choices."""
        fits = not self.pattern or any(match[0] == str(value) for match in matches(self.pattern, str(value)))
        return fits and (not self.choices or str(value) in self.choices)

    @property
    def free_text(self) -> bool:
        """Whether any words at all are a valid answer."""
        return self.type == "text" and self.pattern is None
