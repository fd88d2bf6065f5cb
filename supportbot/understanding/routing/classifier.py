"""The intent classifier: kernel ridge regression on what a text means and how it is worded."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from supportbot.errors import SupportbotError
from supportbot.system.cache import cached
from supportbot.understanding.routing import alignment, ridge
from supportbot.understanding.routing.alignment import AlignmentIndex
from supportbot.understanding.routing.encoder import Encoder
from supportbot.understanding.routing.meaning import Embedded, MeaningIndex
from supportbot.understanding.routing.wording import WordingIndex

MAX_EXAMPLES = 25_000  # A fit's memory grows with the square of this, and its time with the cube.
METHOD_VERSION = 3  # This is in the cache key. Raise it when a change here or in an import alters a fit.

# These were chosen on the training and validation rows of the datasets in benchmarks/intents.py.
WORDING_SHARE = 0.3
_WORDING_SHARE_ACROSS = 0.1  # Two languages share only names and the odd word.
PENALTY = 0.03
BALANCE = 0.6  # At 0 a label with many examples crowds out one with few. At 1 it has no advantage at all.
KINSHIP = 0.5  # This much of a label's score also counts for the labels that are like it.
MIN_FAMILIARITY = 0.35
MIN_FAMILIARITY_ON_WORDS = 0.22

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Prediction:
    ranked: tuple[tuple[str, float], ...]
    """Every label with its probability, best first, supposing that one of them is right."""
    familiarity: float
    """From 0 to 1, how much the text is like the best label's examples at all. Low for out-of-scope text."""
    nearness: Mapping[str, float] = field(default_factory=dict)
    """For each label, how near in meaning its nearest example is."""
    off_topic_likeness: float = 0
    """How near the text is to a real message that was marked out of scope, or 0 if anything else is nearer."""

    @classmethod
    def of(cls, odds: Mapping[str, float], familiarity: float) -> Self:
        total = sum(odds.values()) or 1
        ranked = sorted(((label, odd / total) for label, odd in odds.items()), key=lambda pair: -pair[1])
        return cls(tuple(ranked), familiarity)


