"""Finds the values in a message and gives each to a field."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import islice

from pydantic import JsonValue

from supportbot.config.fields import Field
from supportbot.config.patterns import matches
from supportbot.language import Words
from supportbot.understanding.facts.assignment import Assigned, Assigner, Offers, Span
from supportbot.understanding.facts.choices import Choices
from supportbot.understanding.facts.contacts import find_emails, find_phones
from supportbot.understanding.facts.dates import DateOrder, Dates
from supportbot.understanding.facts.identifiers import Pattern, find_identifiers
from supportbot.understanding.facts.message import Candidate, Message
from supportbot.understanding.facts.names import find_names
from supportbot.understanding.facts.numbers import find_money, find_numbers
from supportbot.understanding.facts.quantities import Quantities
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
        slots = [Slot.of(name, field, self._vocabulary) for name, field in fields.items()]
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
        message = Message(text, self._vocabulary, today)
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
        return Extraction(
            found=tuple(_found(each) for each in valid if each.setting.is_new or each.slot not in replaced),
            invalid=tuple(dict.fromkeys(each.slot.name for each in given if each.slot.name not in assigner.filled)),
            denied=tuple(map(_found, denied)),
        )

    def _offers(self, message: Message, asked: str | None) -> Mapping[Span, Offers]:
        prices = [(each.start, each.end) for each in self._quantities.read(message.lowered) if each.is_price]
        wholes = [*prices, *self._dates.spans(message)]
        whole_at = {position: (start, end) for start, end in wholes for position in range(start, end)}
        offers: defaultdict[Span, dict[Slot, Candidate]] = defaultdict(dict)
        for slot, finder in self._finders.items():
            for candidate in islice(finder(message, slot.name == asked), _MOST_CANDIDATES):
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
            "money": partial(find_money, self._quantities),
            "date": partial(self._dates.find, slot),
            "choice": Choices(slot.field.choices, self._vocabulary).find,
        }
        return finders.get(slot.field.type)


def _found(assigned: Assigned) -> Found:
    setting, slot, candidate = assigned
    lead = setting.lead(slot) if candidate.lead is None or setting.is_new else candidate.lead
    return Found(slot.name, candidate.value, candidate.start, candidate.end, lead, candidate.confidence)


def _checked(candidate: Candidate, field: Field, text: str) -> Candidate:
    """A pattern narrows any type: only addresses at one domain, say."""
    if field.type == "text" or not field.pattern:
        return candidate
    fits = matches(rf"\A(?:{field.pattern})\Z", text[candidate.start : candidate.end], ignore_case=True)
    return candidate if fits else replace(candidate, value=None)
