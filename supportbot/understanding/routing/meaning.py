"""How alike two texts are in their meaning: the cosine of their sentence vectors."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from supportbot.system.cache import cached
from supportbot.understanding.routing.encoder import Encoder

MOST_THREADS = 8
Embedded = dict[str, NDArray[np.float32]]
"""The vectors made for one message so far, so that the router and the search of articles share them."""


class MeaningIndex:
    """Compares a text with all the examples at once. With no encoder, no text is like any other."""

    def __init__(self, groups: Iterable[Sequence[str]], encoder: Encoder | None, on_embed: Callable[[], None]) -> None:
        """Each group of examples is cached by itself, so that an edit to one leaves the rest embedded."""
        self._encoder = encoder
        self._blank = encoder.embed("") if encoder else np.zeros(0, dtype=np.float32)
        # A vector tells encoders apart where a name can't: the files in a folder may have been replaced.
        self.fingerprint = (encoder.name if encoder else None, self._blank.tobytes().hex())
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:  # The encoder holds no GIL.
            grouped_vectors = [self._embed_group(texts, on_embed, threads) for texts in groups]
        self._vectors = np.vstack(grouped_vectors)
        self._group_sums = np.array([vectors.sum(axis=0) for vectors in grouped_vectors])

    def similarities(self, text: str, embedded: Embedded | None = None) -> NDArray[np.float32]:
        """One value for each example, from about 0 (unrelated) to 1 (the same)."""
        embedded = {} if embedded is None else embedded
        if text not in embedded:
            embedded[text] = self._embed(text)
        return self._vectors @ embedded[text]

    @property
    def vectors(self) -> NDArray[np.float32]:
        return self._vectors

    def similarities_among_examples(self, rows: slice) -> NDArray[np.float32]:
        return self._vectors[rows] @ self._vectors.T

    def similarities_among_groups(self) -> NDArray[np.float32]:
        lengths = np.linalg.norm(self._group_sums, axis=1, keepdims=True)
        directions: NDArray[np.float32] = self._group_sums / np.maximum(lengths, 1e-6)
        return directions @ directions.T

    def _embed(self, text: str) -> NDArray[np.float32]:
        vector = self._encoder.embed(text) if self._encoder else self._blank
        # All that the encoder can't read gets the blank vector, by which 👍 would mean the same as 👎.
        return np.zeros_like(vector) if np.array_equal(vector, self._blank) else vector

    def _embed_group(
        self, texts: Sequence[str], on_embed: Callable[[], None], threads: Executor
    ) -> NDArray[np.float32]:
        def embed_all() -> bytes:
            vectors = []
            for vector in threads.map(self._embed, texts):
                vectors.append(vector)
                on_embed()
            return np.array(vectors, dtype=np.float32).tobytes()

        stored = cached((self.fingerprint, list(texts)), embed_all)
        return np.frombuffer(stored, dtype=np.float32).reshape(len(texts), len(self._blank))
