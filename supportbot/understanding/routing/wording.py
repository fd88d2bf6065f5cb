"""How alike two texts are in their wording: TF-IDF over words, word pairs and pieces of words."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from supportbot.language.spacing import with_plain_umlauts
from supportbot.system.cache import cached

METHOD_VERSION = 2  # This is in the cache key. Raise it, and the classifier's, when a change here alters the terms.
MAX_CHARACTERS = 2_000
PIECE_SIZES = (3, 4)

_WORD = regex.compile(r"[^\W\p{Han}]+|[\p{Han}\p{So}]")  # An emoji is a word, and so is a Chinese character.
_ROW = np.dtype(np.int32)


class WordingIndex:
    """Compares a text with all the examples at once."""

    def __init__(self, examples: Sequence[str]) -> None:
        self._by_phrases, self._by_pieces = _TermIndex(examples, _phrases), _TermIndex(examples, _pieces)

    def similarities(self, text: str) -> NDArray[np.float32]:
        """One value for each example, from 0 (nothing in common) to 1 (the same words)."""
        words = _split(text)
        return ((self._by_phrases.cosines(words) + self._by_pieces.cosines(words)) / 2).astype(np.float32)


class _TermIndex:
    """An inverted index, so that a comparison touches only the examples that share a term."""

    def __init__(self, examples: Sequence[str], terms_of: Callable[[list[str]], list[str]]) -> None:
        self._terms_of = terms_of
        self._size = len(examples)

        def index() -> dict[str, bytes]:
            rows_with: defaultdict[str, list[int]] = defaultdict(list)
            for row, example in enumerate(examples):
                for term in dict.fromkeys(terms_of(_split(example))):
                    rows_with[term].append(row)
            return {term: np.array(rows, dtype=_ROW).tobytes() for term, rows in rows_with.items()}

        self._rows_with = cached((METHOD_VERSION, terms_of.__name__, list(examples)), index)
        self._norms = np.sqrt(self._dot(list(self._rows_with.values())))

    def cosines(self, words: list[str]) -> NDArray[np.float64]:
        # Terms that no example has still lengthen the text's vector: they make it less like any of them.
        postings = [self._rows_with.get(term, b"") for term in dict.fromkeys(self._terms_of(words))]
        norm = math.sqrt(self._squared_idf([len(rows) // _ROW.itemsize for rows in postings]).sum())
        return self._dot(postings) / np.maximum(norm * self._norms, 1)

    def _dot(self, postings: list[bytes]) -> NDArray[np.float64]:
        """For each example, the sum of the squared weights of the given terms that it contains."""
        counts = [len(rows) // _ROW.itemsize for rows in postings]
        weights = np.repeat(self._squared_idf(counts), counts)
        return np.bincount(np.frombuffer(b"".join(postings), _ROW), weights, minlength=self._size).astype(np.float64)

    def _squared_idf(self, counts: list[int]) -> NDArray[np.float64]:
        idf: NDArray[np.float64] = 1 + np.log((1 + self._size) / (1 + np.array(counts)))
        return idf * idf


def _split(text: str) -> list[str]:
    return _WORD.findall(with_plain_umlauts(unicodedata.normalize("NFKC", text[:MAX_CHARACTERS]).casefold()))


def _phrases(words: list[str]) -> list[str]:
    return words + [f"{first} {second}" for first, second in pairwise(words)]


def _pieces(words: list[str]) -> list[str]:
    """Runs of characters, which survive typos, inflection and scripts that have no spaces."""
    padded = [f" {word} " for word in words]
    return [word[end - size : end] for word in padded for size in PIECE_SIZES for end in range(size, len(word) + 1)]
