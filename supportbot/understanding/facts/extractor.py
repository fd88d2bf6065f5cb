"""Finds the values in a message, and settles how those of one field bear on each other."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice, pairwise

from pydantic import JsonValue

from supportbot.config.fields import Field
from supportbot.fields import GUESS, KINDS, Conventions, FieldKind, kinds_of
from supportbot.fields.kind import FieldSituation
from supportbot.fields.names import split_name
from supportbot.fields.scanned import ScannedText, Span, ValueMention, longest
from supportbot.fields.vocabulary import Phrases
from supportbot.language.spacing import SpacedText, is_han, spaced
from supportbot.understanding.facts.assignment import Assigned, Assigner
from supportbot.understanding.facts.corrections import link_neighbours, without_superseded
from supportbot.understanding.facts.surroundings import Surroundings

# These limits keep a pasted table of figures quick to read, however many fields might take its numbers.
_MOST_CANDIDATES, _CANDIDATE_BUDGET = 200, 600


@dataclass(frozen=True)
class FoundValue:
    field: str
    value: JsonValue
    start: int
    end: int
    lead: int
    """Where the words that introduce the value start ("my name is"). With no such words, it equals `start`."""
    confidence: float = 1.0
    """The confidence is below 1 for a guess."""


@dataclass(frozen=True)
class Extraction:
    found: tuple[FoundValue, ...] = ()
    """The values in text order. A field appears once for each value that the message does not itself take back."""
    invalid: tuple[str, ...] = ()
    """Fields for which the customer tried to give a value, but gave no valid one."""
    denied: tuple[FoundValue, ...] = ()
    """Values that the customer says are wrong."""


class Extractor:
    def __init__(self, fields: Mapping[str, Field], conventions: Conventions) -> None:
        self._conventions = conventions
        kinds = kinds_of(fields, self._conventions).values()
        self._free_text_fields = {kind.name for kind in kinds if kind.takes_any_text}
        self._kinds = [kind for kind in kinds if not (kind.takes_any_text or kind.is_yes_or_no)]
        labels = [label for kind in self._kinds for label in kind.wording.labels.texts]
        self._labels = Phrases([*labels, *conventions.vocabulary.words["field_other_labels"]])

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
        if (apart := spaced(text)).text != text:
            found = self.extract(apart.text, today=today, asked=asked, wanted=wanted, known=known)
            return Extraction(_as_typed(found.found, apart), found.invalid, _as_typed(found.denied, apart))
        scanned = ScannedText(text, self._conventions.vocabulary, self._conventions.language)
        # The answer to an open question is full of numbers and words that are meant for no other field.
        wanted = () if asked in self._free_text_fields else wanted
        stretches: dict[Span, Surroundings] = {}
        for kind, most in self._candidate_limits(scanned, asked, wanted).items():
            opener = kind.previous.name if kind.previous and kind.wording.side == "end" else ""
            is_asked = kind.name == asked
            is_another_asked = bool(asked) and not is_asked
            situation = FieldSituation(today, is_asked, known.get(kind.name), known.get(opener), is_another_asked)
            _add_candidates(kind, scanned, situation, stretches, most)
        ordered = sorted(stretches.values(), key=lambda each: (each.start, -each.end))
        assigned = Assigner(scanned, ordered, self._labels, asked, wanted, known).assign()
        given = without_superseded([each for each in assigned if not each.around.is_denied], known)
        valid = [each for each in given if each.candidate.value is not None]
        denied = [each for each in assigned if each.around.is_denied and each.candidate.value is not None]
        answered = {each.kind for each in valid}
        parts = {kind.part: kind.name for kind in self._kinds if kind.name in wanted}
        return Extraction(
            found=tuple(found for each in valid for found in _with_name_split(each, parts, asked, known)),
            invalid=tuple(dict.fromkeys(each.kind.name for each in given if each.kind not in answered)),
            denied=tuple(map(_found, denied)),
        )

    def _candidate_limits(self, text: ScannedText, asked: str | None, wanted: Sequence[str]) -> dict[FieldKind, int]:
        """The fields to look for, and how many candidates each may have. Those of equal priority share a budget."""
        priority: dict[FieldKind, str] = {}
        for kind in self._kinds:
            if kind.name == asked:
                priority[kind] = "asked"
            elif kind.name in wanted:
                priority[kind] = "wanted"
            elif kind.wording.pointers & text.words:
                priority[kind] = "named"
            elif not kind.is_found_only_when_named:
                priority[kind] = "none"
        rivals = Counter(priority.values())
        return {kind: min(_CANDIDATE_BUDGET // rivals[it] + 1, _MOST_CANDIDATES) for kind, it in priority.items()}


def _add_candidates(
    kind: FieldKind, text: ScannedText, situation: FieldSituation, stretches: dict[Span, Surroundings], most: int
) -> None:
    """Adds a field's candidates to the stretches, and notes how each is linked to the next."""
    own: list[Surroundings] = []
    for candidate in sorted(islice(kind.find(text, situation), most), key=lambda it: (it.start, -it.end)):
        span, typed = candidate[:2], text.typed[candidate.start : candidate.end]
        if kind.options or "@" in typed or not _is_claimed(span, kind, text, situation.is_asked):
            around = stretches[span] = stretches.get(span) or Surroundings(text, *span)
            around.candidates.setdefault(kind, candidate if kind.fits(typed) else candidate._replace(value=None))
            if not own or around.start >= own[-1].end:
                own.append(around)
    for one, other in pairwise(own):
        link_neighbours(one, other, kind)
    current = [each for each in own if not each.is_old] if kind.wording.is_new and own[1:] else []
    # In "I lost access to A, use B", B is the new value. A date that is merely stated beside an old one need not be.
    if len(current) == 1 and (kind.is_personal or not text.vocabulary["value_copulas"].closing(current[0].before)):
        current[0].is_new = True


