"""Chinese has no spaces, and the rules go by words, so they read a copy with each character set apart."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("。、\u3000￥", "., ¥")
_NEEDS_WORK = re.compile(f"[{HAN}\uff01-\uff5e。、\u3000￥\u0300-\u036f]")
_CHARACTER = re.compile("(?s).[\u0300-\u036f]*")
_IS_HAN = re.compile(f"[{HAN}]").match
_GAP = re.compile(f"(?<=[{HAN}]) +(?=[{HAN},.?!:;])|(?<=[,.?!:;]) +(?=[{HAN}])")
_ENDS_A_CLAUSE = "，。！？；、"


class SpacedText(NamedTuple):
    """A copy of `typed` with Chinese characters set apart, full-width forms made ASCII, and accents composed."""

    text: str
    typed: str
    places: Sequence[int]
    """Where each character of `text`, and its end, stands in what was typed."""

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self.places[start], self.places[end]

    def as_typed(self, part: str) -> str:
        if self.text == self.typed:
            return part
        start = self.text.find(part)
        return unspaced(part) if start < 0 else self.typed[slice(*self.span(start, start + len(part)))]


def spaced(typed: str) -> SpacedText:
    if typed.isascii() or not _NEEDS_WORK.search(typed):
        return SpacedText(typed, typed, range(len(typed) + 1))
    parts, places, before = [], [], " "
    for match in _CHARACTER.finditer(typed):
        character = match[0]
        is_apart = (
            _IS_HAN(character) or before in _ENDS_A_CLAUSE or (_IS_HAN(before) and character not in _ENDS_A_CLAUSE)
        )
        gap = " " if is_apart and not (before.isspace() or character.isspace()) else ""
        parts.append(part := gap + unicodedata.normalize("NFC", character).translate(_TO_ASCII))
        places += [match.start()] * len(part)
        before = character
    return SpacedText("".join(parts), typed, [*places, len(typed)])


def with_pauses(typed: str) -> str:
    """A space that is typed between Chinese characters does the work of a comma."""
    return typed if typed.isascii() else re.sub(f"(?<=[{HAN}]) (?=[{HAN}])", "，", typed)


def unspaced(text: str) -> str:
    return text if text.isascii() else _GAP.sub("", text)


def is_han(word: str) -> bool:
    return _IS_HAN(word) is not None


def with_plain_umlauts(text: str) -> str:
    """Spells umlauts out, so that "zurück" matches "zurueck"."""
    return text if text.isascii() else text.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")
