"""A list of records, indexed by every word in them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice, pairwise
from typing import Literal

from pydantic import JsonValue

from supportbot.config.templates import shown
from supportbot.conversation.questions import Entry
from supportbot.understanding.picker.words import Wordbook, Words

Rows = frozenset[int]
VALUE = ""
"""The key of the facet that holds the entries' own values."""
_PRICE = re.compile(r"-?[$£€] ?([\d,]*\d(?:\.\d+)?)|([\d,]*\d(?:\.\d+)?) ?(?:[$£€]|[A-Z]{3})")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d? [A-Z][a-z]+ \d{4}|[A-Z][a-z]+ \d\d?, \d{4}")
_DATE_FORMS = ("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_UNOFFERED = "_unoffered"
_LONGEST_VALUE = 300
_MOST_STEPS = 10  # This many values are enough to tell which scale they are on.


@dataclass(eq=False)
class Facet:
    """What the records hold under one key."""

    key: str
    words: Words
    is_nested: bool
    """The key belongs to something that a record contains, such as a line of an order."""
    kind: Literal["name", "id", "price", "date", "attribute"]
    terms: dict[str, "Term"] = field(default_factory=dict)

    def texts_of(self, row: int) -> list[str]:
        return [text for text, term in self.terms.items() if row in term.rows]


@dataclass(eq=False, slots=True)
class Term:
    """One value of a facet, and the records that have it."""

    facet: Facet
    text: str
    words: Words
    rows: set[int]


class RecordIndex:
    def __init__(self, entries: Sequence[Entry], book: Wordbook, nouns: Words = ()) -> None:
        """`nouns` are what the items are called. In a list of medicines, the key `medicine` holds the name."""
        self._nouns = nouns
        self.entries, self.book, self.all_rows = entries, book, frozenset(range(len(entries)))
        self.unoffered = frozenset(row for row, it in enumerate(entries) if (it.record or {}).get(_UNOFFERED))
        """The rows that are left out of the question, and are picked only by a name or an id that no other fits."""
        self.facets: dict[tuple[str, bool], Facet] = {}
        self.by_word: dict[str, list[Term]] = defaultdict(list)
        for row, entry in enumerate(entries):
            record = entry.record or {"description": entry.words}
            if not isinstance(entry.value, dict | list):
                self._add(row, VALUE, False, entry.value)
            for key, is_nested, value in leaves(record):
                if value != entry.value:
                    self._add(row, key, is_nested, value)
            if entry.record and entry.label and book.conventions.terms:  # Only the label is translated.
                self._add(row, "label", False, entry.words)

    def _add(self, row: int, key: str, is_nested: bool, value: JsonValue) -> None:
        text = value if isinstance(value, str) else shown(value) if isinstance(value, dict | bool) else str(value)
        facet = self.facets.get((key, is_nested)) or self._facet(key, is_nested, text)
        if term := facet.terms.get(text):
            term.rows.add(row)
            return
        words = self.book.words(text[:_LONGEST_VALUE])
        if facet.kind == "date" and (day := date_in(text)):
            words += self.book.words(f"{day:%B} {day.day}")
        facet.terms[text] = term = Term(facet, text, words, {row})
        joined = (one + other for one, other in pairwise(words) if facet.kind == "name")
        for word in {*words, *joined} if facet.kind != "price" else ():
            self.by_word[word].append(term)

    def _facet(self, key: str, is_nested: bool, sample: str) -> Facet:
        book, words = self.book, self.book.words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key))
        facet = self.facets[key, is_nested] = Facet(key, words, is_nested, "attribute")
        if _PRICE.fullmatch(sample) or (book.among(words, "pick_price_keys") and _NUMBER.fullmatch(sample)):
            facet.kind = "price"
        elif date_in(sample):
            facet.kind = "date"
        elif book.among(words[-1:], "pick_id_keys") or (key == VALUE and any(map(str.isdecimal, sample))):
            facet.kind = "id"
        elif key == VALUE or book.among(words[-1:], "pick_name_keys") or (words and words[-1] in self._nouns):
            facet.kind = "name"
        return facet

    def of_kind(self, kind: str) -> list[Facet]:
        """The facets of one kind. Those that are not nested come first, and a total before any other price."""
        own = (facet for facet in self.facets.values() if facet.kind == kind)
        return sorted(own, key=lambda facet: (facet.is_nested, "total" not in facet.words))

    def offered(self, rows: Sequence[int]) -> tuple[int, ...]:
        """Those of the rows that a question shows. With no others, these are the unoffered ones."""
        return tuple(row for row in rows if row not in self.unoffered) or tuple(rows)

    def facets_of(self, record: JsonValue) -> dict[Facet, str]:
        """What a record, which need not be in the list, has under each of the list's keys."""
        found = ((self.facets.get((key, is_nested)), value) for key, is_nested, value in leaves(record))
        return {facet: shown(value) for facet, value in found if facet}

    def measures(self, facet: Facet) -> dict[int, float]:
        """Where each record stands on the facet's scale. The prices of what it contains add up."""
        found: dict[int, float] = defaultdict(float)
        for term in facet.terms.values():
            if (amount := self.measure(facet, term.text)) is not None:
                for row in term.rows:
                    found[row] = found[row] + amount if facet.kind == "price" else max(found[row], amount)
        return found

    def measure(self, facet: Facet, text: str) -> float | None:
        if facet.kind == "date":
            return day.toordinal() if (day := date_in(text)) else None
        if number := _NUMBER.search(text.replace(",", "")):
            return float(number[0])
        scale, words = self._scale_of(facet), self.book.words(text)
        return scale.index(words[0]) if words and words[0] in scale else None

    def _scale_of(self, facet: Facet) -> Words:
        """The scale that has most of the facet's values, since "medium" is on several."""
        sizes = [family for family in self.book.phrases("pick_families") if "medium" in family]
        values = {term.words[0] for term in islice(facet.terms.values(), _MOST_STEPS) if term.words}
        return max([*sizes, *self.book.phrases("pick_scales")], key=lambda it: len(values.intersection(it)), default=())

    def rows_dated(self, fits: Callable[[date], bool]) -> Rows:
        terms = (term for facet in self.of_kind("date") for term in facet.terms.values())
        return frozenset(row for term in terms if (day := date_in(term.text)) and fits(day) for row in term.rows)

    def rows_labelled(self, word: str) -> Rows:
        """The rows whose label, as the flow words it, has this word. The records themselves may lack it."""
        labels = ((row, entry.label) for row, entry in enumerate(self.entries) if entry.label)
        return frozenset(row for row, label in labels if word in label.casefold() and word in self.book.words(label))


def leaves(value: JsonValue, key: str = VALUE, is_nested: bool = False) -> Iterator[tuple[str, bool, JsonValue]]:
    """Each value in a record, with its key. Those whose key starts with an underscore are private."""
    if isinstance(value, list):
        for inner in value:
            yield from leaves(inner, key, is_nested or isinstance(inner, dict))
    elif isinstance(value, dict) and value.keys() != {"amount", "currency"}:
        for name, inner in value.items():
            if name[:1] == "_" or inner is None or inner == "":
                continue
            if isinstance(inner, dict | list):
                yield from leaves(inner, name, is_nested)
            else:
                yield name, is_nested, inner
    elif value is not None:
        yield key, is_nested, value


def date_in(text: str) -> date | None:
    if not (match := _DATE.match(text)):
        return None
    with suppress(ValueError):
        return date.fromisoformat(match[0])
    for form in _DATE_FORMS:
        with suppress(ValueError):
            return datetime.strptime(match[0], form).date()  # noqa: DTZ007 - a day has no time zone
    return None
