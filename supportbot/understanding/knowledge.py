"""Searches the help articles."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from supportbot.config.articles import Passage
from supportbot.understanding.routing.encoder import Encoder
from supportbot.understanding.routing.meaning import Embedded, MeaningIndex
from supportbot.understanding.routing.wording import WordingIndex

RELEVANT = 0.42
"""From this score a passage is worth giving when nothing else answers."""
_MEANING_SHARE = 0.75
_WORDS_ALONE_BOOST = 1.6  # so that RELEVANT means about the same without an encoder


class Hit(NamedTuple):
    passage: Passage
    score: float


class Knowledge:
    def __init__(self, passages: Sequence[Passage], encoder: Encoder | None) -> None:
        self._passages, self._has_encoder = passages, encoder is not None
        if not passages:
            return
        facets = [facets_of(passage) for passage in passages]
        self._starts = np.cumsum([0, *map(len, facets[:-1])])
        by_article = groupby(zip(passages, facets, strict=True), key=lambda pair: pair[0].article)
        groups = [[text for _, texts in pairs for text in texts] for _, pairs in by_article]
        self._meaning = MeaningIndex(groups, encoder, lambda: None)
        self._wording = WordingIndex([text for texts in facets for text in texts])

    def search(self, query: str, embedded: Embedded | None = None, least: float = RELEVANT) -> list[Hit]:
        """The passages that score at least so much, best first."""
        if not self._passages:
            return []
        wording = self._wording.similarities(query)
        blend = _MEANING_SHARE * self._meaning.similarities(query, embedded) + (1 - _MEANING_SHARE) * wording
        scores = np.maximum.reduceat(blend if self._has_encoder else wording * _WORDS_ALONE_BOOST, self._starts)
        return [Hit(self._passages[row], float(scores[row])) for row in np.argsort(-scores) if scores[row] >= least]


def facets_of(passage: Passage) -> list[str]:
    """A question is like a heading, an example or one sentence more often than like a whole passage."""
    sentences = [sentence for sentence in re.split(r"(?<=[.!?])\s+|\n", passage.text) if len(sentence.split()) > 3]
    return [passage.heading, f"{passage.article}. {passage.heading}. {passage.text}", *sentences, *passage.examples]
