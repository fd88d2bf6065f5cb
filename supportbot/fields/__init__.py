"""One class for each type of field. It validates, finds, shows and describes the values of that type.

To add a type, subclass `Kind`, and name it in `FieldType` and `KINDS`.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import regex

from supportbot import language
from supportbot.fields.addresses import Address
from supportbot.fields.choices import Choice, YesNo
from supportbot.fields.contacts import Email, Phone
from supportbot.fields.conventions import Conventions, DateOrder
from supportbot.fields.date_grammar import date_grammar
from supportbot.fields.dates import Date
from supportbot.fields.kind import GUESS, Kind
from supportbot.fields.names import Name
from supportbot.fields.numbers import Money, Number
from supportbot.fields.text import Text
from supportbot.fields.times import Time, own_clocks
from supportbot.fields.vocabulary import Vocabulary

if TYPE_CHECKING:
    from supportbot.config.fields import Field

__all__ = ["GUESS", "KINDS", "Conventions", "DateOrder", "FieldType", "Kind", "check_forms", "kinds_of"]

FieldType = Literal["text", "name", "email", "phone", "number", "money", "date", "time", "yes_no", "choice", "address"]
KINDS = {kind.type: kind for kind in (Text, Name, Email, Phone, Number, Money, Date, Time, YesNo, Choice, Address)}


def kinds_of(fields: Mapping[str, "Field"], conventions: Conventions) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    latest: dict[str, Kind] = {}
    for name, field in fields.items():
        kinds[name] = latest[field.type] = KINDS[field.type](name, field, conventions, latest.get(field.type))
    return kinds


def check_forms(name: str, forms: list[str]) -> str | None:
    """What is wrong with a list of ways to write a date or a time."""
    grammar = {"date_forms": date_grammar, "time_forms": own_clocks}.get(name)
    try:
        return grammar and Vocabulary({**language.words(), name: forms}).compiled(grammar) and None
    except KeyError as part:
        return f"a form has no part called {part}"
    except regex.error:
        return "a form's brackets are not balanced"
