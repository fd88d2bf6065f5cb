"""Text from outside, made fit for a terminal or a spreadsheet."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

# Control characters start escape codes, and the bidirectional overrides can make text read as something else.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFD", text.replace("đ", "d").replace("Đ", "D"))
    return unicodedata.normalize("NFC", "".join(each for each in letters if not unicodedata.combining(each)))


def one_line(text: str, width: int = 70) -> str:
    """The text on one line, cut to `width` terminal columns. A Chinese character takes two."""
    flat = printable(" ".join(text.split()))
    columns = [*accumulate(_columns(each) for each in flat[: 2 * width])]
    return flat if max(columns, default=0) <= width else f"{flat[: bisect_left(columns, width)]}…"


def _columns(character: str) -> int:
    return 0 if unicodedata.combining(character) else 2 if unicodedata.east_asian_width(character) in "WF" else 1


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined_as_list(things: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(things[:-1])} {last} {things[-1]}" if things[1:] else "".join(things)


def spreadsheet_safe(cell: object) -> object:
    """Puts a quote before a cell that starts like a formula, which a spreadsheet would otherwise run."""
    if not isinstance(cell, str):
        return cell
    is_a_formula = cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or cell[:1] in ("\t", "\r")
    return f"'{printable(cell)}" if is_a_formula else printable(cell)
