"""Regular expressions from config, which may never hold up a turn."""

import logging
import time
from dataclasses import dataclass
from functools import cache

import regex

MAX_PATTERN_LENGTH = 500
MATCH_TRIES = 3
MAX_REPEATS = 100_000
MATCH_SECONDS = 0.1
FAIR_SECONDS = 0.0002
FAIR_SECONDS_PER_CHARACTER = 0.000002
RESERVE_REFILL_SECONDS = 1

log = logging.getLogger(__name__)


@dataclass
class _Reserve:
    """Time for a pattern's slow matches. One message can need thousands, so a limit on each alone bounds nothing."""

    seconds: float = MATCH_SECONDS
    refilled: float = 0

    def refill(self) -> None:
        now = time.monotonic()
        earned = MATCH_SECONDS * (now - self.refilled) / RESERVE_REFILL_SECONDS
        self.seconds, self.refilled = min(self.seconds + earned, MATCH_SECONDS), now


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
    compiled = _compiled(pattern, ignore_case)
    reserve = _reserve_of(pattern)
    reserve.refill()
    # Every match gets a fair share besides, so that one customer's text can't keep another's from matching.
    fair = FAIR_SECONDS + FAIR_SECONDS_PER_CHARACTER * len(text)
    for _ in range(MATCH_TRIES):
        began, allowed = time.thread_time(), fair + reserve.seconds
        try:
            return list(compiled.finditer(text, timeout=allowed, concurrent=False))
        except TimeoutError:
            if time.thread_time() - began < allowed / 2:
                continue  # the time-out counts the work of every thread, and this one had little part in it
            if reserve.seconds == MATCH_SECONDS:
                log.warning("The pattern %s took over %s s and was given up. Simplify it.", pattern, MATCH_SECONDS)
            return []
        finally:
            overrun = max(time.thread_time() - began - fair, 0)
            reserve.seconds = max(reserve.seconds - overrun, 0)
    return []


@cache
def _compiled(pattern: str, ignore_case: bool) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)


@cache
def _reserve_of(pattern: str) -> _Reserve:
    return _Reserve()


def sample(pattern: str | None) -> str | None:
    r"""A value that fits a simple pattern, to show a customer: ORD-12345 for `ORD-\d{5}`."""

    def filled(run: regex.Match[str]) -> str:
        return ("1234567890" if run["digits"] else "ABCDEFGHIJ" * 5)[: int(run["count"] or 1)]

    runs = r"(?:(?<digits>\\d|\[0-9\])|\[A-Z\])(?:\{(?<count>\d+)(?:,\d*)?\})?"
    value = regex.sub(runs, filled, pattern or "").strip("^$").replace("\\", "")
    return value if pattern and any(match[0] == value for match in matches(pattern, value)) else None
