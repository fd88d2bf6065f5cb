"""The word lists, in the forms that matching needs."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

import regex

from supportbot.language import Words
from supportbot.language.spacing import spaced, with_plain_umlauts

Keys = tuple[str, ...]
"""Consecutive tokens, each reduced by `key`."""

TOKEN = regex.compile(r"[\w.+-]{1,64}+@[\w@.-]*\w|\w+(?:(?!(?<=\d\p{L}{0,2})-\d)['’-]\w+)*|\S|\n")
_ENDINGS = (("s", ""), ("es", ""), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"), ("ly", ""))
_FORM_MARKS = {"[": "(?:", "]": ")?", "(": "(?:", "|": "|", ")": ")", " ": r"\s??"}
_SHORTEST_STEM = 4  # "Ted" and "Sally" are not inflections.
_SHORTEST_WITH_A_TYPO = 5


def key(token: str) -> str:
    """A token in the form used for matching, which ignores letter case and apostrophes."""
    return with_plain_umlauts(token.casefold()).replace("'", "").replace("’", "") or "'"


def keys(text: str) -> Keys:
    return tuple(map(key, TOKEN.findall(spaced(text).text)))


def has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


@lru_cache(maxsize=4096)
def stems(word: str) -> frozenset[str]:
    """The word, and whatever it may be an inflection of."""
    bare = (word.removesuffix(ending) + restored for ending, restored in _ENDINGS if word.endswith(ending))
    return frozenset({word, *(stem for stem in bare if len(stem) >= _SHORTEST_STEM)})


def any_of(phrases: Iterable[str]) -> str:
    """A regular expression for the longest of the phrases that fits."""
    longest_first = sorted(phrases, key=len, reverse=True)
    spelled = (r"[\s-]".join(map(regex.escape, phrase.split())).replace("'", "['’]?") for phrase in longest_first)
    return f"(?:{'|'.join(spelled) or '(?!)'})"


def any_form(forms: Iterable[str], parts: Mapping[str, str]) -> list[str]:
    """Regular expressions for forms such as "[am ]{day}. {month}", in which (a|b) is either and [a] is optional.

    `{name}` is one of the `parts`, and `{name:a|b}` marks a mention that has one of those words.
    """

    def piece(match: regex.Match[str]) -> str:
        if name := match["name"]:
            return parts[name] if match["own"] is None else f"(?P<{name}>{any_of(match['own'].split('|'))})"
        return _FORM_MARKS.get(match[0]) or regex.escape(match[0])

    return [regex.sub(r"\{(?P<name>\w+)(?::(?P<own>[^}]*))?\}|.", piece, form) for form in forms]


class Phrases:
    """Phrases to look for among tokens. `opening` and `closing` give the length in tokens of a match, or 0."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = set(map(keys, phrases)) - {()}
        self._lengths = sorted(set(map(len, self._phrases)), reverse=True)
        self._firsts, self._lasts = ({phrase[at] for phrase in self._phrases} for at in (0, -1))
        self.texts = frozenset(map(" ".join, self._phrases))
        self.words = frozenset(phrase[0] for phrase in self._phrases if len(phrase) == 1)

    def __contains__(self, word: str) -> bool:
        return word in self.words

    def opening(self, words: Keys) -> int:
        lengths = self._lengths if words and words[0] in self._firsts else None
        return next((n for n in lengths if n <= len(words) and words[:n] in self._phrases), 0) if lengths else 0

    def closing(self, words: Keys) -> int:
        lengths = self._lengths if words and words[-1] in self._lasts else None
        return next((n for n in lengths if n <= len(words) and words[-n:] in self._phrases), 0) if lengths else 0

    def among(self, words: Keys) -> bool:
        starts = (at for at, word in enumerate(words) if word in self._firsts)
        return any(self.opening(words[at : at + self._lengths[0]]) for at in starts)

    def strip_start(self, words: Keys) -> Keys:
        while length := self.opening(words):
            words = words[length:]
        return words

    def strip_end(self, words: Keys) -> Keys:
        while length := self.closing(words):
            words = words[:-length]
        return words


class Meanings(dict[str, str]):
    """What each phrase means, from a list whose entries read "meaning: phrase, phrase"."""

    def __init__(self, entries: Iterable[str]) -> None:
        for meaning, _, phrases in (entry.partition(":") for entry in entries):
            self.update({phrase.strip().lower(): meaning.strip() for phrase in phrases.split(",") if phrase.strip()})

    def of(self, matched: str) -> str:
        """The meaning of a text that `any_of(self)` matched, or "" for any other text."""
        return self.get(matched) or self.get(" ".join(matched.replace("-", " ").split()), "")


# Every extractor and every redaction has its own `Vocabulary`, but a list is prepared only once.
_phrases = lru_cache(maxsize=512)(Phrases)
_meanings = lru_cache(maxsize=64)(Meanings)
_any_of = lru_cache(maxsize=128)(any_of)
_word_set = lru_cache(maxsize=32)(lambda lines: frozenset(key(" ".join(lines)).split()))


class Vocabulary(dict[str | tuple[str, ...], Phrases]):
    """Gives the phrases of a list by its name, or those of several lists together."""

    def __init__(self, words: Words, restore: Callable[[str], str] = str) -> None:
        """`restore` gives a message the spelling of the lists, at the same length."""
        self.words, self.restore = words, restore
        self._grammars: dict[object, regex.Pattern[str]] = {}
        self.grammar, self._remarks, self._everyday = (
            _word_set(tuple(words[f"common_{name}"])) for name in ("grammar", "remarks", "everyday")
        )

    def __missing__(self, names: str | tuple[str, ...]) -> Phrases:
        lists = [names] if isinstance(names, str) else names
        return self.setdefault(names, _phrases(tuple(phrase for name in lists for phrase in self.words.get(name, ()))))

    def any_of(self, name: str) -> str:
        return _any_of(tuple(self.words[name]))

    def meanings(self, name: str) -> Meanings:
        return _meanings(tuple(self.words[name]))

    def compiled(self, grammar: Callable[["Vocabulary"], str]) -> regex.Pattern[str]:
        """A regular expression that is made from the lists. That is slow, so it waits for its first use."""
        if grammar not in self._grammars:
            self._grammars[grammar] = regex.compile(grammar(self))
        return self._grammars[grammar]

    def is_remark(self, word: str) -> bool:
        """Whether the word belongs to a remark or a request, rather than to a value."""
        return word in self.grammar or not self._remarks.isdisjoint(stems(word))

    def is_everyday(self, word: str) -> bool:
        """Whether the word is common, but may well be a value too."""
        return word in self._everyday or word.removesuffix("s") in self._everyday

    def is_common(self, word: str) -> bool:
        return self.is_everyday(word) or self.is_remark(word)

    def misspells(self, word: str, meant: str, slips: int) -> bool:
        from rapidfuzz.distance import OSA

        may_be_a_slip = len(meant) >= _SHORTEST_WITH_A_TYPO and word.isalpha() and not self.is_common(word)
        return may_be_a_slip and OSA.distance(word, meant, score_cutoff=slips) <= slips
