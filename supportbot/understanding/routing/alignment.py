"""How alike two texts are word by word in meaning. Across languages, this does what wording does within one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from supportbot.system.cache import cached
from supportbot.understanding.routing.encoder import Encoder

MOST_CHARACTERS = 60_000
"""Alignment is used only if the examples total at most this. More would slow each message, and need it less."""


class AlignmentIndex:
    """Pairs each token with its nearest in the other text, both ways round, and takes the mean."""

    def __init__(self, groups: Sequence[Sequence[str]], encoder: Encoder, fingerprint: object) -> None:
        def tokens_of(texts: Sequence[str]) -> list[bytes]:
            key = (fingerprint, "token vectors", list(texts))
            return cached(key, lambda: [encoder.tokens(text).astype(np.float16).tobytes() for text in texts])

        self._encoder, width = encoder, len(encoder.embed(""))
        own = [np.frombuffer(it, np.float16).reshape(-1, width) for texts in groups for it in tokens_of(texts)]
        self._vectors, self._lengths = np.vstack(own, dtype=np.float32), np.array([*map(len, own)])
        self._starts = np.cumsum(self._lengths) - self._lengths

    def similarities(self, text: str) -> NDArray[np.float32]:
        return self._aligned(self._encoder.tokens(text))

    def similarities_among_examples(self) -> NDArray[np.float32]:
        return np.array([self._aligned(tokens) for tokens in np.split(self._vectors, self._starts[1:])])

    def _aligned(self, tokens: NDArray[np.float32]) -> NDArray[np.float32]:
        pairs = tokens @ self._vectors.T
        for_the_text = np.maximum.reduceat(pairs, self._starts, axis=1).mean(axis=0)
        for_the_example = np.add.reduceat(pairs.max(axis=0), self._starts) / self._lengths
        return np.asarray((for_the_text + for_the_example) / 2, dtype=np.float32)
