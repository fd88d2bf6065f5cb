"""Mends misspellings of a bot's own words, which the encoder would otherwise take for other words."""

import re
from collections.abc import Iterable

from supportbot.understanding.routing.encoder import Encoder

_LONG_WORD = 9


class Speller:
    def __init__(self, vocabulary: Iterable[str], encoder: Encoder) -> None:
        self._encoder = encoder
        self._by_initial: dict[str, list[str]] = {}
        for word in sorted(vocabulary):
            self._by_initial.setdefault(word[0], []).append(word)

    def mend(self, text: str) -> str:
        return re.sub(r"(?<![\w'’])[A-Za-z]{5,24}(?![\w'’])", lambda word: self._mended(word[0]), text)

    def _mended(self, typed: str) -> str:
        word = typed.lower()
        if self._encoder.knows(word):
            return typed
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extractOne

        candidates = self._by_initial.get(word[0], [])
        near = extractOne(word, candidates, scorer=OSA.distance, score_cutoff=1 + (len(word) >= _LONG_WORD))
        is_inflection = near and word.startswith(near[0]) and word.endswith(("s", "d"))
        return typed if not near or not near[1] or is_inflection else near[0]
