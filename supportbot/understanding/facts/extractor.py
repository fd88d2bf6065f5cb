"""Finds the values in a message and gives each to a field."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import islice, pairwise

from pydantic import JsonValue

from supportbot.config.fields import Field
from supportbot.config.patterns import matches
from supportbot.language import Words
from supportbot.understanding.facts.assignment import Assigned, Assigner, Offers
from supportbot.understanding.facts.choices import Choices
from supportbot.understanding.facts.contacts import find_emails, find_phones
from supportbot.understanding.facts.dates import DateOrder, Dates
from supportbot.understanding.facts.identifiers import Pattern, find_identifiers
from supportbot.understanding.facts.message import GUESS, Candidate, Message, Needs
from supportbot.understanding.facts.names import find_names, split_name
from supportbot.understanding.facts.numbers import find_money, find_numbers
from supportbot.understanding.facts.quantities import Quantities
from supportbot.understanding.facts.setting import Span
from supportbot.understanding.facts.slot import Slot, is_identifier
from supportbot.understanding.facts.vocabulary import Phrases, Vocabulary

_MOST_CANDIDATES = 200  # for one field: a pasted table of figures is not worth a second

Finder = Callable[[Message, bool], Iterable[Candidate]]
"""Proposes values for one field, given whether that field has just been asked for."""


@dataclass(frozen=True)
class Found:
    field: str
    value: JsonValue
    start: int
    end: int
    lead: int
    """Where its lead-in starts ("my name is"), or else `start`."""
    confidence: float = 1.0
    """Below 1 for a guess."""


@dataclass(frozen=True)
class Extraction:
    found: tuple[Found, ...] = ()
    """In text order. A field may appear several times."""
    invalid: tuple[str, ...] = ()
    """Fields for which the customer tried to give a value, but gave no valid one."""
    denied: tuple[Found, ...] = ()
    """Values that the customer says are wrong."""


class Extractor:
    def __init__(
        self, fields: Mapping[str, Field], words: Words, *, region: str = "US", date_order: DateOrder | None = None
    ) -> None:
        self._vocabulary = Vocabulary(words)
        self._region = region
        self._quantities = Quantities(self._vocabulary, region)
        self._dates = Dates(self._vocabulary, self._quantities, date_order)
        slots: list[Slot] = []
        for name, field in fields.items():
            slots.append(Slot.of(name, field, self._vocabulary, slots))
        self._finders = {slot: finder for slot in slots if (finder := self._finder(slot))}
        self._open_questions = {slot.name for slot in slots if slot.field.free_text and slot not in self._finders}
        labels = [label for slot in self._finders for label in slot.labels]
        self._labels = Phrases([*labels, *words["field_other_labels"]])

    def extract(
        self,
        text: str,
        *,
        today: date,
        asked: str | None = None,
        wanted: Sequence[str] = (),
        known: Mapping[str, JsonValue] = {},
    ) -> Extraction:
        """The values in `text`.

        `asked` is the field that the bot has just asked for, `wanted` are those that the task in hand uses,
        and `known` holds the values so far, in the order in which they were learned.
        """
        message = Message(text, self._vocabulary, today, known)
        offers = self._offers(message, asked)
        if not offers:
            return Extraction()
        # The answer to an open question is full of numbers and words that are meant for no other field.
        assigner = Assigner(self._labels, asked, () if asked in self._open_questions else wanted, known)
        assigned = assigner.assign(message, offers)

        denied = [each for each in assigned if each.setting.is_denied and each.candidate.value is not None]
        given = [each for each in assigned if not each.setting.is_denied]
        valid = [each for each in given if each.candidate.value is not None]
        # In "from Basic to Pro", a field that takes both keeps only the new value.
        replaced = {each.slot for each in valid if each.setting.is_new}
        kept = [each for each in valid if each.setting.is_new or each.slot not in replaced]
        current = {each.slot for each in kept if not each.setting.is_old}
        kept = [each for each in kept if each.slot.is_personal or not (each.setting.is_old and each.slot in current)]
        parts = {slot.name_part: slot.name for slot in self._finders if slot.name in wanted}
        return Extraction(
            found=tuple(found for each in kept for found in _in_parts(each, parts, asked)),
            invalid=tuple(dict.fromkeys(each.slot.name for each in given if each.slot.name not in assigner.filled)),
            denied=tuple(map(_found, denied)),
        )

    def _offers(self, message: Message, asked: str | None) -> Mapping[Span, Offers]:
        prices = [(each.start, each.end) for each in self._quantities.read(message.lowered) if each.is_price]
        wholes = [*prices, *self._dates.spans(message)]
        whole_at = {position: (start, end) for start, end in wholes for position in range(start, end)}
        offers: defaultdict[Span, dict[Slot, Candidate]] = defaultdict(dict)
        for slot, finder in self._finders.items():
            for candidate in _unrivalled(islice(finder(message, slot.name == asked), _MOST_CANDIDATES), slot, message):
                span = candidate.start, candidate.end
                # Whether or not the bot has a field for them, the digits of a date or a price are no quantity or code.
                whole = whole_at.get(candidate.start, span)
                if whole == span or whole[1] < candidate.end or slot.field.type == "choice":
                    offers[span].setdefault(slot, _checked(candidate, slot.field, message.text))
        return offers

    def _finder(self, slot: Slot) -> Finder | None:
        if slot.field.pattern and slot.field.type == "text":
            return Pattern(slot.field.pattern).find
        if is_identifier(slot.name, slot.field, self._vocabulary.words):
            return partial(find_identifiers, slot)
        finders: dict[str, Finder] = {
            "name": partial(find_names, slot),
            "email": find_emails,
            "phone": partial(find_phones, self._region),
            "number": partial(find_numbers, self._quantities, slot),
            "money": partial(find_money, self._quantities, slot),
            "date": partial(self._dates.find, slot),
            "choice": Choices(slot, self._vocabulary).find,
        }
        return finders.get(slot.field.type)


def _found(assigned: Assigned) -> Found:
    setting, slot, candidate = assigned
    lead = setting.lead(slot) if candidate.lead is None or setting.is_new else candidate.lead
    return Found(slot.name, candidate.value, candidate.start, candidate.end, lead, candidate.confidence)


def _in_parts(assigned: Assigned, parts: Mapping[str | None, str], asked: str | None) -> list[Found]:
    """A full name as a first and a last name, if the task wants both. Any other value stays whole."""
    setting, slot, _ = assigned
    whole, message = _found(assigned), setting.message
    if not (slot.name_part and "first" in parts and "last" in parts) or setting.nearness(slot):
        return [whole]
    first, last = split_name(str(whole.value), message.vocabulary)
    is_repeated = first.casefold() == str(message.known.get(parts["first"])).casefold()
    if not last or (asked == parts["last"] and first and not is_repeated):
        return [whole]
    is_clear = is_repeated or (" " not in first and asked != parts["first"])  # "Mary Jane" may be one first name
    found = []
    for part, value in ("first", first), ("last", last):
        start = (message.text.find if part == "first" else message.text.rfind)(value, whole.start, whole.end)
        if value and start >= 0:
            lead = whole.lead if start == whole.start else start
            found.append(
                Found(parts[part], value, start, start + len(value), lead, whole.confidence if is_clear else GUESS)
            )
    return sorted(found, key=lambda each: each.start)


def _unrivalled(candidates: Iterable[Candidate], slot: Slot, message: Message) -> list[Candidate]:
    """Takes the values out of "2 or 3", "basic and plus" and "1 year 3 months"."""
    vocabulary, every = message.vocabulary, list(candidates)
    units, links = vocabulary["number_units"], ("value_rival_links", f"{slot.field.type}_rival_links")
    if slot.field.type not in ("number", "money", "date", "choice"):
        return every
    for at, (first, second) in enumerate(pairwise(list(every))):
        gap = tuple(word for word in message.between(first.end, second.start) if word != ",")
        is_compound = bool(units.opening(gap) and units.opening(message.after(second.end)))
        is_either = vocabulary["value_rival_links"].closing(gap)
        link = vocabulary["value_articles"].strip_end(units.strip_start(gap) if is_compound or is_either else gap)
        is_linked = any(vocabulary[name].opening(link) == len(link) for name in links) if link else is_compound
        is_a_change = link == ("to",) and vocabulary["value_change_verbs"].among(message.before(first.start))
        if is_linked and not is_a_change and first.value != second.value:
            every[at : at + 2] = (replace(each, value=None, needs=Needs.ANSWERING) for each in (first, second))
    return every


def _checked(candidate: Candidate, field: Field, text: str) -> Candidate:
    """A pattern narrows any type: only addresses at one domain, say."""
    if field.type == "text" or not field.pattern:
        return candidate
    fits = matches(rf"\A(?:{field.pattern})\Z", text[candidate.start : candidate.end], ignore_case=True)
    return candidate if fits else replace(candidate, value=None)
