"""Finds the phrases of a word list in a message, however it is typed."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cache

from supportbot.language import Words

_WORD = re.compile(r"[^\W_]+|[👍👎👌✅👋🙏]")
_APOSTROPHE = re.compile("['’‘`´]")
_DRAWN_OUT = re.compile(r"([^\W\d])\1{2,}")


def plain(text: str) -> str:
    """Lower-case words with single spaces between, and nothing else. "Yesss, don't!" becomes "yes dont"."""
    folded = unicodedata.normalize("NFKC", _APOSTROPHE.sub("", text)).casefold()
    return " ".join(_WORD.findall(_DRAWN_OUT.sub(lambda run: run[1], folded)))


def alternation(phrases: Iterable[str]) -> str:
    """A regular expression for whole words, which takes the longest phrase where several start at one place."""
    longest_first = sorted(filter(None, phrases), key=len, reverse=True)
    return rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})(?!\w)"


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(alternation(phrases), re.IGNORECASE)


class Lexicon:
    """Every method takes text that is already `plain`, and the names of word lists."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self.phrases, self.pattern, self._first_words = cache(self._phrases), cache(self._pattern), cache(self._firsts)

    def has(self, text: str, *lists: str) -> bool:
        return self._may_have(text, lists) and self.pattern(*lists).search(text) is not None

    def starts(self, text: str, *lists: str) -> bool:
        return self._may_have(text, lists) and self.pattern(*lists).match(text) is not None

    def opens(self, text: str, *lists: str) -> bool:
        """Whether the text starts with such a phrase, fillers aside."""
        found = self.pattern(*lists).search(text) if self._may_have(text, lists) else None
        return found is not None and not self.without(text[: found.start()], "fillers", "greeting")

    def without(self, text: str, *lists: str) -> str:
        return " ".join((self.pattern(*lists).sub(" ", text) if self._may_have(text, lists) else text).split())

    def substance(self, text: str) -> str:
        """What is left once pleasantries and fillers are gone."""
        return self.without(text, "greeting", "thanks", "approval", "fillers")

    def says_only(self, text: str, *lists: str, besides: Collection[str] = ()) -> bool:
        """Whether the text is such a phrase and nothing more, but for pleasantries and the words `besides`."""
        return self.has(text, *lists) and all(
            word in besides for word in self.substance(self.without(text, *lists)).split()
        )

    def _may_have(self, text: str, lists: tuple[str, ...]) -> bool:
        """Most lists have nothing to do with a message, and this finds that out without compiling or running them."""
        return not self._first_words(*lists).isdisjoint(text.split())

    def _phrases(self, name: str) -> tuple[str, ...]:
        return tuple(filter(None, map(plain, self.words[name])))

    def _firsts(self, *lists: str) -> frozenset[str]:
        return frozenset(phrase.split()[0] for name in lists for phrase in self.phrases(name))

    def _pattern(self, *lists: str) -> re.Pattern[str]:
        return re.compile(alternation(phrase for name in lists for phrase in self.phrases(name)))