class Classifier:
    """Make one with `fit`. It never changes afterwards, so threads can share it."""

    def __init__(
        self,
        examples: dict[str, list[str]],
        encoder: Encoder | None,
        progress: Progress,
        wording_share: float,
        aligns: bool,
    ) -> None:
        self._wording_share = _WORDING_SHARE_ACROSS if aligns and encoder else wording_share
        self.min_familiarity = MIN_FAMILIARITY if encoder else MIN_FAMILIARITY_ON_WORDS
        self._labels = list(examples)
        self._texts = [text for texts in examples.values() for text in texts]
        self._label_of = np.repeat(np.arange(len(examples)), [len(texts) for texts in examples.values()])
        self._starts = np.searchsorted(self._label_of, np.arange(len(examples)))

        size, embedded = len(self._texts), count(1)  # Each example is two steps: embedding it and solving for it.
        self._wording = WordingIndex(self._texts)
        self._meaning = MeaningIndex(examples.values(), encoder, lambda: progress(next(embedded), 2 * size))
        aligns = aligns and sum(map(len, self._texts)) <= alignment.MOST_CHARACTERS
        self._alignment = (
            AlignmentIndex([*examples.values()], encoder, self._meaning.fingerprint) if encoder and aligns else None
        )
        # Evidence that is split among related labels should beat one stray match elsewhere.
        self._sharing = np.eye(len(examples), dtype=np.float32) + KINSHIP * self._meaning.similarities_among_groups()
        self._sharing /= np.sqrt(self._sharing.diagonal())  # This keeps the gaps between scores about as they were.

        self.key = METHOD_VERSION, wording_share, aligns, PENALTY, BALANCE, KINSHIP, self._meaning.fingerprint, examples
        weights = cached(self.key, lambda: self._solve(lambda solved: progress(size + solved, 2 * size)))
        self._weights = np.frombuffer(weights, dtype=np.float32).reshape(size, len(examples))

    @classmethod
    def fit(
        cls,
        examples: Mapping[str, Sequence[str]],
        encoder: Encoder | None,
        progress: Progress | None = None,
        wording_share: float = WORDING_SHARE,
        *,
        is_across_languages: bool = False,
    ) -> Self:
        """Fit to each label's texts, or load the same fit from the cache. With no encoder, only wording counts.

        Blank and repeated texts are ignored, and so is a label that has no others.
        `progress` gets the steps done and their total, and is not called if the fit was cached.
        """
        distinct = {label: list(dict.fromkeys(filter(str.strip, texts))) for label, texts in examples.items()}
        size = sum(map(len, distinct.values()))
        if not 0 < size <= MAX_EXAMPLES:
            raise SupportbotError(f"There are {size:,} examples to learn from; give between 1 and {MAX_EXAMPLES:,}.")
        usable = {label: texts for label, texts in distinct.items() if texts}
        return cls(usable, encoder, progress or (lambda done, total: None), wording_share, is_across_languages)

    def predict(self, text: str, embedded: Embedded | None = None) -> Prediction:
        by_meaning, by_wording = self._meaning.similarities(text, embedded), self._wording.similarities(text)
        scores = (
            self._kernel(self._alignment.similarities(text) if self._alignment else by_meaning, by_wording)
            @ self._weights
        )
        support = scores @ self._sharing
        order = np.argsort(-support, kind="stable")
        probabilities = _probabilities(support)
        # The score alone is high for whichever label is least unlike a strange text; the nearest example alone
        # is high for any text on the same topic. Their geometric mean needs both.
        nearest = np.maximum(by_meaning, by_wording)[self._label_of == order[0]].max()
        return Prediction(
            ranked=tuple((self._labels[label], float(probabilities[label])) for label in order),
            familiarity=math.sqrt(np.clip(nearest * scores[order[0]], 0, 1)),
            nearness=dict(zip(self._labels, np.maximum.reduceat(by_meaning, self._starts).tolist(), strict=True)),
        )

    def _solve(self, on_solved: Callable[[int], None]) -> bytes:
        aligned = self._alignment.similarities_among_examples() if self._alignment else None

        def kernel_rows(rows: slice) -> NDArray[np.float32]:
            by_wording = np.array([self._wording.similarities(text) for text in self._texts[rows]])
            on_solved(rows.stop)
            by_meaning = self._meaning.similarities_among_examples(rows) if aligned is None else aligned[rows]
            return self._kernel(by_meaning, by_wording)

        one_hot = np.eye(len(self._labels), dtype=np.float32)[self._label_of]
        # Alignments are no true kernel, and the solver needs one with no negative eigenvalue.
        lowest = 0 if aligned is None else np.linalg.eigvalsh(kernel_rows(slice(0, len(aligned))))[0]
        solution = ridge.solve(kernel_rows, one_hot, PENALTY - min(float(lowest), 0))
        # A label's function is longer the more examples it has, which lifts its score for every text.
        scale = (solution.norms.mean() / solution.norms) ** BALANCE
        return np.asarray(solution.weights * scale, dtype=np.float32).tobytes()

    def _kernel(self, by_meaning: NDArray[np.float32], by_wording: NDArray[np.float32]) -> NDArray[np.float32]:
        """A blend of two Gaussian kernels: on unit vectors, the squared distance is 2 - 2·cosine."""
        share = self._wording_share
        return np.asarray((1 - share) * np.exp(2 * (by_meaning - 1)) + share * np.exp(by_wording - 1), dtype=np.float32)


def _probabilities(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """A softmax, sharper the more labels there are, since every unlikely one takes a little.

    The sharpness is not fitted to the examples: those that one author writes are too alike to calibrate on.
    """
    sharpness = max(10, 4 * math.log(len(scores)))
    odds: NDArray[np.float32] = np.exp(sharpness * (scores - scores.max()))
    return odds / float(odds.sum())
