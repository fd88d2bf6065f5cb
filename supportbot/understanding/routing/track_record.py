"""Where the router has been right and wrong about real messages, and so where to trust it less.

A real message that is out of scope often sits among the requests, and as an example it would push them away too. So
such messages are not learned with the examples. They only check the router's answer.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from supportbot.errors import SupportbotError
from supportbot.system.cache import cached
from supportbot.understanding.routing.classifier import MAX_EXAMPLES, Progress
from supportbot.understanding.routing.encoder import Encoder
from supportbot.understanding.routing.meaning import Embedded, MeaningIndex
from supportbot.understanding.routing.wording import WordingIndex

METHOD_VERSION = 2  # This is in the cache key. Raise it when a change here or in the router's decision alters a fit.
MOST_FITTED = 3_000  # A fit's time grows with the cube of this, so more messages are sampled.

# These were chosen by cross-validation on the rows that benchmarks/review.py sends, not on those that it measures.
_BY_SHARE, _BY_FAMILIARITY, _VARIANCE = 0.25, 1.5, 10
_NEWTON_STEPS = 8


class Guess(NamedTuple):
    """The router's first guess at a text, going by the examples alone."""

    label: str
    share: float
    familiarity: float
    is_sure: bool

    @property
    def log_odds(self) -> float:
        """Of being right, before the record is consulted."""
        share = min(max(self.share, 0.01), 0.9999)
        return _BY_SHARE * math.log(share / (1 - share)) + _BY_FAMILIARITY * self.familiarity


Guesser = Callable[[str, Embedded], Guess | None]


class TrackRecord:
    """A logistic regression of whether a guess is right, on its topic and on the text's wording.

    Meaning is left out: it is what misled the router, and wording is better at telling a wish from a question about it.
    """

    def __init__(
        self,
        messages: Mapping[str, Sequence[str]],
        encoder: Encoder | None,
        guess: Guesser,
        guess_key: object,
        progress: Progress | None,
    ) -> None:
        """`messages` are listed by their true label. `guess_key` holds all that `guess` depends on, for the cache."""
        self._labels = [label for label, texts in messages.items() for _ in texts]
        self._texts = [text for texts in messages.values() for text in texts]
        if (size := len(self._texts)) > MAX_EXAMPLES:
            raise SupportbotError(f"There are {size:,} messages under 'reviewed'; keep at most {MAX_EXAMPLES:,}.")
        embedded, report = count(1), progress or (lambda done, total: None)
        self._wording = WordingIndex(self._texts)
        self._meaning = MeaningIndex(messages.values(), encoder, lambda: report(next(embedded), size))
        weights, self._by_topic = cached((METHOD_VERSION, guess_key, messages), lambda: self._fit(guess))
        self._by_wording = np.array(weights)

    def trust(self, text: str, guess: Guess) -> float:
        """How likely the guess is to be right."""
        correction = self._by_topic.get(guess.label, 0) + self._wording.similarities(text) @ self._by_wording
        return float(_sigmoid(guess.log_odds + correction))

    def nearest(self, text: str, embedded: Embedded) -> tuple[str, float]:
        """The true label of the message that is most like the text, and how alike the two are."""
        similarities = np.maximum(self._meaning.similarities(text, embedded), self._wording.similarities(text))
        return self._labels[int(similarities.argmax())], float(similarities.max())

    def _fit(self, guess: Guesser) -> tuple[list[float], dict[str, float]]:
        """Returns the log-odds to add for being worded like each message, and for each topic."""
        texts, weights = self._texts, np.zeros(len(self._texts))
        sample = range(0, len(texts), math.ceil(len(texts) / MOST_FITTED))
        guesses = {row: it for row in sample if (it := guess(texts[row], {texts[row]: self._meaning.vectors[row]}))}
        if not guesses:
            return weights.tolist(), {}
        # A topic that was only ever offered is not held to account as a whole.
        rows, topics = [*guesses], sorted({it.label for it in guesses.values() if it.is_sure})
        is_about = np.array([[it.label == topic for topic in topics] for it in guesses.values()], dtype=float)
        kernel = is_about @ is_about.T + [self._wording.similarities(texts[row])[rows] for row in rows]
        log_odds = np.array([it.log_odds for it in guesses.values()])
        were_right = np.array([it.label == self._labels[row] for row, it in guesses.items()])
        weights[rows] = _VARIANCE * _logistic(_VARIANCE * kernel, log_odds, were_right)
        return weights.tolist(), dict(zip(topics, (weights[rows] @ is_about).tolist(), strict=True))


def _logistic(
    kernel: NDArray[np.float64], log_odds: NDArray[np.float64], outcomes: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Newton's method for the weights whose product with a text's kernel row corrects its log-odds."""
    weights = np.zeros(len(outcomes))
    for _ in range(_NEWTON_STEPS):
        correction = kernel @ weights
        chances = _sigmoid(log_odds + correction)
        slopes = chances * (1 - chances)
        curvature = np.eye(len(outcomes)) + slopes[:, None] * kernel
        weights[:] = np.linalg.solve(curvature, slopes * correction + outcomes - chances)
    return weights


def _sigmoid(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
