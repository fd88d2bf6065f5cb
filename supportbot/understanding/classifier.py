"""The intent classifier: kernel ridge regression on meaning and wording."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from supportbot.understanding.encoder import Encoder


@dataclass(frozen=True)
class Prediction:
    ranked: tuple[tuple[str, float], ...]
    """Every label with its probability, best first."""
    familiarity: float
    """From 0 to 1, how much the text is like the best label's examples at all."""


class Classifier:
    min_familiarity = 0.2

    def __init__(self, examples: Mapping[str, Sequence[str]], encoder: Encoder | None) -> None:
        self._labels = list(examples)
        self._texts = [text for texts in examples.values() for text in texts]
        self._targets = np.array([index for index, texts in enumerate(examples.values()) for _ in texts])
        self._encoder = encoder
        counts = Counter(term for text in self._texts for term in _terms(text))
        self._columns = {term: column for column, term in enumerate(counts)}
        self._idf = np.log((1 + len(self._texts)) / (1 + np.array(list(counts.values()), dtype=np.float32))) + 1
        self._words = np.array([self._word_vector(text) for text in self._texts])
        self._meanings = np.array([encoder.embed(text) if encoder else [] for text in self._texts])
        kernel = self._kernel(self._words @ self._words.T, self._meanings @ self._meanings.T)
        inverse = np.linalg.inv(kernel + 0.1 * np.eye(len(kernel)))
        one_hot = np.eye(len(self._labels))[self._targets]
        self._weights = inverse @ one_hot
        self._left_out = (one_hot - self._weights / np.diag(inverse)[:, None]).argmax(axis=1)

    @classmethod
    def fit(
        cls,
        examples: Mapping[str, Sequence[str]],
        encoder: Encoder | None,
        progress: Callable[[int, int], None] | None = None,
    ) -> Self:
        return cls(examples, encoder)

    def predict(self, text: str) -> Prediction:
        vector = self._word_vector(text)
        words = self._words[:, vector > 0] @ vector[vector > 0]
        meanings = self._meanings @ self._encoder.embed(text) if self._encoder else words
        scores = self._kernel(words, meanings) @ self._weights
        odds = np.exp(10 * (scores - scores.max()))
        order = np.argsort(-scores)
        return Prediction(
            tuple((self._labels[index], float(odds[index] / odds.sum())) for index in order),
            float(np.clip(meanings[self._targets == order[0]].max(initial=0) * scores.max(), 0, 1)),
        )

    def confusable(self) -> list[tuple[str, str, str]]:
        return [
            (text, self._labels[own], self._labels[given])
            for text, own, given in zip(self._texts, self._targets, self._left_out, strict=True)
            if own != given
        ]

    def _kernel(self, words: NDArray[np.float32], meanings: NDArray[np.float32]) -> NDArray[np.float32]:
        return (0.85 * np.exp(meanings - 1) + 0.15 * words).astype(np.float32) if self._encoder else words

    def _word_vector(self, text: str) -> NDArray[np.float32]:
        vector = np.zeros(len(self._columns), dtype=np.float32)
        vector[[self._columns[term] for term in _terms(text) if term in self._columns]] = 1
        vector *= self._idf
        vector /= np.linalg.norm(vector) or 1
        return vector


def _terms(text: str) -> set[str]:
    words = [f" {word} " for word in re.findall(r"\w+", text.casefold())]
    return {word[start : start + size] for word in words for size in (3, 4, 5) for start in range(len(word) - size + 1)}