def _is_claimed(span: Span, kind: FieldKind, text: ScannedText, is_asked: bool) -> bool:
    """Whether or not the bot has a field for them, the digits of a date, a time or a price are no quantity or code."""
    claims = text.once(_claims)
    nearest = claims[: bisect_right(claims, span[0], key=lambda each: each.start)][-1:]
    claim = next((each for each in nearest if span[0] < each.end), None)
    if claim and claim[:2] == span:
        return kind.is_ordered and not is_asked and claim not in kind.claims(text)
    return bool(claim and (claim.start < span[0] or span[1] < claim.end))


def _claims(text: ScannedText) -> list[ValueMention]:
    return longest(mention for kind in KINDS.values() for mention in kind.claims(text))


def _as_typed(values: Sequence[FoundValue], apart: SpacedText) -> tuple[FoundValue, ...]:
    at = apart.places
    return tuple(
        replace(
            it, value=unspaced_value(it.value, apart.as_typed), start=at[it.start], end=at[it.end], lead=at[it.lead]
        )
        for it in values
    )


def unspaced_value(value: JsonValue, as_typed: Callable[[str], str]) -> JsonValue:
    if isinstance(value, dict):
        return {key: unspaced_value(part, as_typed) for key, part in value.items()}
    if isinstance(value, list):
        return [unspaced_value(part, as_typed) for part in value]
    return as_typed(value) if isinstance(value, str) and any(map(is_han, value)) else value


def _found(assigned: Assigned) -> FoundValue:
    around, kind, candidate = assigned
    return FoundValue(
        kind.name, candidate.value, candidate.start, candidate.end, around.lead(kind), candidate.confidence
    )


def _with_name_split(
    assigned: Assigned, parts: Mapping[str | None, str], asked: str | None, known: Mapping[str, JsonValue]
) -> list[FoundValue]:
    """A full name as a first and a last name, if the task wants both. Any other value stays whole."""
    (around, kind, _), whole = assigned, _found(assigned)
    if not (kind.part and "first" in parts and "last" in parts) or around.nearness(kind):
        return [whole]
    first, last = split_name(str(whole.value), kind.vocabulary)
    is_repeated = first.casefold() == str(known.get(parts["first"])).casefold()
    if not last or (asked == parts["last"] and first and not is_repeated):
        return [whole]
    is_clear = is_repeated or (" " not in first and asked != parts["first"])  # "Mary Jane" may be one first name.
    found, typed = [], around.text.typed
    for part, value, find in (("first", first, typed.find), ("last", last, typed.rfind)):
        if value and (start := find(value, whole.start, whole.end)) >= 0:
            lead = whole.lead if start == whole.start else start
            found.append(
                FoundValue(parts[part], value, start, start + len(value), lead, whole.confidence if is_clear else GUESS)
            )
    return sorted(found, key=lambda each: each.start)
