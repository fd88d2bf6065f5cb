"""The word lists, in the forms that matching needs."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

import regex

from supportbot.language import Words

Keys = tuple[str, ...]
"""Consecutive tokens, each reduced by `key`."""

TOKEN = regex.compile(r"[\w.+-]{1,64}+@[\w@.-]*\w|\w+(?:(?!(?<=\d)-\d)['’-]\w+)*|\S|\n")
_ENDINGS = (("s", ""), ("es", ""), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"), ("ly", ""))
_SHORTEST_STEM = 4  # "Ted" and "Sally" are not inflections


def key(token: str) -> str:
    """Customers are free with letter case and apostrophes, so neither counts."""
    return token.casefold().replace("'", "").replace("’", "") or "'"


def has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def keys(text: str) -> Keys:
    return tuple(map(key, TOKEN.findall(text)))


@lru_cache(maxsize=4096)
def stems(word: str) -> frozenset[str]:
    """The word, and whatever it may be an inflection of."""
    bare = (word.removesuffix(ending) + restored for ending, restored in _ENDINGS if word.endswith(ending))
    return frozenset({word, *(stem for stem in bare if len(stem) >= _SHORTEST_STEM)})


def phrase_of(matched: str | None) -> str:
    """The phrase for which `any_of` matched this text."""
    return regex.sub(r"(?<=\w)[\s-](?=\w)", " ", matched or "")


def any_of(phrases: Iterable[str]) -> str:
    """A regular expression for the longest of the phrases that fits."""
    longest_first = sorted(phrases, key=len, reverse=True)
    spelled = (r"[\s-]".join(map(regex.escape, phrase.split())).replace("'", "['’]?") for phrase in longest_first)
    return f"(?:{'|'.join(spelled) or '(?!)'})"


class Phrases:
    """Phrases to look for among tokens. Lengths are in tokens, and 0 means that none fits."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = set(map(keys, phrases)) - {()}
        self._lengths = sorted(set(map(len, self._phrases)), reverse=True)
        self._single_words = {phrase[0] for phrase in self._phrases if len(phrase) == 1}
        self._firsts = {phrase[0] for phrase in self._phrases}
        self._lasts = {phrase[-1] for phrase in self._phrases}

    def __contains__(self, word: str) -> bool:
        return word in self._single_words

    def __iter__(self) -> Iterator[str]:
        return map(" ".join, self._phrases)

    def opening(self, words: Keys) -> int:
        if not words or words[0] not in self._firsts:
            return 0
        return next((n for n in self._lengths if n <= len(words) and words[:n] in self._phrases), 0)

    def closing(self, words: Keys) -> int:
        if not words or words[-1] not in self._lasts:
            return 0
        return next((n for n in self._lengths if n <= len(words) and words[-n:] in self._phrases), 0)

    def has_any(self, words: Iterable[str]) -> bool:
        return not self._single_words.isdisjoint(words)

    def among(self, words: Keys) -> bool:
        return any(
            word in self._firsts and self.opening(words[at : at + self._lengths[0]]) for at, word in enumerate(words)
        )

    def strip_start(self, words: Keys) -> Keys:
        while length := self.opening(words):
            words = words[length:]
        return words

    def strip_end(self, words: Keys) -> Keys:
        while length := self.closing(words):
            words = words[:-length]
        return words


# Every extractor and every redaction has its own `Vocabulary`, but a list is prepared only once.
_phrases = lru_cache(maxsize=1024)(Phrases)
_any_of = lru_cache(maxsize=128)(any_of)


@lru_cache(maxsize=32)
def _word_set(lines: tuple[str, ...]) -> frozenset[str]:
    return frozenset(key(" ".join(lines)).split())


class Vocabulary:
    def __init__(self, words: Words) -> None:
        self.words = words
        self._by_name: dict[str, Phrases] = {}

    def __getitem__(self, name: str) -> Phrases:
        if name not in self._by_name:
            self._by_name[name] = _phrases(tuple(self.words.get(name, ())))
        return self._by_name[name]

    def any_of(self, name: str) -> str:
        return _any_of(tuple(self.words[name]))

    def meanings(self, name: str) -> dict[str, str]:
        """What each phrase means, from a list whose entries read "meaning: phrase, phrase"."""
        entries = (entry.partition(":") for entry in self.words[name])
        return {
            phrase_of(phrase.strip().lower()): meaning.strip()
            for meaning, _, phrases in entries
            for phrase in phrases.split(",")
            if phrase.strip()
        }

    @cached_property
    def grammar(self) -> frozenset[str]:
        return _word_set(tuple(self.words["english_grammar"]))

    def is_remark(self, word: str) -> bool:
        """Whether the word belongs to a remark or a request, rather than to a value."""
        return word in self.grammar or not self._remarks.isdisjoint(stems(word))

    def is_everyday(self, word: str) -> bool:
        """Whether the word is common, but may well be a value too."""
        return word in self._everyday or word.removesuffix("s") in self._everyday

    def is_common(self, word: str) -> bool:
        return self.is_everyday(word) or self.is_remark(word)

    @cached_property
    def _remarks(self) -> frozenset[str]:
        return _word_set(tuple(self.words["english_remarks"]))

    @cached_property
    def _everyday(self) -> frozenset[str]:
        return _word_set(tuple(self.words["english_everyday"]))
