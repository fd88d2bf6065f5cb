"""A message as tokens, and the stretches of it that may be values."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from functools import cached_property

import regex
from pydantic import JsonValue

from supportbot.understanding.facts.vocabulary import TOKEN, Keys, Vocabulary, key

GUESS = 0.7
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


class Message:
    def __init__(self, text: str, vocabulary: Vocabulary, today: date) -> None:
        self.text = MASK.sub(lambda mask: "•".ljust(len(mask[0])), text)
        self.lowered = self.text.replace("İ", "I").lower()  # the one letter whose lower case is longer
        self.vocabulary = vocabulary
        self.today = today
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

    def fills_clause(self, start: int, end: int) -> bool:
        return self.is_filler(self.clause_before(start)) and self.is_filler(self.clause_after(end))

    def fills_message(self, start: int, end: int) -> bool:
        first, last = self.index(start), self.index(end)
        is_short = first + len(self.keys) - last <= REACH
        return is_short and self.is_filler(self.keys[:first]) and self.is_filler(self.keys[last:])

    def is_filler(self, words: Keys) -> bool:
        return not self.vocabulary["value_fillers"].strip_start(tuple(word for word in words if word[0].isalnum()))

    @cached_property
    def has_digits(self) -> bool:
        return any(map(str.isdecimal, self.text))

    @cached_property
    def corrects(self) -> bool:
        return self.vocabulary["value_corrections"].among(self.keys) or self.keys[:1] == ("*",)

    def _up_to_a_break(self, words: Keys) -> Keys:
        breaks = self.vocabulary["value_clause_breaks"]
        return next((words[:at] for at, word in enumerate(words) if word in breaks), words)
