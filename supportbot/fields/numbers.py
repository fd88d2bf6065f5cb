"""Numbers and amounts of money, in digits or in words."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, FiniteFloat, JsonValue

from supportbot.fields.kind import GUESS, Candidate, EvidenceNeeded, FieldKind, FieldSituation
from supportbot.fields.scanned import END, START, ScannedText, ValueMention
from supportbot.fields.vocabulary import Vocabulary, any_of, has_digit
from supportbot.language.spacing import is_han

_DIGITS = (
    r"\d{1,3}(?:,\d{2}){0,3}(?:,\d{3}){1,4}(?:\.\d{1,6})?"  # 1,234.50 and 1,23,456
    r"|\d{1,3}(?:[.'’\u00a0\u202f]\d{3}){1,4}(?:[.,]\d{1,2})?"  # 1.234,50 and 1'234.50
    r"|\d{1,3}(?: \d{3}){1,4}(?:,\d{2}|(?<=00))"  # 1 234,50 and 12 000, but not "2 150"
    r"|\d{1,15}(?:[.,]\d{1,6})?|\.\d{1,6}"
)


class _Quantity(FieldKind):
    is_literal = False
    is_ordered = True
    is_found_only_when_named = True

    def _amount(self, parts: dict[str, str]) -> Decimal:
        """The last separator is the decimal mark, unless three digits follow it and it can be a thousands mark."""
        *groups, last = re.split(r"\D", parts.get("digits", "1"))
        separators = re.findall(r"\D", parts.get("digits", ""))
        is_decimal = separators == [self.conventions.decimal_mark]
        is_grouping = len(last) == 3 and len(set(separators)) == 1 and not is_decimal and groups[0] != "0"
        amount = Decimal(parts.get("minus", "") + "".join(groups) + ("" if is_grouping or not groups else ".") + last)
        amount *= int(self.vocabulary.meanings("number_scales").of(parts.get("scale", "")) or 1)
        return amount / 100 if "cent" in parts else amount + Decimal(parts.get("cents", 0)) / 100

    def _needs(self, start: int, end: int, text: ScannedText, is_asked: bool) -> EvidenceNeeded:
        """A figure needs more evidence if it may be "the blue one", "step 5", "flight 447" or a long reference."""
        lead, typed = self.vocabulary["value_copulas"].strip_end(text.before(start))[-1:], text.lowered[start:end]
        is_led = text.is_led(start) or self.wording.is_about(lead) or self.vocabulary[f"{self.type}_leads"].among(lead)
        is_pronoun = typed == "one" and (text.word_before(start) not in ("for", "to") or text.word_after(end) == "of")
        is_reference = re.fullmatch(r"\d{7,}|0\d+", typed)
        is_doubtful = is_pronoun or is_reference or self.vocabulary["number_markers"].closing(text.before(start))
        is_offered = is_asked or is_led or text.corrects
        return EvidenceNeeded.EXPECTING if is_offered and not is_doubtful else EvidenceNeeded.ANSWERING


class NumberKind(_Quantity):
    type = "number"
    annotation = FiniteFloat | int
    name_may_follow_value = True

    def show(self, value: JsonValue) -> str:
        return self.conventions.number(value) if isinstance(value, float) else str(value)

    def find(self, text: ScannedText, situation: FieldSituation) -> Iterator[Candidate]:
        lists, wording = self.vocabulary, self.wording
        measures = bool(lists["number_units"].words & (wording.words | wording.qualifiers))
        counts = measures or self.name.endswith("s") or "many" in wording.words or self.name.startswith("number")
        for mention in text.once(_quantities):
            start, end, amount = mention.start, mention.end, self._amount(mention.parts)
            value = int(amount) if amount == int(amount) else float(amount)
            noun, before = text.noun_after(end), text.clause_before(start)
            has_unit = bool(lists["number_units"].opening(noun))
            is_history = has_unit and not situation.is_asked and lists["number_elapsed_words"].among(before)
            is_one_of_them = not noun and any(f"{word}s" == self.name for word in before[-2:])  # "room 12"
            if is_history or is_one_of_them or lists["number_idioms"].opening(text.after(start)):
                continue
            if _is_price(mention) or (noun and not wording.is_about(noun[:1] if has_unit else noun)):
                # It counts something else. That is at best a guess, and "6 weeks" is no number of months or guests.
                is_wrong = measures or (counts and (has_unit or _is_price(mention)))
                needs = EvidenceNeeded.ASKING if text.fills_message(start, end, noun) else EvidenceNeeded.ANSWERING
                yield Candidate(start, end, None if is_wrong else value, needs, GUESS)
            else:
                is_a_difference = situation.current and text.word_after(end) in ("more", "extra", "fewer", "less")
                needs = EvidenceNeeded.EXPECTING if noun else self._needs(start, end, text, situation.is_asked)
                is_a_bound = lists["value_bounds"].closing(before)
                is_valid = not (is_a_difference or is_a_bound or (counts and amount < 0))
                yield Candidate(start, end, value if is_valid else None, needs)


class _Money(BaseModel):
    model_config = ConfigDict(defer_build=True)

    amount: Decimal
    currency: str | None = None


class MoneyKind(_Quantity):
    type = "money"
    annotation = Annotated[_Money, BeforeValidator(lambda it: it if isinstance(it, dict) else {"amount": it})]
    own_keys = ("currency",)
    is_found_only_when_named = False

    @property
    def sample(self) -> str | None:
        currency = self.field.currency
        return self.field.example or (self.conventions.price("20.00", currency) if currency else super().sample)

    def show(self, value: JsonValue) -> str:
        return self.conventions.price(value["amount"], value.get("currency")) if isinstance(value, dict) else str(value)

    @staticmethod
    def claims(text: ScannedText) -> Iterator[ValueMention]:
        return filter(_is_price, text.once(_quantities))

    def find(self, text: ScannedText, situation: FieldSituation) -> Iterator[Candidate]:
        earlier = situation.current  # After "$15", "make it 25" is in dollars too.
        implied = self.field.currency or (earlier.get("currency") if isinstance(earlier, dict) else None)
        for mention in text.once(_quantities):
            (start, end, parts), amount, noun = mention, self._amount(mention.parts), text.noun_after(mention.end)
            currency, digits = self._currency(parts) or implied, parts.get("digits", "")
            is_doubtful = self.vocabulary["value_bounds"].closing(text.before(start)) or ("cents" in parts and noun)
            has_three_decimals = re.fullmatch(rf"[1-9]\d{{0,2}}[{self.conventions.decimal_mark}]\d{{3}}", digits)
            if has_three_decimals and "scale" not in parts:  # A price has two decimals, so 1.500 means 1500.
                amount, is_doubtful = amount * 1000, is_doubtful or currency != "EUR"
            is_valid = amount >= 0 and amount * 100 == int(amount * 100) and self.field.currency in (None, currency)
            value: JsonValue = {"amount": f"{amount:.2f}", "currency": currency} if is_valid else None
            has_cents = re.search(r"[.,]\d\d$", digits) and not self.vocabulary["number_units"].opening(noun)
            if _is_price(mention) or not noun or has_cents or self.vocabulary["money_leads"].opening(noun):
                needs = (
                    EvidenceNeeded.NOTHING if _is_price(mention) else self._needs(start, end, text, situation.is_asked)
                )
                yield Candidate(start, end, value, needs, GUESS if is_doubtful else 1.0)

    def _currency(self, parts: dict[str, str]) -> str:
        meanings, word = self.vocabulary.meanings, parts.get("currency", "")
        named = meanings("money_currencies").of(word) or meanings("money_cents").of(parts.get("cent", ""))
        is_local = named == "USD" and not word.startswith("us")
        local = meanings("money_dollars").of(self.conventions.region.lower()) if is_local else ""
        return meanings("money_nations").of(parts.get("nation", "")) or local or named


def _is_price(mention: ValueMention) -> bool:
    return "currency" in mention.parts or "cent" in mention.parts


def _quantities(text: ScannedText) -> Iterator[ValueMention]:
    if has_digit(text.in_figures[0]) or not text.words.isdisjoint(text.vocabulary.meanings("number_scales")):
        yield from text.mentions(text.vocabulary.compiled(_grammar))


def _grammar(lists: Vocabulary) -> str:
    currencies, scales = lists.meanings("money_currencies"), lists.meanings("number_scales")
    cent, nation, month = (any_of(lists.meanings(name)) for name in ("money_cents", "money_nations", "date_months"))
    currency = any_of(currencies)
    scale = rf"\s(?P<scale>{any_of(word for word in scales if len(word) > 2 or is_han(word))})"
    # "30 dollars" is said, but "dollars 30" is not.
    sign = any_of(word for word in currencies if len(word) <= 3 and (word.isascii() or not word[0].isalpha()))
    figure = rf"(?:a\s(?=100))?(?P<digits>{_DIGITS})(?:{scale}|(?P<scale>{any_of(scales)}))?|a{scale}"
    other = rf"(?:{currency}|{month}|{lists.any_of('number_units')})(?!\w)"
    cents = rf"\s(?:and\s)?(?:(?P<cents>\d\d?)\s?{cent}|(?<=\p{{L}}\s)(?P<cents>\d\d)(?!\s?{other}|\s\d))"
    after = rf"(?:\sin\s|[\s-])?(?P<currency>{currency})(?!(?<=\W)\d)(?:{cents})?|\s?(?P<cent>{cent})"
    return (
        rf"{START}(?:(?P<currency>{sign})(?:(?<=\w)\.)?\s?)?(?P<minus>(?<!\S)-)?(?:{figure})(?:{after})?"
        rf"(?(currency)(?:\s(?P<nation>{nation}))?)(?:{END}|(?(currency)(?=/\p{{L}})|(?!)))"  # "$9/month"
    )
