"""One class for each type of field. It validates, finds, shows and describes the values of that type.

To add a type, subclass `FieldKind`, and name it in `FieldType` and `KINDS`.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import regex

from supportbot import language
from supportbot.fields.addresses import AddressKind
from supportbot.fields.choices import ChoiceKind, YesNoKind
from supportbot.fields.contacts import EmailKind, PhoneKind
from supportbot.fields.conventions import Conventions, DateOrder
from supportbot.fields.date_grammar import date_grammar
from supportbot.fields.dates import DateKind
from supportbot.fields.kind import GUESS, FieldKind
from supportbot.fields.names import NameKind
from supportbot.fields.numbers import MoneyKind, NumberKind
from supportbot.fields.text import TextKind
from supportbot.fields.times import TimeKind, time_forms_grammar
from supportbot.fields.vocabulary import Vocabulary

if TYPE_CHECKING:
    from supportbot.config.fields import Field

__all__ = ["GUESS", "KINDS", "Conventions", "DateOrder", "FieldKind", "FieldType", "check_forms", "kinds_of"]

FieldType = Literal["text", "name", "email", "phone", "number", "money", "date", "time", "yes_no", "choice", "address"]
KINDS = {
    kind.type: kind
    for kind in (
        TextKind,
        NameKind,
        EmailKind,
        PhoneKind,
        NumberKind,
        MoneyKind,
        DateKind,
        TimeKind,
        YesNoKind,
        ChoiceKind,
        AddressKind,
    )
}


def kinds_of(fields: Mapping[str, "Field"], conventions: Conventions) -> dict[str, FieldKind]:
    kinds: dict[str, FieldKind] = {}
    latest: dict[str, FieldKind] = {}
    for name, field in fields.items():
        kinds[name] = latest[field.type] = KINDS[field.type](name, field, conventions, latest.get(field.type))
    return kinds


def check_forms(name: str, forms: list[str]) -> str | None:
    """What is wrong with a word list of ways to write a date or a time, if anything. Other lists always pass."""
    grammar = {"date_forms": date_grammar, "time_forms": time_forms_grammar}.get(name)
    try:
        if grammar:
            Vocabulary({**language.words(), name: forms}).compiled(grammar)
    except KeyError as part:
        return f"a form has no part called {part}"
    except regex.error:
        return "a form's brackets are not balanced"
    return None
