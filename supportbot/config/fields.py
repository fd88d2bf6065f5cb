"""A field: something that a specialist may need to know."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

import pydantic
from pydantic import AfterValidator, JsonValue, field_validator, model_validator

from supportbot import language
from supportbot.config.base import ConfigModel
from supportbot.fields import KINDS, Conventions, FieldKind, FieldType, kinds_of
from supportbot.fields.vocabulary import Vocabulary
from supportbot.formats.patterns import check_pattern

MAX_VALUES = 50
"""The most values in a field with `many`, and so also the most passes of a loop."""
_KEY_NAMES = {"currency": "a currency", "when": "a `when`"}


def _currency_code(code: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{3}", code):
        raise ValueError("a currency is a three-letter code, such as USD or EUR")
    return code.upper()


class Field(ConfigModel):
    type: FieldType = "text"
    """What kind of value it is."""
    ask: str | None = None
    """The question that asks for the value. By default the bot makes one from the label."""
    label: str | None = None
    """What customers call the field, such as "order number". By default, its name."""
    why: str | None = None
    """What the bot answers to "why do you need that?"."""
    example: str | None = None
    """A valid value, which the bot shows after an answer that is not valid."""
    pattern: Annotated[str, AfterValidator(check_pattern)] | None = None
    """A regular expression, in single quotes, that a value must match. The bot corrects a value's letter case."""
    choices: dict[str, tuple[str, ...]] = {}
    """The values of a `choice` field: a list, or a mapping from each choice to other words for it."""
    currency: Annotated[str, AfterValidator(_currency_code)] | None = None
    """The only currency that a `money` field accepts, such as USD. An amount that names none is taken to be in it."""
    when: Literal["future", "past"] | None = None
    """Whether a `date` must be in the future or in the past. Today counts as both."""
    cues: tuple[str, ...] = ()
    """Words, besides the name and the label, which show that a value given without being asked is for this field."""
    per: Literal["conversation", "task"] = "conversation"
    """What a value belongs to. Use `task` for what can differ between two requests, such as an order number."""
    many: bool = False
    """Whether the field holds a list. Otherwise, several values in a message are taken as several requests."""
    source: Literal["customer", "steps"] = pydantic.Field("customer", alias="from")
    """Who may fill the field. With `steps`, only steps and your records do, and never a customer or a model."""
    secret: bool = False
    """Whether the value is only passed to actions, and is never stored or shown."""
    _kind: FieldKind | None = None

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
        own_keys = KINDS[self.type].own_keys
        if "choices" in own_keys and not self.choices:
            raise ValueError("a choice field has no choices; add a list, such as choices: [small, large]")
        for kind in KINDS.values():
            for key in (key for key in kind.own_keys if getattr(self, key) and key not in own_keys):
                raise ValueError(f"only a {kind.type} field has {_KEY_NAMES.get(key, key)}; add type: {kind.type}")
        if self.many and (self.secret or KINDS[self.type].is_yes_or_no):
            raise ValueError("a secret or a yes_no field holds one value; remove many")
        return self

    def each(self, value: JsonValue) -> list[JsonValue]:
        """The field's values as a list, whether or not it has `many`."""
        return value if self.many and isinstance(value, list) else [value]

    def show(self, value: JsonValue) -> str:
        return ", ".join(map(self.kind.show, self.each(value)))

    @property
    def kind(self) -> FieldKind:
        """What validates, finds, shows and describes the field's values.

        The fields of loaded flows know their names and their bot's conventions. Any other has the built-in ones.
        """
        return self._kind or KINDS[self.type]("", self, Conventions(Vocabulary(language.words())))


def with_bound_kinds(fields: Mapping[str, Field], conventions: Conventions) -> dict[str, Field]:
    """Copies of the fields whose kinds know their names, and how the bot's customers write."""
    copies = {name: field.model_copy() for name, field in fields.items()}
    for name, kind in kinds_of(fields, conventions).items():
        copies[name]._kind = kind
    return copies
