"""Finds the phrases of a word list in a message, however it is typed."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from supportbot.language import Words
from supportbot.language.spacing import HAN, with_plain_umlauts

# An emoji counts as a word, and so does each Chinese character.
_WORD = re.compile(rf"[^\W_{HAN}]+|[{HAN}\u2300-\u27bf\U0001f400-\U0001faff]")
_APOSTROPHE = re.compile("['’‘`´]")
_REPEATED_LETTER = re.compile(rf"([^\W\d{HAN}])\1{{2,}}")


def plain(text: str) -> str:
    """Lower-case words with single spaces between, and nothing else. "Yesss, don't!" becomes "yes dont"."""
    folded = unicodedata.normalize("NFKC", _APOSTROPHE.sub("", text)).casefold()
    return " ".join(_WORD.findall(_REPEATED_LETTER.sub(lambda run: run[1], with_plain_umlauts(folded))))


def alternation(phrases: Iterable[str]) -> str:
    """A regular expression for whole words, which takes the longest phrase where several start at one place."""
    longest_first = sorted(filter(None, phrases), key=len, reverse=True)
    return rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})(?!\w)"


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(alternation(phrases), re.IGNORECASE)


class Occurrence(NamedTuple):
    before: str
    phrase: str
    after: str


class Lexicon:
    """Every method takes text that is already `plain`, and the names of word lists."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.phrases, self._by_first_word = cache(self._phrases), cache(self._index_by_first_word)

    def has(self, text: str, *lists: str) -> bool:
        return self.find(text, *lists) is not None

    def starts(self, text: str, *lists: str) -> bool:
        return (found := self.find(text, *lists)) is not None and not found.before

    def opens(self, text: str, *lists: str) -> bool:
        """Whether the text starts with a phrase of the lists, once courtesies and fillers are skipped."""
        return (found := self.find(text, *lists)) is not None and not self.substance(found.before)

    def find(self, text: str, *lists: str) -> Occurrence | None:
        """The first phrase of the lists in the text. Of several that start at one word, the longest wins."""
        words = text.split()
        for start, end in self._spans(words, lists):
            return Occurrence(" ".join(words[:start]), " ".join(words[start:end]), " ".join(words[end:]))
        return None

    def all_in(self, text: str, *lists: str) -> list[str]:
        words = text.split()
        return [" ".join(words[start:end]) for start, end in self._spans(words, lists)]

    def without(self, text: str, *lists: str) -> str:
        words = text.split()
        for start, end in reversed([*self._spans(words, lists)]):
            del words[start:end]
        return " ".join(words)

    def substance(self, text: str) -> str:
        """What is left once pleasantries and fillers are gone."""
        return self.without(text, "courtesies", "fillers")

    def says_only(self, text: str, *lists: str, besides: Collection[str] = ()) -> bool:
        """Whether the text has a phrase of the lists, and otherwise only pleasantries and the words in `besides`."""
        return self.has(text, *lists) and all(
            word in besides for word in self.substance(self.without(text, *lists)).split()
        )

    def pattern(self, *lists: str) -> str:
        """The lists' phrases as a regular expression, for use within a larger one."""
        return alternation(phrase for name in lists for phrase in self.phrases(name))

    def _spans(self, words: list[str], lists: tuple[str, ...]) -> Iterator[tuple[int, int]]:
        by_first_word, end = self._by_first_word(*lists), 0
        for start, word in enumerate(words):
            for phrase in by_first_word.get(word, ()):
                if start >= end and words[start : start + len(phrase)] == phrase:
                    yield start, (end := start + len(phrase))

    def _phrases(self, name: str) -> tuple[str, ...]:
        return tuple(filter(None, map(plain, self.words[name])))

    def _index_by_first_word(self, *lists: str) -> dict[str, list[list[str]]]:
        """The lists' phrases by their first word, the longest first."""
        index: dict[str, list[list[str]]] = {}
        for phrase in sorted((each.split() for name in lists for each in self.phrases(name)), key=len, reverse=True):
            index.setdefault(phrase[0], []).append(phrase)
        return index


class Phrasebook:
    """Recognises a text that is made only of example phrases, and so needs no classifier."""

    def __init__(self, examples: Words, courtesies: Iterable[str] = ()) -> None:
        self._kinds: dict[str, str | None] = dict.fromkeys(map(plain, courtesies))
        self._kinds |= {plain(text): kind for kind, texts in examples.items() for text in texts}
        self._longest = max(phrase.count(" ") + 1 for phrase in self._kinds)
        self.vocabulary = frozenset(" ".join(self._kinds).split())

    def kind_of(self, text: str) -> str | None:
        return self._kinds.get(plain(text))

    def cover(self, text: str) -> list[tuple[str, str]] | None:
        """Cuts the text into known phrases, each with its kind, and drops courtesies. None if any word is left over."""
        words, phrases = plain(text).split(), []
        while words:
            starts = (" ".join(words[:length]) for length in range(min(len(words), self._longest), 0, -1))
            if (phrase := next((each for each in starts if each in self._kinds), None)) is None:
                return None
            phrases += [(phrase, kind)] if (kind := self._kinds[phrase]) else []
            del words[: phrase.count(" ") + 1]
        return phrases
