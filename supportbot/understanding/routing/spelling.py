"""Mends misspellings of a bot's own words, which the encoder would otherwise take for other words."""

import re
from collections import Counter
from collections.abc import Iterable

from supportbot.understanding.routing.encoder import Encoder

_SHORT_WORD, _LONG_WORD = 4, 9


class Speller:
    def __init__(self, own_words: Iterable[str], other_words: Iterable[str], encoder: Encoder) -> None:
        self._encoder, self._own = encoder, frozenset(own_words)
        self._by_initial: dict[str, list[str]] = {}
        # Of two equally near words, the earlier wins, so the bot's own come first.
        for word in [*sorted(self._own), *sorted(set(other_words) - self._own)]:
            self._by_initial.setdefault(word[0], []).append(word)

    def mend(self, text: str) -> str:
        return re.sub(r"(?<![\w'’])[A-Za-z]{4,24}(?![\w'’])", lambda word: self._mended(word[0]), text)

    def _mended(self, typed: str) -> str:
        word = typed.lower()
        if word in self._own or self._encoder.knows(word):
            return typed
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extractOne

        candidates = self._by_initial.get(word[0], [])
        if len(word) == _SHORT_WORD:  # So short a word is only mended for swapped letters: any other slip is ambiguous.
            candidates = [each for each in candidates if sorted(each) == sorted(word)]
        # The built-in examples have typos on purpose, so a word among them may still be a slip for one of the bot's.
        if word in candidates:
            candidates = [each for each in candidates if each in self._own and not Counter(word) - Counter(each)]
        near = extractOne(word, candidates, scorer=OSA.distance, score_cutoff=1 + (len(word) >= _LONG_WORD))
        if not near or (near[1] > 1 and near[0] not in self._own):
            return typed
        is_inflection = word.startswith(near[0]) and word.endswith(("s", "d"))
        return typed if is_inflection else near[0]
