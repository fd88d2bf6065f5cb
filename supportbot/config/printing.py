"""Prints what the company's systems return as the customer's language writes it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from supportbot.config.templates import FOR_PEOPLE, Sandbox, TemplateMoney, TemplateText, TemplateYesNo, render
from supportbot.fields import Conventions
from supportbot.fields.conventions import SYMBOLS
from supportbot.language import ENGLISH

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_PRICE = re.compile(r"([$€£])(\d{1,3}(?:,?\d{3})*(?:\.\d\d)?)")
_CURRENCIES = {symbol: code for code, symbol in SYMBOLS.items()}
_LONGEST_BACKEND_TEXT = 500
_LEAP_YEAR = 2000


class Printer:
    def __init__(self, conventions: Conventions, backend_texts: Sequence[str]) -> None:
        self._conventions, terms = conventions, conventions.terms
        self._patterns = [(_pattern(text), terms[text]) for text in backend_texts if text in terms]
        is_as_written = conventions.language == ENGLISH and not terms
        self.sandbox = FOR_PEOPLE if is_as_written else Sandbox(finalize=self._printed)
        if not is_as_written:
            self.sandbox.filters["money"] = _as_money

    def translated(self, text: str) -> str:
        """Translates a text that matches one of `backend_texts`. Any other text stays as it is."""
        for pattern, translation in self._patterns if len(text) <= _LONGEST_BACKEND_TEXT else ():
            if match := pattern.fullmatch(text):
                return render(translation, match.groupdict(), self.sandbox)
        return text

    def _printed(self, value: Any) -> Any:
        conventions = self._conventions
        match value:
            case list():
                return conventions.joined_as_list([str(self._printed(each)) for each in value])
            case TemplateText():
                return value.show(str(value))
            case TemplateMoney():
                return conventions.price(value.amount, value.currency)
            case TemplateYesNo():
                return conventions.term(str(value))
            case float():
                return conventions.number(value)
            case str() if price := _PRICE.fullmatch(value):
                return conventions.price(price[2].replace(",", ""), _CURRENCIES[price[1]])
            case str():
                return self._day(value) or self.translated(value)
        return value

    def _day(self, text: str) -> str | None:
        from babel.dates import format_date, format_skeleton

        if self._conventions.language == ENGLISH or len(text) > len("September 30, 2000"):
            return None
        for form in ("%Y-%m-%d", "%d %B %Y", "%B %d, %Y"):
            if day := _parsed(text, form):
                return format_date(day, "long", self._conventions.locale)
        day = _parsed(f"{text} {_LEAP_YEAR}", "%d %B %Y") or _parsed(f"{text} {_LEAP_YEAR}", "%B %d %Y")
        return format_skeleton("MMMMd", day, locale=self._conventions.locale) if day else None


def _pattern(text: str) -> re.Pattern[str]:
    """A regular expression for one of `backend_texts`, with a named group for each `{{ name }}`."""
    parts, seen = _PLACEHOLDER.split(text), set[str]()
    for at in range(len(parts)):
        name, parts[at] = parts[at], re.escape(parts[at])
        if at % 2:
            parts[at] = f"(?P={name})" if name in seen else f"(?P<{name}>.{{1,60}}?)"
            seen.add(name)
    return re.compile("".join(parts))


def _parsed(text: str, form: str) -> date | None:
    with suppress(ValueError):
        return datetime.strptime(text, form).date()  # noqa: DTZ007 - only the day is wanted
    return None


def _as_money(amount: Any, currency: str = "USD") -> TemplateMoney:
    return TemplateMoney(f"{amount:.2f}", getattr(amount, "currency", None) or currency)
