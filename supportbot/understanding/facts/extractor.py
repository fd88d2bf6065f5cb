"""Finds the values in a message and gives each to a field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from pydantic import JsonValue

from supportbot.config.fields import Field
from supportbot.language import Words
from supportbot.understanding.facts.assignment import Assigned, Assigner
from supportbot.understanding.facts.date_forms import DateOrder
from supportbot.understanding.facts.message import GUESS, Message
from supportbot.understanding.facts.names import split_name
from supportbot.understanding.facts.offers import Finders
from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import Phrases, Vocabulary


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
    has_candidates: bool = field(default=True, compare=False, repr=False)
    """If not, the same text gives nothing whatever is wanted or known."""


class Extractor:
    def __init__(
        self, fields: Mapping[str, Field], words: Words, *, region: str = "US", date_order: DateOrder | None = None
    ) -> None:
        self._vocabulary = Vocabulary(words)
        slots: list[Slot] = []
        for name in fields:
            slots.append(Slot.of(name, fields[name], self._vocabulary, slots))
        self._finders = Finders(slots, self._vocabulary, region, date_order)
        typed = self._finders.by_slot
        self._open_questions = {slot.name for slot in slots if slot.field.free_text and slot not in typed}
        labels = [label for slot in typed for label in slot.labels]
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
        offers = self._finders.offers(message, asked)
        if not offers:
            return Extraction(has_candidates=False)
        # The answer to an open question is full of numbers and words that are meant for no other field.
        assigner = Assigner(self._labels, asked, () if asked in self._open_questions else wanted, known)
        assigned = assigner.assign(message, offers)

        denied = [each for each in assigned if each.setting.is_denied and each.candidate.value is not None]
        given = [each for each in assigned if not each.setting.is_denied]
        valid = [each for each in given if each.candidate.value is not None]
        parts = {slot.name_part: slot.name for slot in self._finders.by_slot if slot.name in wanted}
        return Extraction(
            found=tuple(found for each in _current(valid) for found in _in_parts(each, parts, asked)),
            invalid=tuple(dict.fromkeys(each.slot.name for each in given if each.slot.name not in assigner.filled)),
            denied=tuple(map(_found, denied)),
        )


def _current(valid: Sequence[Assigned]) -> list[Assigned]:
    """In "from Basic to Pro", a field that takes both keeps only the new value."""
    replaced = {each.slot for each in valid if each.setting.is_new}
    kept = [each for each in valid if each.setting.is_new or each.slot not in replaced]
    has_newer = {each.slot for each in kept if not each.setting.is_old}
    return [each for each in kept if each.slot.is_personal or not (each.setting.is_old and each.slot in has_newer)]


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
    confidence, found = whole.confidence if is_clear else GUESS, []
    for part, value in ("first", first), ("last", last):
        start = (message.text.find if part == "first" else message.text.rfind)(value, whole.start, whole.end)
        if value and start >= 0:
            lead = whole.lead if start == whole.start else start
            found.append(Found(parts[part], value, start, start + len(value), lead, confidence))
    return sorted(found, key=lambda each: each.start)
