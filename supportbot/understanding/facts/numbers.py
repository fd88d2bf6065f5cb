"""Which quantities could answer a number field, and which a money field."""

from collections.abc import Iterator

import regex
from pydantic import JsonValue

from supportbot.understanding.facts.message import GUESS, Candidate, Message, Needs
from supportbot.understanding.facts.quantities import Quantities, Quantity
from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import stems


def find_numbers(quantities: Quantities, slot: Slot, message: Message, asked: bool) -> Iterator[Candidate]:
    for each in quantities.read(message.lowered):
        if message.vocabulary["number_idioms"].opening(message.after(each.start)):
            continue
        value = int(each.value) if each.value == int(each.value) else float(each.value)
        after = message.after(each.end)
        unit = message.vocabulary["number_units"].opening(after)
        if unit and slot.words.isdisjoint(stems(after[0])):  # "3 days" counts something else, unless it is all
            end = message.tokens[message.index(each.end) + unit - 1].end()
            yield Candidate(each.start, end, value, Needs.ANSWERING)
        else:
            yield Candidate(each.start, each.end, value, Needs.ANSWERING if each.is_price else _needs(each, message))


def find_money(quantities: Quantities, message: Message, asked: bool) -> Iterator[Candidate]:
    for each in quantities.read(message.lowered):
        amount, confidence = each.value, 1.0
        if regex.fullmatch(r"[1-9]\d{0,2}\.\d{3}", each.typed):  # prices have no third decimal
            amount, confidence = amount * 1000, 1.0 if each.currency == "EUR" else GUESS
        is_valid = amount >= 0 and amount == round(amount, 2)
        value: JsonValue = {"amount": f"{amount:.2f}", "currency": each.currency} if is_valid else None
        if each.is_price:
            yield Candidate(each.start, each.end, value, Needs.NOTHING, confidence)
        elif not _counts_things(each, message):
            yield Candidate(each.start, each.end, value, _needs(each, message), confidence)


def _needs(quantity: Quantity, message: Message) -> Needs:
    """More, if it is as likely to be "the blue one", "at 5", "version 12" or a long reference."""
    is_pronoun = quantity.typed in message.vocabulary["number_pronouns"]
    is_reference = regex.fullmatch(r"\d{7,}|0\d+", quantity.typed)
    is_marked = message.vocabulary["number_markers"].closing(message.before(quantity.start))
    return Needs.ANSWERING if is_pronoun or is_reference or is_marked else Needs.EXPECTING


def _counts_things(quantity: Quantity, message: Message) -> bool:
    """Whether it is like "3 items" or "20%", and so no money."""
    vocabulary, following = message.vocabulary, message.clause_after(quantity.end)
    if vocabulary["number_units"].opening(following):
        return True
    has_cents = regex.search(r"[.,]\d\d$", quantity.typed)
    return not (has_cents or message.is_filler(following[:1]) or vocabulary["money_followers"].opening(following))
