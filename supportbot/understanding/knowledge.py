"""Searches the help articles."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count, groupby
from typing import NamedTuple

import numpy as np

from supportbot.config.articles import Passage
from supportbot.language.lexicon import plain
from supportbot.language.spacing import spaced
from supportbot.understanding.routing.encoder import Encoder
from supportbot.understanding.routing.meaning import Embedded, MeaningIndex
from supportbot.understanding.routing.wording import WordingIndex

RELEVANT = 0.42
"""A passage that scores at least this is worth giving when nothing else answers."""
MOST_HITS = 20
MOST_PASSAGES_BY_SENTENCE = 3_000
"""A larger help centre is searched by headings and whole passages, which takes a third of the time to embed."""
_MEANING_SHARE = 0.75
_WORDS_ALONE_BOOST = 1.6  # This keeps the meaning of RELEVANT about the same without an encoder.


class Hit(NamedTuple):
    passage: Passage
    score: float


class ArticleSearch:
    def __init__(
        self, passages: Sequence[Passage], encoder: Encoder | None, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self._passages, self._has_encoder = passages, encoder is not None
        self.search_texts = _search_texts_of(passages)
        """For each passage, the texts that stand for it."""
        if not passages:
            return
        self._starts = np.cumsum([0, *map(len, self.search_texts[:-1])])
        by_article = groupby(zip(passages, self.search_texts, strict=True), key=lambda pair: pair[0].article)
        groups = [[text for _, texts in pairs for text in texts] for _, pairs in by_article]
        embedded, total = count(1), sum(map(len, groups))
        self._meaning = MeaningIndex(groups, encoder, lambda: progress(next(embedded), total) if progress else None)
        self._wording = WordingIndex([text for texts in groups for text in texts])

    def search(
        self,
        query: str,
        embedded: Embedded | None = None,
        least: float = RELEVANT,
        among: Callable[[Passage], bool] | None = None,
    ) -> list[Hit]:
        """The passages that score at least `least`, best first. `among` limits which passages are searched."""
        if not self._passages:
            return []
        wording = self._wording.similarities(query)
        blend = _MEANING_SHARE * self._meaning.similarities(query, embedded) + (1 - _MEANING_SHARE) * wording
        scores = np.maximum.reduceat(blend if self._has_encoder else wording * _WORDS_ALONE_BOOST, self._starts)
        rows = np.flatnonzero([*map(among, self._passages)]) if among else np.arange(len(scores))
        best = rows[np.argsort(-scores[rows])[:MOST_HITS]]
        return [Hit(self._passages[row], float(scores[row])) for row in best if scores[row] >= least]


def _search_texts_of(passages: Sequence[Passage]) -> list[list[str]]:
    """A question is like a title, a heading, an example or one sentence more often than like a whole passage."""
    articles_with = Counter(heading for _, heading in {(it.article, it.heading) for it in passages})
    search_texts, earlier = [], None
    for it in passages:
        title, heading = it.shown_title, it.shown_heading
        # A heading such as "Overview" means something only under its title.
        own = [f"{title}: {heading}" if articles_with[it.heading] > 1 else heading]
        own = own if not earlier or earlier.section != it.section else []
        opens_the_article = not earlier or earlier.article != it.article
        own = [title, *own] if opens_the_article and title != heading and " " in plain(title) else own
        by_sentence = len(passages) <= MOST_PASSAGES_BY_SENTENCE
        sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", it.text) if by_sentence else []
        long_enough = (each for each in sentences if len(spaced(each).text.split()) > 3)
        search_texts.append([*own, f"{title}. {heading}. {it.text}", *long_enough, *it.examples])
        earlier = it
    return search_texts
