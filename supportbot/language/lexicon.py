"""Finds the phrases of a word list in a message, however it is typed."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from supportbot.language import Words

_WORD = re.compile(r"[^\W_]+|[👍👎👌✅👋🙏]")
_APOSTROPHES = str.maketrans("", "", "'’‘`´")


def plain(text: str) -> str:
    """Lower-case words with single spaces between, and nothing else. "Yesss, don't!" becomes "yes dont"."""
    folded = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).casefold()
    return " ".join(_WORD.findall(re.sub(r"([^\W\d])\1{2,}", r"\1", folded)))


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Matches whole words, and the longest phrase where several start at one place."""
    longest_first = sorted(filter(None, phrases), key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})(?!\w)", re.IGNORECASE)


class Lexicon:
    """Every method takes text that is already `plain`, and the names of word lists."""

    def __init__(self, words: Words) -> None:
        self.words = words
        self._patterns: dict[tuple[str, ...], re.Pattern[str]] = {}

    def pattern(self, *lists: str) -> re.Pattern[str]:
        if lists not in self._patterns:
            self._patterns[lists] = any_of(plain(phrase) for name in lists for phrase in self.words[name])
        return self._patterns[lists]

    def has(self, text: str, *lists: str) -> bool:
        return self.pattern(*lists).search(text) is not None

    def opens(self, text: str, *lists: str) -> bool:
        """Whether the text starts with such a phrase, fillers aside."""
        found = self.pattern(*lists).search(text)
        return found is not None and not self.without(text[: found.start()], "fillers", "greeting")

    def without(self, text: str, *lists: str) -> str:
        return " ".join(self.pattern(*lists).sub(" ", text).split())

    def substance(self, text: str) -> str:
        """What is left once pleasantries and fillers are gone."""
        return self.without(text, "greeting", "thanks", "approval", "fillers")

    def says_only(self, text: str, *lists: str, besides: Collection[str] = ()) -> bool:
        """Whether the text is such a phrase and nothing more, but for pleasantries and the words `besides`."""
        return self.has(text, *lists) and all(
            word in besides for word in self.substance(self.without(text, *lists)).split()
        )
