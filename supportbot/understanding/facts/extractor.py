"""Finds the values in a message and gives each to a field."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from pydantic import JsonValue

from supportbot.config.fields import Field
from supportbot.config.patterns import matches
from supportbot.language import Words
from supportbot.understanding.facts.assignment import Assigner, Offers
from supportbot.understanding.facts.choices import Choices
from supportbot.understanding.facts.contacts import find_emails, find_phones
from supportbot.understanding.facts.dates import DateOrder, Dates
from supportbot.understanding.facts.identifiers import Pattern, find_identifiers
from supportbot.understanding.facts.message import Candidate, Message
from supportbot.understanding.facts.names import find_names
from supportbot.understanding.facts.numbers import Numbers
from supportbot.understanding.facts.setting import Setting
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


class _Assigned(NamedTuple):
    setting: Setting
    slot: Slot
    candidate: Candidate

    def found(self) -> Found:
        setting, slot, candidate = self
        lead = setting.lead(slot) if candidate.lead is None or setting.is_new else candidate.lead
        return Found(slot.name, candidate.value, candidate.start, candidate.end, lead, candidate.confidence)


class Extractor:
    def __init__(
        self, fields: Mapping[str, Field], words: Words, *, region: str = "US", date_order: DateOrder | None = None
    ) -> None:
        self._vocabulary = Vocabulary(words)
        self._region = region
        self._numbers = Numbers(self._vocabulary, region)
        self._dates = Dates(self._vocabulary, self._numbers, date_order)
        slots = [Slot.of(name, field, self._vocabulary) for name, field in fields.items()]
        self._finders = {slot: finder for slot in slots if (finder := self._finder(slot))}
        self._open_questions = {slot.name for slot in slots if slot.field.free_text and slot not in self._finders}
        self._labels = Phrases(
            [*words["field_other_labels"], *(label for slot in self._finders for label in slot.labels)]
        )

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
        # The answer to an open question is full of numbers and words that are meant for no other field.
        assigner = Assigner(self._labels, asked, () if asked in self._open_questions else wanted, known)
        offers: defaultdict[tuple[int, int], dict[Slot, Candidate]] = defaultdict(dict)
        for slot, finder in self._finders.items():
            for candidate in islice(finder(message, slot.name == asked), _MOST_CANDIDATES):
                offers[candidate.start, candidate.end].setdefault(slot, _checked(candidate, slot.field, text))
        assigned = sorted(self._assign(message, offers, assigner), key=lambda each: each.candidate.start)

        valid = [each for each in assigned if each.candidate.value is not None]
        # In "from Basic to Pro", a field that takes both keeps only the new value.
        replaced = {each.slot for each in valid if each.setting.is_new and not each.setting.is_denied}
        found = [
            each for each in valid if not each.setting.is_denied and (each.slot not in replaced or each.setting.is_new)
        ]
        failed = [each.slot.name for each in assigned if each.candidate.value is None and not each.setting.is_denied]
        return Extraction(
            found=tuple(each.found() for each in found),
            invalid=tuple(name for name in dict.fromkeys(failed) if name not in assigner.filled),
            denied=tuple(each.found() for each in valid if each.setting.is_denied),
        )

    def _assign(
        self, message: Message, offers: Mapping[tuple[int, int], Offers], assigner: Assigner
    ) -> Iterator[_Assigned]:
        """Gives out stretches of text, so that no character serves two fields."""
        setting_of = cache(partial(Setting, message))
        for span, offered in offers.items():
            repeated = {
                slot.name for slot, offer in offered.items() if assigner.known.get(slot.name, ...) == offer.value
            }
            if repeated and setting_of(*span).is_denied:
                assigner.disputed |= repeated

        # Whether or not the bot has a field for them, the digits of a date or a price are no quantity or code.
        wholes = [*self._dates.spans(message), *self._numbers.price_spans(message)] if offers else []
        whole_at = {position: whole for whole in wholes for position in range(*whole)}
        taken: set[int] = set()
        waiting = sorted(offers, key=lambda span: (span[0], -span[1]))
        for _ in range(2):  # a value that two fields tie for may be settled once the others have found theirs
            for start, end in waiting:
                if not taken.isdisjoint(range(start, end)):
                    continue
                first, last = whole_at.get(start, (start, end))
                is_part = first <= start and end <= last and (first, last) != (start, end)
                offered = {s: o for s, o in offers[start, end].items() if not is_part or s.field.type == "choice"}
                if offered and (choice := assigner.choose(setting := setting_of(start, end), offered)):
                    slot, candidate = choice
                    taken.update(range(start, end))
                    if candidate.value is not None and not setting.is_denied:
                        assigner.filled.add(slot.name)
                    yield _Assigned(setting, slot, candidate)
            if not taken:
                break

    def _finder(self, slot: Slot) -> Finder | None:
        if slot.field.pattern and slot.field.type == "text":
            return Pattern(slot.field.pattern).find
        if is_identifier(slot.name, slot.field, self._vocabulary.words):
            return partial(find_identifiers, slot)
        finders: dict[str, Finder] = {
            "name": partial(find_names, slot),
            "email": find_emails,
            "phone": partial(find_phones, self._region),
            "number": partial(self._numbers.find_numbers, slot),
            "money": self._numbers.find_money,
            "date": partial(self._dates.find, slot),
            "choice": Choices(slot.field.choices, self._vocabulary).find,
        }
        return finders.get(slot.field.type)


def _checked(candidate: Candidate, field: Field, text: str) -> Candidate:
    """A pattern narrows any type: only addresses at one domain, say."""
    if field.type == "text" or not field.pattern:
        return candidate
    fits = matches(rf"\A(?:{field.pattern})\Z", text[candidate.start : candidate.end], ignore_case=True)
    return candidate if fits else replace(candidate, value=None)
