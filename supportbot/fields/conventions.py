"""How a bot's customers write numbers, prices and lists, by their language and the bot's region."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Literal

from supportbot.fields.vocabulary import Vocabulary
from supportbot.formats.text import joined_as_list
from supportbot.language import ENGLISH

DateOrder = Literal["DMY", "MDY"]
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}


def price(amount: object, currency: object) -> str:
    """A price as English writes it: "$5.00", or "5.00 CHF"."""
    symbol = SYMBOLS.get(str(currency))
    return f"{symbol}{amount}" if symbol else f"{amount} {currency or ''}".strip()


@dataclass(frozen=True, eq=False)
class Conventions:
    vocabulary: Vocabulary
    region: str = "US"
    stated_order: DateOrder | None = None
    language: str = ENGLISH
    terms: Mapping[str, str] = field(default_factory=dict)
    """The translations of the flows' words."""

    @cached_property
    def locale(self) -> str:
        """The name of Babel's locale. English has one for the world at large, "001"."""
        from babel.localedata import exists

        return next(filter(exists, (f"{self.language}_{self.region}", f"{self.language}_001")), self.language)

    @cached_property
    def date_order(self) -> DateOrder | None:
        """The order from `bot.yaml`, or else the language's. English is written both ways, so it has none."""
        if self.stated_order or self.language == ENGLISH:
            return self.stated_order
        from babel.dates import get_date_format

        pattern = get_date_format("short", self.language).pattern
        return "DMY" if pattern.index("d") < pattern.index("M") else "MDY"

    @cached_property
    def decimal_mark(self) -> str:
        if self.language == ENGLISH:
            return "."
        from babel.numbers import get_decimal_symbol

        return get_decimal_symbol(self.locale)

    def term(self, word: str) -> str:
        return self.terms.get(word, word)

    def number(self, value: float | Decimal) -> str:
        return str(value).replace(".", self.decimal_mark)

    def price(self, amount: object, currency: object) -> str:
        if self.language == ENGLISH:
            return price(amount, currency)
        from babel.numbers import format_currency, format_decimal

        figure, locale = Decimal(str(amount)), self.locale
        if not currency:
            return format_decimal(figure, "#,##0.00", locale)
        # No fraction is ever rounded away, even in a currency that has none.
        shown = format_currency(figure, str(currency), locale=locale, decimal_quantization=figure == int(figure))
        return shown.replace("\u00a0", " ")

    def joined_as_list(self, things: Sequence[str], last: Literal["and", "or"] = "and") -> str:
        if self.language == ENGLISH:
            return joined_as_list(things, last)
        from babel.lists import format_list

        return format_list(things, "or" if last == "or" else "standard", self.locale)
