"""Numbers and amounts of money, in digits or in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

import regex
from pydantic import JsonValue

from supportbot.understanding.facts.message import END, GUESS, START, Candidate, Message, Needs
from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import Vocabulary, any_of, plain, stems

_DIGITS = (
    r"\d{1,3}(?:,\d{2}){0,3}(?:,\d{3}){1,4}(?:\.\d{1,6})?"  # 1,234.50 and 1,23,456
    r"|\d{1,3}(?:[.'’\u00a0\u202f]\d{3}){1,4}(?:[.,]\d{1,2})?"  # 1.234,50 and 1'234.50
    r"|\d{1,3}(?: \d{3}){1,4}(?:,\d{2}|(?<=00))"  # 1 234,50 and 12 000, but not "2 150"
    r"|\d{1,15}(?:[.,]\d{1,6})?|\.\d{1,6}"
)
_LARGEST = Decimal(10) ** 18


@dataclass(frozen=True)
class _Quantity:
    start: int
    end: int
    typed: str
    value: Decimal
    currency: str | None
    is_price: bool


class Numbers:
    def __init__(self, vocabulary: Vocabulary, region: str) -> None:
        self._vocabulary = vocabulary
        self._values = {word: int(value) for word, value in vocabulary.meanings("number_words").items()}
        self._scales = {word: int(value) for word, value in vocabulary.meanings("number_scales").items()}
        self._currencies = vocabulary.meanings("money_currencies")
        self._cents = vocabulary.meanings("money_cents")
        if dollar := vocabulary.meanings("money_dollars").get(region.casefold()):
            self._currencies |= dict.fromkeys(vocabulary.words["money_local_words"], dollar)

        scale = any_of(word for word in self._scales if len(word) > 2)
        word = any_of(self._values)
        self.spelled = rf"(?:{word}|a\s{scale})\b(?:(?:(?<={scale})\sand)?[\s-](?:{word}|{scale})\b){{0,12}}"
        currency, cent = any_of(self._currencies), any_of(self._cents)
        # "30 dollars" is said, but "dollars 30" is not.
        sign = any_of(word for word in self._currencies if len(word) <= 3)
        self._pattern = regex.compile(
            rf"{START}(?:(?P<currency>{sign})(?:(?<=\w)\.)?\s?)?(?P<minus>(?<!\S)-)?"
            rf"(?:(?P<digits>{_DIGITS})(?:\s(?P<scale>{scale})\b|(?P<scale>{any_of(self._scales)})\b)?|(?P<words>{self.spelled}))"
            rf"(?:[\s-]?(?P<currency>{currency})(?!(?<=\W)\d)(?:\s(?:and\s)?(?P<cents>\d\d?|{self.spelled})\s?{cent}|(?<=\p{{L}})\s(?P<cents>\d\d)(?!\s?\w))?"
            rf"|\s?(?P<cent>{cent}))?(?:{END}|(?(currency)(?=/\p{{L}})|(?!)))"
        )
        self._quantities = lru_cache(maxsize=1)(self._read)

    def price_spans(self, message: Message) -> list[tuple[int, int]]:
        return [(each.start, each.end) for each in self._quantities(message.lowered) if each.is_price]

    def find_numbers(self, slot: Slot, message: Message, asked: bool) -> Iterator[Candidate]:
        for each in self._quantities(message.lowered):
            value = int(each.value) if each.value == int(each.value) else float(each.value)
            after = message.after(each.end)
            unit = self._vocabulary["number_units"].opening(after)
            if self._vocabulary["number_idioms"].opening(message.after(each.start)):
                continue
            if unit and slot.words.isdisjoint(stems(after[0])):  # "3 days" counts something else, unless it is all
                end = message.tokens[message.index(each.end) + unit - 1].end()
                yield Candidate(each.start, end, value, Needs.ANSWERING)
            else:
                is_doubtful = each.is_price or self._is_no_count(each, message)
                yield Candidate(each.start, each.end, value, Needs.ANSWERING if is_doubtful else Needs.EXPECTING)

    def find_money(self, message: Message, asked: bool) -> Iterator[Candidate]:
        for each in self._quantities(message.lowered):
            amount, confidence = each.value, 1.0
            if regex.fullmatch(r"[1-9]\d{0,2}\.\d{3}", each.typed):  # prices have no third decimal
                amount, confidence = amount * 1000, 1.0 if each.currency == "EUR" else GUESS
            is_valid = amount >= 0 and amount == round(amount, 2)
            value: JsonValue = {"amount": f"{amount:.2f}", "currency": each.currency} if is_valid else None
            if each.is_price:
                yield Candidate(each.start, each.end, value, Needs.NOTHING, confidence)
            elif not self._counts_things(each, message):
                needs = Needs.ANSWERING if self._is_no_count(each, message) else Needs.EXPECTING
                yield Candidate(each.start, each.end, value, needs, confidence)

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

    def _counts_things(self, quantity: _Quantity, message: Message) -> bool:
        """Whether it is like "3 items" or "20%", and so no money."""
        following = message.clause_after(quantity.end)
        if self._vocabulary["number_units"].opening(following):
            return True
        has_cents = regex.search(r"[.,]\d\d$", quantity.typed)
        return not (
            has_cents or message.is_filler(following[:1]) or self._vocabulary["money_followers"].opening(following)
        )

    def _is_no_count(self, quantity: _Quantity, message: Message) -> bool:
        """Whether it is more likely "the blue one", "at 5", "version 12" or a long reference."""
        is_pronoun = quantity.typed in self._vocabulary["number_pronouns"]
        is_reference = quantity.typed.isdecimal() and (len(quantity.typed) > 6 or regex.match(r"0\d", quantity.typed))
        return bool(
            is_pronoun or is_reference or self._vocabulary["number_markers"].closing(message.before(quantity.start))
        )

    def _read(self, text: str) -> list[_Quantity]:
        quantities = []
        for match in self._pattern.finditer(text):
            value = _parse(match["digits"]) if match["digits"] else self.value_of(match["words"])
            cents = match["cents"] or "0"
            extra = _parse(cents) if cents.isdecimal() else self.value_of(cents)
            if value is None or extra is None:
                continue
            value = value * self._scales.get(plain(match["scale"]), 1) + extra / 100
            currency = self._currencies.get(plain(match["currency"])) or self._cents.get(plain(match["cent"]))
            value = (-value if match["minus"] else value) / (100 if match["cent"] else 1)
            is_price = bool(match["currency"] or match["cent"])
            if abs(value) < _LARGEST:
                typed = (match["digits"] or match["words"]) + (match["scale"] or "")
                quantities.append(_Quantity(*match.span(), typed, value, currency or None, is_price))
        return quantities


def _parse(digits: str) -> Decimal:
    """The last separator is the decimal one, unless it sets off a group of three as only a comma or a repeat can."""
    *groups, last = regex.split(r"\D", digits)
    separators = regex.findall(r"\D", digits)
    is_grouping = len(last) == 3 and len(set(separators)) == 1 and separators != ["."] and groups[0] != "0"
    return Decimal("".join(groups) + ("" if is_grouping or not groups else ".") + last)
