"""Card numbers and IBANs, which are found only to be masked."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import regex

IsCalled = Callable[[int], bool]
"""Whether the customer calls the number at a position a card or an IBAN. Then even a mistyped one is private."""

_GAP = r"[\s\p{Cf}\p{Pd}._/·]"
_DIGIT_RUN = regex.compile(rf"(?P<group>\d++)(?:(?P<gap>{_GAP}{{1,3}})(?P<group>\d++))*+")
_ISSUED = regex.compile(
    r"4(?:\d{12}|\d{15}|\d{18})"  # Visa
    r"|(?:2[2-7]|5[1-5]|8[12])\d{14}"  # Mir, Mastercard, RuPay
    r"|3[47]\d{13}"  # American Express
    r"|3[0689]\d{12}(?:\d\d)?"  # Diners Club
    r"|(?:35|5[06-8]|6\d)\d{14,17}"  # JCB, Maestro, Discover, UnionPay
)
_CARD_LENGTHS = range(13, 20)
_CALLED_CARD_LENGTHS = range(12, 25)
_GROUPINGS = ([4, 4, 4, 4], [4, 6, 5], [4, 6, 4])
_GLUED_LENGTHS = (19, 20, 23)  # These are sixteen digits followed by a security code, an expiry date or both.
_IBAN = regex.compile(
    rf"(?i)(?<![^\W_])(?=[a-z]{{2}}[ -]?\d\d)(?P<part>[a-z\d]++)(?:{_GAP}{{1,2}}(?P<part>[a-z\d]++)){{0,16}}"
)
_IBAN_LENGTHS = range(15, 35)


@dataclass(frozen=True)
class Card:
    start: int
    end: int
    digits: str
    is_genuine: bool
    """Whether the number's issuer, length and check digit are right."""


def find_cards(text: str, is_called: IsCalled) -> Iterator[Card]:
    for run in _DIGIT_RUN.finditer(text):
        groups = ["".join(str(int(digit)) for digit in group) for group in run.captures("group")]
        sizes, spans = list(map(len, groups)), run.spans("group")
        is_a_phone = text[run.start() - 1 : run.start()] == "+" and sum(sizes) <= 15
        if sum(sizes) < _CALLED_CARD_LENGTHS.start or is_a_phone:
            continue
        has_one_separator = len(set(run.captures("gap"))) <= 1
        first, found = 0, False
        while first < len(groups):
            count = _genuine_groups(groups[first : first + _CARD_LENGTHS.stop], whole=has_one_separator and not first)
            if count:
                found = True
                digits = "".join(groups[first : first + count])
                shown = digits if _is_genuine(digits) else digits[:16]
                yield Card(spans[first][0], spans[first + count - 1][1], shown, is_genuine=True)
            first += count or 1
        if not found and (count := _mistyped_groups(sizes, is_called(run.start()), run.captures("gap"))):
            yield Card(run.start(), spans[count - 1][1], "".join(groups[:count]), is_genuine=False)


def _genuine_groups(groups: Sequence[str], *, whole: bool) -> int:
    """How many of the leading groups make a card number. Others may follow, such as its expiry date."""
    if len(groups[0]) in _GLUED_LENGTHS and _is_genuine(groups[0][:16]):
        return 1
    for count in range(1, len(groups) + 1):
        sizes = list(map(len, groups[:count]))
        if sum(sizes) not in _CARD_LENGTHS:
            continue
        # Out of a row of phone numbers or dates, one stretch in ten would pass the check.
        is_regular = sizes in _GROUPINGS or (len(set(sizes[:-1])) <= 1 and sizes[-1] <= sizes[0]) or min(sizes) >= 4
        if (is_regular or (whole and count == len(groups))) and _is_genuine("".join(groups[:count])):
            return count
    return 0


def _mistyped_groups(sizes: list[int], is_called: bool, gaps: Sequence[str]) -> int:
    """How many of the leading groups look like a card number, although they fail the check."""
    for grouping in _GROUPINGS:
        count = len(grouping)
        slips = sum(abs(size - expected) for size, expected in zip(sizes, grouping, strict=False))
        stands_alone = len(sizes) == count or (len(sizes) > count and sizes[count] < 4)
        if slips <= 1 and stands_alone and len(set(gaps[: count - 1])) == 1:
            return count
    has_a_date = "/" in gaps[:2] or (sizes[:3] in ([4, 2, 2], [2, 2, 4]) and len(sizes) > 3)
    return len(sizes) if is_called and sum(sizes) in _CALLED_CARD_LENGTHS and not has_a_date else 0


def _is_genuine(digits: str) -> bool:
    if not _ISSUED.fullmatch(digits):
        return False
    from stdnum import luhn

    return luhn.is_valid(digits)


def find_ibans(text: str, is_called: IsCalled) -> Iterator[tuple[int, int]]:
    end = 0
    for match in _IBAN.finditer(text, overlapped=True):
        parts = match.captures("part")
        # The words that follow an IBAN look like more of it, so each possible end is tried.
        counts = [count for count in range(1, len(parts) + 1) if len("".join(parts[:count])) in _IBAN_LENGTHS]
        if match.start() < end or not counts:
            continue
        from stdnum import iban

        count = next((count for count in counts if iban.is_valid("".join(parts[:count]), check_country=False)), 0)
        if not count and is_called(match.start()):
            count = max((count for count in counts if not parts[count - 1].isalpha()), default=0)
        if count:
            end = match.ends("part")[count - 1]
            yield match.start(), end
