"""Text cut into the words that the picker compares, the same way for a message and for a record."""

import re
from collections.abc import Container, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from supportbot.fields import Conventions
from supportbot.fields.scanned import ScannedText
from supportbot.language.spacing import spaced, with_plain_umlauts

_WORD = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|[^\W\d_]+(?:['’][^\W\d_]+)?")
_TOKEN = re.compile(rf"(?P<ordinal>\d+)(?:st|nd|rd|th)\b|{_WORD.pattern}|[$£€#&,.;!?\n]|(?<=\d)[-–](?=\d)")
_PLURAL = re.compile(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<=\w[^su])s$")
Words = tuple[str, ...]


class Token(NamedTuple):
    word: str
    typed: str
    start: int
    end: int
    is_ordinal: bool = False

    @property
    def number(self) -> float | None:
        return float(self.word) if self.word[0].isdecimal() else None

    @property
    def is_plural(self) -> bool:
        return self.typed.lower().endswith("s") and not self.word.endswith("s")


class Wordbook:
    """The language's word lists, in the picker's own spelling."""

    def __init__(self, conventions: Conventions) -> None:
        self.conventions, self.vocabulary = conventions, conventions.vocabulary
        self._synonyms = self.vocabulary.meanings("pick_synonyms")
        self.words = lru_cache(20_000)(self._words)
        self.phrases, self.meanings = cache(self._sorted_phrases), cache(self._sorted_meanings)
        self.grammar = {*map(self._spelling, self.vocabulary.grammar)}

    def tokens(self, text: str, known: Container[str] = ()) -> list[Token]:
        """A number in words becomes figures, unless the word is `known` as it stands or is the "one" of "this one"."""
        text = spaced(text).text
        figures, places = ScannedText(text, self.vocabulary, self.conventions.language).in_figures
        tokens: list[Token] = []
        for match in _TOKEN.finditer(figures):
            start, end = places[match.start()], places[match.end()]
            typed = text[start:end]
            is_a_word = typed.isalpha() and (typed.lower() == "one" or typed.lower() in known)
            word = self._spelling(typed if is_a_word else match["ordinal"] or match[0])
            is_alone = not re.search(r"\d-?[^\W\d]|[^\W\d]-?\d", text[max(start - 1, 0) : end + 2])
            word = self._synonyms.get(word, word) if is_alone else word
            tokens.append(Token(word, typed, start, end, bool(match["ordinal"]) and not is_a_word))
        return tokens

    def phrase_at(self, words: Sequence[str], at: int, name: str) -> int:
        """The length of the longest phrase of the list `name` that starts at word `at`, or 0."""
        return next((len(each) for each in self.phrases(name) if tuple(words[at : at + len(each)]) == each), 0)

    def phrase_before(self, words: Sequence[str], at: int, name: str) -> int:
        """The length of the longest phrase of the list `name` that ends just before word `at`, or 0."""
        return next((len(each) for each in self.phrases(name) if tuple(words[:at][-len(each) :]) == each), 0)

    def among(self, words: Sequence[str], *names: str) -> bool:
        firsts = {phrase[0] for name in names for phrase in self.phrases(name)}
        return any(self.phrase_at(words, at, name) for at, word in enumerate(words) if word in firsts for name in names)

    def _words(self, text: str) -> Words:
        """A lone word is replaced by its synonym, since an L by itself is a size, but the L of L-1 is not."""
        words = tuple(map(self._spelling, _WORD.findall(spaced(text).text)))
        return (self._synonyms.get(words[0], words[0]),) if len(words) == 1 else words

    def _spelling(self, word: str) -> str:
        if word[0].isdecimal():
            return word.replace(",", "").rstrip("0").rstrip(".") if "." in word else word.replace(",", "")
        word = with_plain_umlauts(word.casefold()).replace("'", "").replace("’", "")
        if word.endswith("s") and word not in self.vocabulary.grammar:
            word = word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else _PLURAL.sub("", word)
        word = word[:-2] + "y" if word.endswith("ie") and len(word) > 3 else word  # "Hoodie" must match "hoodies".
        return self._synonyms.get(word, word) if len(word) > 1 else word

    def _sorted_phrases(self, name: str) -> list[Words]:
        return sorted((self._words(each) or (each,) for each in self.vocabulary.words[name]), key=len, reverse=True)

    def _sorted_meanings(self, name: str) -> list[tuple[Words, str]]:
        meant = [(self._words(phrase), meaning) for phrase, meaning in self.vocabulary.meanings(name).items()]
        return sorted(meant, key=lambda pair: -len(pair[0]))


wordbook = lru_cache(maxsize=8)(Wordbook)
