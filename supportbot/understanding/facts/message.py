"""A message as tokens, and the stretches of it that may be values."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from functools import cached_property
from itertools import takewhile

import regex
from pydantic import JsonValue

from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import TOKEN, Keys, Vocabulary, has_digit, key, stems

Span = tuple[int, int]

GUESS = 0.7
"""The confidence in a value that has to be confirmed before an action uses it."""
REACH = 14
"""How many tokens on either side can bear on a value. It keeps the work linear in the message's length."""

MASK = regex.compile(r"\[(?:card ending \d{4}|IBAN|password|PIN|security code)\]")
START = r"(?<![\w@]|\w[-/]|\d[.,:])"
END = r"(?![\w@]|[-/]\w|[.,:]\d)"
"""Between these two, a match is whole: not part of a longer word, number or time."""


class Needs(Enum):
    """The evidence that a candidate needs. The less distinctive it is, the more. A label before it always does."""

    NOTHING = auto()
    EXPECTING = auto()
    """The field is asked for or cued, or the task wants it and no rival."""
    ASKING = auto()
    ANSWERING = auto()
    """The field is asked for, and the clause says nothing else."""
    SILENCE = auto()
    """No question is open, which the message might be answering instead, and the field has no value yet."""


@dataclass(frozen=True)
class Candidate:
    start: int
    end: int
    value: JsonValue
    """None for an attempt that is not valid."""
    needs: Needs
    confidence: float = 1.0
    lead: int | None = None
    """Where its lead-in starts, if its finder knows better than the words around it tell."""


class Message:
    def __init__(self, text: str, vocabulary: Vocabulary, today: date, known: Mapping[str, JsonValue] = {}) -> None:
        self.text = MASK.sub(lambda mask: "•".ljust(len(mask[0])), text)
        self.lowered = self.text.replace("İ", "I").lower()  # the one letter whose lower case is longer
        self.vocabulary = vocabulary
        self.today = today
        self.known = known
        self.tokens = list(TOKEN.finditer(self.text))
        self.keys = tuple(key(token[0]) for token in self.tokens)
        self._starts = [token.start() for token in self.tokens]

    def index(self, position: int) -> int:
        """How many tokens start before the position."""
        return bisect_left(self._starts, position)

    def before(self, position: int) -> Keys:
        index = max(bisect_right(self._starts, position) - 1, 0)
        return self.keys[max(index - REACH, 0) : index]

    def after(self, position: int) -> Keys:
        index = self.index(position)
        return self.keys[index : index + REACH]

    def clause_before(self, position: int) -> Keys:
        return self._up_to_a_break(self.before(position)[::-1])[::-1]

    def clause_after(self, position: int) -> Keys:
        return self._up_to_a_break(self.after(position))

    def between(self, start: int, end: int) -> Keys:
        return self.keys[self.index(start) : self.index(end)]

    def noun_after(self, position: int) -> Keys:
        """The words for what a value counts or describes: "double rooms" after "2", "time" after "first"."""
        vocabulary = self.vocabulary
        after = vocabulary["number_adjectives"].strip_start(self.after(position))
        if unit := vocabulary["number_units"].opening(after):
            return after[:unit]
        stops = vocabulary.grammar, vocabulary["value_fillers"], vocabulary["value_followers"]
        return tuple(takewhile(lambda word: word.isalpha() and not any(word in stop for stop in stops), after[:2]))

    def is_about(self, slot: Slot, words: Keys) -> bool:
        forms = {stem for word in words if word not in self.vocabulary.grammar for stem in stems(word)}
        return not (forms.isdisjoint(slot.words) and forms.isdisjoint(slot.qualifiers))

    def fills_clause(self, start: int, end: int) -> bool:
        return self.is_filler(self.clause_before(start)) and self.is_filler(self.clause_after(end))

    def fills_message(self, start: int, end: int, noun: Keys = ()) -> bool:
        first, last = self.index(start), self.index(end) + len(noun)
        is_short = first + len(self.keys) - last <= REACH
        return is_short and self.is_filler(self.keys[:first]) and self.is_filler(self.keys[last:])

    def is_filler(self, words: Keys) -> bool:
        return not self.vocabulary["value_fillers"].strip_start(tuple(word for word in words if word[0].isalnum()))

    @cached_property
    def has_digits(self) -> bool:
        return has_digit(self.text)

    @cached_property
    def corrects(self) -> bool:
        return self.vocabulary["value_corrections"].among(self.keys) or self.keys[:1] == ("*",)

    def _up_to_a_break(self, words: Keys) -> Keys:
        breaks = self.vocabulary["value_clause_breaks"]
        return next((words[:at] for at, word in enumerate(words) if word in breaks), words)
