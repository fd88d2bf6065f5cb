"""One class for each type of field. It validates, finds, shows and describes the values of that type.

To add a type, subclass `Kind`, and name it in `FieldType` and `KINDS`.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from supportbot.fields.addresses import Address
from supportbot.fields.choices import Choice, YesNo
from supportbot.fields.contacts import Email, Phone
from supportbot.fields.dates import Date
from supportbot.fields.kind import GUESS, Conventions, DateOrder, Kind
from supportbot.fields.names import Name
from supportbot.fields.numbers import Money, Number
from supportbot.fields.text import Text
from supportbot.fields.times import Time

if TYPE_CHECKING:
    from supportbot.config.fields import Field

__all__ = ["GUESS", "KINDS", "Conventions", "DateOrder", "FieldType", "Kind", "kinds_of"]

FieldType = Literal["text", "name", "email", "phone", "number", "money", "date", "time", "yes_no", "choice", "address"]
KINDS = {kind.type: kind for kind in (Text, Name, Email, Phone, Number, Money, Date, Time, YesNo, Choice, Address)}


def kinds_of(fields: Mapping[str, "Field"], conventions: Conventions) -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    latest: dict[str, Kind] = {}
    for name, field in fields.items():
        kinds[name] = latest[field.type] = KINDS[field.type](name, field, conventions, latest.get(field.type))
    return kinds
