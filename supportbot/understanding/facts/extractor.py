"""Finds the values in a message and gives each to a field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from pydantic import JsonValue

from supportbot.config.fields import Field
from supportbot.config.patterns import matches
from supportbot.language import Words


@dataclass(frozen=True)
class Found:
    field: str
    value: JsonValue
    start: int
    end: int
    lead: int
    confidence: float = 1.0


@dataclass(frozen=True)
class Extraction:
    found: tuple[Found, ...] = ()
    invalid: tuple[str, ...] = ()
    denied: tuple[Found, ...] = ()


def is_identifier(name: str, field: Field) -> bool:
    return field.free_text and name.endswith(("_id", "number", "code"))


class Extractor:
    def __init__(
        self,
        fields: Mapping[str, Field],
        words: Words,
        *,
        region: str = "US",
        date_order: Literal["DMY", "MDY"] | None = None,
    ) -> None:
        self._fields = fields

    def extract(
        self,
        text: str,
        *,
        today: date,
        asked: str | None = None,
        wanted: Sequence[str] = (),
        known: Mapping[str, JsonValue] = {},
    ) -> Extraction:
        found: dict[int, Found] = {}
        for name in sorted(self._fields, key=lambda name: (name != asked, len(name))):
            field = self._fields[name]
            pattern = field.pattern or {
                "email": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
                "name": r"(?<=my name is |i'm )(?-i:[A-Z]\w+ [A-Z]\w+)",
                "choice": "|".join(map(re.escape, field.choices)),
            }.get(field.type)
            for match in matches(rf"\b(?:{pattern})\b", text, ignore_case=True) if pattern else ():
                value = match[0].upper() if field.pattern else match[0].lower() if field.type == "email" else match[0]
                value = next((choice for choice in field.choices if choice.lower() == value.lower()), value)
                if name == asked or not value.isdigit():
                    found.setdefault(match.start(), Found(name, value, *match.span(), match.start()))
        return Extraction(tuple(found[start] for start in sorted(found)))
