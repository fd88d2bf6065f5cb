"""A customer's message, prepared once for every field that looks for a value in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, NamedTuple, TypeVar, cast

import regex

from supportbot.fields.number_words import is_a_number, numbers_in
from supportbot.fields.vocabulary import TOKEN, Keys, Vocabulary, has_digit, key

T = TypeVar("T")
Span = tuple[int, int]

REACH = 14
"""How many tokens on either side can bear on a value. It keeps the work linear in the message's length."""
MASK = regex.compile(r"\[(?:card ending \d{4}|IBAN|password|PIN|security code)\]")
START = r"(?<![\w@]|\w[-/]|\d[.,:])"
END = r"(?![\w@]|[-/]\w|[.,:]\d)"
"""A match between `START` and `END` is whole, and not part of a longer word, number or time."""
_HYPHEN_OR_SURROGATE = regex.compile(r"(?<=\p{L})-(?=\p{L})|\p{Cs}")


class ValueMention(NamedTuple):
    """A date, a time or a quantity as it was written, before any field has made a value of it."""

    start: int
    end: int
    parts: dict[str, str]


def longest(mentions: Iterable[ValueMention]) -> list[ValueMention]:
    """Drops overlapping mentions, keeping the one that starts first or, if they start together, the longer."""
    kept: list[ValueMention] = []
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


class ScannedText:
    def __init__(self, text: str, vocabulary: Vocabulary, language: str) -> None:
        self.typed = MASK.sub(lambda mask: "•".ljust(len(mask[0])), text)
        standard = vocabulary.restore(self.typed)
        self.lowered = standard.replace("İ", "I").lower()  # It is the one letter whose lower case is longer.
        self.vocabulary, self._language = vocabulary, language
        self.tokens = list(TOKEN.finditer(self.typed))
        self.keys = tuple(key(standard[slice(*token.span())]) for token in self.tokens)
        self.words = frozenset(self.keys)
        self.has_digits = has_digit(self.typed)
        self._starts = [token.start() for token in self.tokens]
        self._scans: dict[object, Any] = {}

    def once(self, scan: Callable[..., Iterable[T]], *arguments: object) -> list[T]:
        """The results of `scan(self, *arguments)`, which runs once however many fields ask for them."""
        if (scan, arguments) not in self._scans:
            self._scans[scan, arguments] = list(scan(self, *arguments))
        return cast(list[T], self._scans[scan, arguments])

    @cached_property
    def in_figures(self) -> tuple[str, list[int] | range]:
        """The text with its number words as digits, and where each character of that stands in the message."""
        text, places = _HYPHEN_OR_SURROGATE.sub(" ", self.lowered), range(len(self.lowered) + 1)
        if not (numbers := [*numbers_in(text, self.vocabulary, self._language)]):
            return text, places
        moved = list(places)
        for start, end, figures in reversed(numbers):
            text, moved[start:end] = text[:start] + figures + text[end:], [start] * len(figures)
        return text, moved

    def mentions(self, pattern: regex.Pattern[str], *, overlapped: bool = False) -> Iterator[ValueMention]:
        """The matches in `in_figures`, so that no grammar needs to know a number word."""
        text, places = self.in_figures
        for match in pattern.finditer(text, overlapped=overlapped):
            parts = {name: part for name, part in match.groupdict().items() if part}
            yield ValueMention(places[match.start()], places[match.end()], parts)

    def index(self, position: int) -> int:
        """How many tokens start before the position."""
        return bisect_left(self._starts, position)

    def before(self, position: int) -> Keys:
        index = max(bisect_right(self._starts, position) - 1, 0)
        return self.keys[max(index - REACH, 0) : index]

    def after(self, position: int) -> Keys:
        return self.keys[(index := self.index(position)) : index + REACH]

    def word_before(self, position: int) -> str:
        return "".join(self.before(position)[-1:])

    def word_after(self, position: int) -> str:
        return "".join(self.after(position)[:1])

    def clause_before(self, position: int) -> Keys:
        return self.up_to("value_clause_breaks", self.before(position)[::-1])[::-1]

    def clause_after(self, position: int) -> Keys:
        return self.up_to("value_clause_breaks", self.after(position))

    def up_to(self, stops: str, words: Keys) -> Keys:
        stop_words = self.vocabulary[stops].words
        return next((words[:at] for at, word in enumerate(words) if word in stop_words), words)

    def noun_after(self, position: int) -> Keys:
        """The words for what a value counts or describes: "double rooms" after "2", "time" after "first"."""
        vocabulary = self.vocabulary
        after = vocabulary["number_adjectives"].strip_start(self.after(position))
        if unit := vocabulary["number_units"].opening(after):
            return after[:unit]
        stops = vocabulary["value_fillers", "value_followers"]
        words = takewhile(lambda word: word.isalpha() and word not in vocabulary.grammar and word not in stops, after)
        return tuple(takewhile(lambda word: not is_a_number(word, self.vocabulary, self._language), islice(words, 2)))

    def is_led(self, position: int) -> bool:
        """Whether a figure is put forward, and not attached to a thing as in "flight 447" or "my son is 7"."""
        lead = self.vocabulary["value_copulas"].strip_end(self.clause_before(position))[-1:]
        return self.is_filler(lead) or lead[0] in self.vocabulary.grammar or lead[0] in self.vocabulary["value_wishes"]

    def fills_clause(self, start: int, end: int) -> bool:
        return self.is_filler(self.clause_before(start)) and self.is_filler(self.clause_after(end))

    def fills_message(self, start: int, end: int, noun: Keys = ()) -> bool:
        first, last = self.index(start), self.index(end) + len(noun)
        is_short = first + len(self.keys) - last <= REACH
        return is_short and self.is_filler(self.keys[:first]) and self.is_filler(self.keys[last:])

    def is_filler(self, words: Keys) -> bool:
        return not self.vocabulary["value_fillers"].strip_start(tuple(word for word in words if word[0].isalnum()))

    @cached_property
    def corrects(self) -> bool:
        """Whether the message corrects something that was said before."""
        if self.keys[:1] == ("no",):  # "No make it 4" corrects, but "no towels" does not.
            noun = self.noun_after(self.tokens[0].end())
            if not noun or noun[0] in self.vocabulary["value_wishes", "value_change_verbs"]:
                return True
        return self.vocabulary["value_corrections"].among(self.keys) or self.keys[:1] == ("*",)
