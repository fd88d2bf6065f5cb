"""Restores the standard spelling of a message: accents that were left out, and simplified Chinese characters."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise

from supportbot.formats.text import unaccented
from supportbot.language.spacing import HAN

_WORD = re.compile(r"(?<![\w@])(?<!\w[.-])[^\W\d_]+(?![\w@]|[.-]\w)")  # This skips addresses and ids.
_UNIGRAM_WEIGHT = 0.1  # The weight of a word's own frequency, beside how often it follows the word before.


class AccentRestorer:
    """Picks the likeliest accents by the word pairs in a language's own texts. The text keeps its length."""

    def __init__(self, texts: Iterable[str]) -> None:
        runs = [["", *_WORD.findall(text.lower()), ""] for text in texts]
        self._counts = Counter(word for run in runs for word in run)
        self._pairs = Counter(pair for run in runs for pair in pairwise(run))
        self._total, self._spellings = self._counts.total(), defaultdict(list)
        for word in self._counts:
            self._spellings[unaccented(word)].append(word)

    def __call__(self, text: str) -> str:
        matches, has_accents = [*_WORD.finditer(text)], unaccented(text) != text
        choices = [self._choices(match[0].lower(), has_accents) for match in matches]
        letters = list(text)
        for match, word in zip(matches, self._likeliest(choices), strict=True):
            if len(word) == len(match[0]):
                pairs = zip(match[0], word, strict=True)
                letters[match.start() : match.end()] = [new.upper()[0] if old.isupper() else new for old, new in pairs]
        return "".join(letters)

    def _choices(self, word: str, has_accents: bool) -> list[str]:
        """Someone who types accents means a known word as it stands."""
        return [word] if has_accents and word in self._counts else self._spellings.get(word) or [word]

    def _likeliest(self, choices: list[list[str]]) -> list[str]:
        """A Viterbi search: one word from each list of choices. The empty word marks the text's start and end."""
        scores, trail = {"": 0.0}, []
        for words in [*choices, [""]]:
            best = {
                word: max((score + self._log_chance(it, word), it) for it, score in scores.items()) for word in words
            }
            scores = {word: score for word, (score, _) in best.items()}
            trail.append(best)
        run = [""]
        for best in reversed(trail[1:]):
            run.append(best[run[-1]][1])
        return run[:0:-1]

    def _log_chance(self, before: str, word: str) -> float:
        following = self._pairs[before, word] / (self._counts[before] + 1)
        return math.log(following + _UNIGRAM_WEIGHT * (self._counts[word] + 1) / self._total)


def simplified(text: str) -> str:
    return re.sub(f"[{HAN}]", lambda character: _simplified(character[0]), text)


@cache
def _simplified(character: str) -> str:
    return _converter()(character)[:1]


@cache
def _converter() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert
