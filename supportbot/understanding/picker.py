"""Finds the item of a list that a customer's words describe."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from supportbot.language.lexicon import Lexicon, plain

_PRICE = re.compile(r"(?<=[$£€])\d+|\d+(?= ?(?:[$£€]|dollars|bucks|euros|pounds|quid))")


def described(said: Collection[str], descriptions: Sequence[str]) -> list[int]:
    """The items that have each of these words that tells any of them apart."""
    return _having(set(said), [set(plain(words).split()) for words in descriptions])


def mentioned(text: str, descriptions: Sequence[str], lexicon: Lexicon) -> list[int]:
    """In words that answer no question, one word may match by chance, so it takes a price or two in a row."""

    def marks(words: str) -> set[str]:
        return {*_PRICE.findall(words), *map(" ".join, pairwise(lexicon.substance(plain(words)).split()))}

    affirmed = [part for part in re.split(r"[,;!?\n]|\.(?!\d)", text) if not lexicon.starts(plain(part), "negations")]
    return _having({mark for part in affirmed for mark in marks(part)}, [marks(words) for words in descriptions])


def _having(said: set[str], items: Sequence[set[str]]) -> list[int]:
    telling = {word for word in said if 0 < sum(word in item for item in items) < len(items)}
    return [row for row, item in enumerate(items) if telling and telling <= item]
