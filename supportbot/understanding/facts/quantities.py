"""Reads numbers, in digits or in words, each with its currency if it has one."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

import regex

from supportbot.understanding.facts.message import END, START
from supportbot.understanding.facts.vocabulary import Vocabulary, any_of, phrase_of

_DIGITS = (
    r"\d{1,3}(?:,\d{2}){0,3}(?:,\d{3}){1,4}(?:\.\d{1,6})?"  # 1,234.50 and 1,23,456
    r"|\d{1,3}(?:[.'’\u00a0\u202f]\d{3}){1,4}(?:[.,]\d{1,2})?"  # 1.234,50 and 1'234.50
    r"|\d{1,3}(?: \d{3}){1,4}(?:,\d{2}|(?<=00))"  # 1 234,50 and 12 000, but not "2 150"
    r"|\d{1,15}(?:[.,]\d{1,6})?|\.\d{1,6}"
)
_LARGEST = Decimal(10) ** 18


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    typed: str
    value: Decimal
    currency: str | None
    is_price: bool


class Quantities:
    def __init__(self, vocabulary: Vocabulary, region: str) -> None:
        self._values = {word: int(value) for word, value in vocabulary.meanings("number_words").items()}
        self._scales = {word: int(value) for word, value in vocabulary.meanings("number_scales").items()}
        self._currencies = vocabulary.meanings("money_currencies")
        self._cents, self._nations = vocabulary.meanings("money_cents"), vocabulary.meanings("money_nations")
        if dollar := vocabulary.meanings("money_dollars").get(region.casefold()):
            self._currencies |= dict.fromkeys(vocabulary.words["money_local_words"], dollar)

        self._scale = scale = any_of(word for word in self._scales if len(word) > 2)
        word = any_of(self._values)
        self.spelled = rf"(?:{word}|a\s{scale})\b(?:(?:(?<={scale})\sand)?[\s-](?:{word}|{scale})\b){{0,12}}"
        self.read = lru_cache(maxsize=1)(self._read)  # each field asks about the same message

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        scale, currency, cent = self._scale, any_of(self._currencies), any_of(self._cents)
        # "30 dollars" is said, but "dollars 30" is not.
        sign = any_of(word for word in self._currencies if len(word) <= 3)
        before = rf"(?P<currency>{sign})(?:(?<=\w)\.)?\s?"
        figure = rf"(?P<digits>{_DIGITS})(?:\s(?P<scale>{scale})\b|(?P<scale>{any_of(self._scales)})\b)?"
        cents = rf"\s(?:and\s)?(?P<cents>\d\d?|{self.spelled})\s?{cent}|(?<=\p{{L}})\s(?P<cents>\d\d)(?!\s?\w)"
        after = rf"(?:\sin\s|[\s-])?(?P<currency>{currency})(?!(?<=\W)\d)(?:{cents})?|\s?(?P<cent>{cent})"
        nation = rf"(?(currency)(?:\s(?P<nation>{any_of(self._nations)}))?)"
        per_period = r"(?(currency)(?=/\p{L})|(?!))"  # "$9/month"
        return regex.compile(
            rf"{START}(?:{before})?(?P<minus>(?<!\S)-)?(?:{figure}|(?P<words>{self.spelled}))"
            rf"(?:{after})?{nation}(?:{END}|{per_period})"
        )

    def value_of(self, words: str) -> Decimal | None:
        """The number that words such as "two hundred and five" spell, if they spell just one."""
        total = group = 0
        room = 100  # what the next word must stay under: after "twenty", only a unit may come
        for word in regex.findall(r"\w+", words):
            if word in self._values:
                value = self._values[word]
                if value >= room:
                    return None
                group, room = group + value, 10 if value >= 20 else 0
            elif (scale := self._scales.get(word, 0)) >= 1000:
                total, group, room = total + (group or 1) * scale, 0, 100
            elif scale:
                group, room = (group or 1) * scale, 100
        return Decimal(total + group)

    def _read(self, lowered: str) -> list[Quantity]:
        quantities = []
        for match in self._pattern.finditer(lowered):
            value = _parse(match["digits"]) if match["digits"] else self.value_of(match["words"])
            cents = match["cents"] or "0"
            extra = _parse(cents) if cents.isdecimal() else self.value_of(cents)
            if value is None or extra is None:
                continue
            value = value * self._scales.get(phrase_of(match["scale"]), 1) + extra / 100
            currency = self._currencies.get(phrase_of(match["currency"])) or self._cents.get(phrase_of(match["cent"]))
            currency = self._nations.get(phrase_of(match["nation"]), currency)
            value = (-value if match["minus"] else value) / (100 if match["cent"] else 1)
            is_price = bool(match["currency"] or match["cent"])
            if abs(value) < _LARGEST:
                typed = (match["digits"] or match["words"]) + (match["scale"] or "")
                quantities.append(Quantity(*match.span(), typed, value, currency or None, is_price))
        return quantities


def _parse(digits: str) -> Decimal:
    """The last separator is the decimal one, unless it sets off a group of three as only a comma or a repeat can."""
    *groups, last = regex.split(r"\D", digits)
    separators = regex.findall(r"\D", digits)
    is_grouping = len(last) == 3 and len(set(separators)) == 1 and separators != ["."] and groups[0] != "0"
    return Decimal("".join(groups) + ("" if is_grouping or not groups else ".") + last)
