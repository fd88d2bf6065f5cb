"""Which quantities could answer a number field, and which a money field."""

from collections.abc import Iterator

import regex
from pydantic import JsonValue

from supportbot.understanding.facts.message import GUESS, Candidate, Message, Needs
from supportbot.understanding.facts.quantities import Quantities, Quantity
from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import keys


def find_numbers(quantities: Quantities, slot: Slot, message: Message, asked: bool) -> Iterator[Candidate]:
    vocabulary = message.vocabulary
    units = vocabulary["number_units"]
    measures = units.has_any(slot.words | slot.qualifiers)
    wording = keys(f"{slot.field.ask or ''} {slot.name.replace('_', ' ')}")
    counts = measures or slot.name.endswith("s") or vocabulary["number_count_questions"].among(wording)
    for each in quantities.read(message.lowered):
        if vocabulary["number_idioms"].opening(message.after(each.start)):
            continue
        value = int(each.value) if each.value == int(each.value) else float(each.value)
        noun, before = message.noun_after(each.end), message.clause_before(each.start)
        has_unit = bool(units.opening(noun))
        is_history = has_unit and not asked and vocabulary["number_elapsed_words"].has_any(before)
        is_one_of_them = not noun and any(f"{word}s" == slot.name for word in before[-2:])  # "room 12", "a room for 2"
        if is_history or is_one_of_them:
            continue
        if each.is_price or (noun and not message.is_about(slot, noun[:1] if has_unit else noun)):
            # It counts something else. That is at best a guess, and "6 weeks" is no number of months or guests.
            is_wrong = measures or (counts and (has_unit or each.is_price))
            needs = Needs.ASKING if message.fills_message(each.start, each.end, noun) else Needs.ANSWERING
            yield Candidate(each.start, each.end, None if is_wrong else value, needs, GUESS)
        else:
            needs = _needs(each, slot, message, asked or bool(noun))
            yield Candidate(each.start, each.end, None if counts and value < 0 else value, needs)


def find_money(quantities: Quantities, slot: Slot, message: Message, asked: bool) -> Iterator[Candidate]:
    earlier = message.known.get(slot.name)  # after "$15", "make it 25" is in dollars too
    implied = slot.field.currency or (earlier.get("currency") if isinstance(earlier, dict) else None)
    for each in quantities.read(message.lowered):
        currency = each.currency or implied
        is_a_bound = message.vocabulary["money_bounds"].closing(message.before(each.start))
        amount, confidence = each.value, GUESS if is_a_bound else 1.0
        if regex.fullmatch(r"[1-9]\d{0,2}\.\d{3}", each.typed):  # prices have no third decimal
            amount, confidence = amount * 1000, confidence if currency == "EUR" else GUESS
        is_valid = amount >= 0 and amount == round(amount, 2) and slot.field.currency in (None, currency)
        value: JsonValue = {"amount": f"{amount:.2f}", "currency": currency} if is_valid else None
        if each.is_price:
            yield Candidate(each.start, each.end, value, Needs.NOTHING, confidence)
        elif not _counts_things(each, message):
            yield Candidate(each.start, each.end, value, _needs(each, slot, message, asked), confidence)


def _needs(quantity: Quantity, slot: Slot, message: Message, is_vouched_for: bool) -> Needs:
    """More, if it is as likely to be "the blue one", "at 5", "flight 447", "my son is 7" or a long reference."""
    vocabulary, before = message.vocabulary, message.clause_before(quantity.start)
    lead = vocabulary["value_copulas"].strip_end(before)[-1:]
    is_led = message.is_filler(lead) or lead[0] in vocabulary.grammar or message.is_about(slot, lead)
    if not (is_vouched_for or is_led or message.corrects or vocabulary[f"{slot.field.type}_leads"].closing(lead)):
        return Needs.ANSWERING
    is_pronoun = quantity.typed in vocabulary["number_pronouns"]
    is_reference = regex.fullmatch(r"\d{7,}|0\d+", quantity.typed)
    is_marked = vocabulary["number_markers"].closing(message.before(quantity.start))
    return Needs.ANSWERING if is_pronoun or is_reference or is_marked else Needs.EXPECTING


def _counts_things(quantity: Quantity, message: Message) -> bool:
    """Whether it is like "3 items" or "20%", and so no money."""
    vocabulary, noun = message.vocabulary, message.noun_after(quantity.end)
    has_cents = regex.search(r"[.,]\d\d$", quantity.typed) and not vocabulary["number_units"].opening(noun)
    return bool(noun) and not (has_cents or vocabulary["money_followers"].opening(noun))
