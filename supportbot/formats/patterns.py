"""Regular expressions from the config, run under limits so that none can hold up a turn."""

import logging
import time
from functools import cache
from itertools import chain

import regex

MAX_PATTERN_LENGTH = 500
MAX_REPEATS = 100_000
MATCH_SECONDS = 0.1
_REST_SECONDS = 2
_MOST_CASE_CHANGES = 64
_ESCAPE_CLASS_OR_ANCHOR = regex.compile(r"(?P<anchor>[$^]|\\[AZzb])|\\[pP]\{[^}]*\}|\\.|\[\^?\]?(?:\\.|[^\]])*\]")
_LITERAL_PREFIX = regex.compile(r"(?:\(\?i\))?(?:\((?:\?:|\?P?<\w+>)?)?((?:(?:[\w#/ -]|\\[-.#/ ])(?![?*+{|]))*)")

log = logging.getLogger(__name__)
_timed_out: dict[str, tuple[float, int]] = {}
"""For each pattern that ran out of time, when it last did and on how long a text."""


def check_pattern(pattern: str) -> str:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValueError(f"the pattern is over {MAX_PATTERN_LENGTH} characters; shorten it")
    # Compiling unrolls counted repeats and has no time-out, so nested ones are bounded beforehand.
    repeats = 1
    for count in regex.findall(r"\)\s*\{(\d+)", pattern):
        repeats *= max(int(count), 1)
    if repeats * max(map(int, regex.findall(r"[^)\s]\s*\{(\d+)", pattern)), default=1) > MAX_REPEATS:
        raise ValueError(f"the pattern repeats more than {MAX_REPEATS:,} times; use smaller counts")
    try:
        matches_nothing = regex.fullmatch(pattern, "", timeout=MATCH_SECONDS)
    except (regex.error, TimeoutError, RecursionError) as error:
        raise ValueError(f"'{pattern}' is not a usable regular expression: {error}") from None
    if matches_nothing:
        raise ValueError(f"'{pattern}' matches empty text; require at least one character")
    return pattern


def matches(pattern: str, text: str, *, ignore_case: bool = False) -> list[regex.Match[str]]:
    """Every match in `text`, or none if finding them takes too long."""
    # One message may hold hundreds of such texts, so a pattern that has just run out of time skips any as long.
    when, length = _timed_out.get(pattern, (0, 0))
    if length and len(text) >= length and time.monotonic() < when + _REST_SECONDS:
        return []
    try:
        return list(_compiled(pattern, ignore_case).finditer(text, timeout=MATCH_SECONDS, concurrent=False))
    except TimeoutError:
        _timed_out[pattern] = time.monotonic(), len(text)
        log.warning("The pattern %s took over %s s and was given up. Simplify it.", pattern, MATCH_SECONDS)
        return []


@cache
def _compiled(pattern: str, ignore_case: bool) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)


def sample(pattern: str | None) -> str | None:
    r"""A value that fits a simple pattern, to show a customer: ORD-12345 for `ORD-\d{5}`."""

    def filled(run: regex.Match[str]) -> str:
        return ("1234567890" if run["digits"] else "ABCDEFGHIJ" * 5)[: int(run["count"] or 1)]

    runs = r"(?:(?<digits>\\d|\[0-9\])|\[A-Z\])(?:\{(?<count>\d+)(?:,\d*)?\})?"
    value = regex.sub(runs, filled, pattern or "").strip("^$").replace("\\", "")
    return value if pattern and any(match[0] == value for match in matches(pattern, value)) else None


class TokenPattern:
    """A field's pattern, for finding whole tokens in a sentence whatever their letter case."""

    def __init__(self, pattern: str) -> None:
        bare = _ESCAPE_CLASS_OR_ANCHOR.sub(lambda part: "" if part["anchor"] else part[0], pattern)
        self._whole = rf"\A(?:{pattern})\Z"
        self._token = rf"(?<![\w@]|\w-)(?!(?<=\d[.,:/])\d)(?:{bare})(?![\w@]|-\w|[.,:/]\d|\.\w+@)"
        prefix = _LITERAL_PREFIX.match(bare)
        self.prefix = prefix[1].replace("\\", "") if prefix else ""
        self.stem = self.prefix.rstrip("-_#/. ")
        # A bot may have many patterns, and most can be ruled out without being run.
        self._required = self.prefix.lower() if bare.startswith(self.prefix) and "|" not in bare else ""

    def matches(self, text: str) -> list[regex.Match[str]]:
        return matches(self._token, text, ignore_case=True) if self._required in text.lower() else []

    def loosely_prefixed(self, text: str) -> list[regex.Match[str]]:
        """Tokens that open with the prefix's letters, such as "ord 123". The group `rest` is what follows those."""
        if not any(map(str.isalpha, self.stem)) or self.stem.lower() not in text.lower():
            return []
        rest = r"[\p{Pd}\s_#:.]{0,3}(?P<rest>(?=\w*\d)\w++(?:-\w++)*+)(?![\w@]|/\w|[.,:]\d)"
        return list(_compiled(rf"(?<![\w@]|\w[-/]){regex.escape(self.stem)}{rest}", True).finditer(text))

    def is_distinctive(self, value: str) -> bool:
        """Whether the value would hardly match by chance, as a plain word or number might."""
        if not (any(map(str.isdecimal, value)) and any(map(str.isalpha, value))):
            return len(self.stem) > 1 and self.stem != self.prefix and not self.stem.isdecimal()
        return not any(self.in_matching_case(filler * len(value)) for filler in "a1")

    def in_matching_case(self, typed: str) -> str | None:
        """The text in a letter case in which it matches, if there is one."""
        if not matches(self._whole, typed, ignore_case=True):
            return None
        prefix = self.prefix if typed.lower().startswith(self.prefix.lower()) else ""
        rest = typed[len(prefix) :]
        mixed = (
            form
            for cut in range(min(len(rest), _MOST_CASE_CHANGES))
            for form in (rest[:cut].upper() + rest[cut:].lower(), rest[:cut].lower() + rest[cut:].upper())
        )
        return next((prefix + form for form in chain([rest], mixed) if matches(self._whole, prefix + form)), None)
