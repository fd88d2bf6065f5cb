"""Regular expressions from config, which may never hold up a turn."""

import logging

import regex

MAX_PATTERN_LENGTH = 500
MAX_REPEATS = 100_000
MATCH_SECONDS = 0.1

log = logging.getLogger(__name__)


def check_pattern(pattern: str) -> str:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValueError(f"the pattern is over {MAX_PATTERN_LENGTH} characters; shorten it")
    # Compiling unrolls counted repeats and has no time-out, so nested ones are bounded beforehand.
    repeats = 1
    for count in regex.findall(r"\)\{(\d+)", pattern):
        repeats *= max(int(count), 1)
    if repeats * max(map(int, regex.findall(r"[^)]\{(\d+)", pattern)), default=1) > MAX_REPEATS:
        raise ValueError(f"the pattern repeats more than {MAX_REPEATS:,} times; use smaller counts")
    try:
        matches_nothing = regex.fullmatch(pattern, "", timeout=MATCH_SECONDS)
    except (regex.error, TimeoutError) as error:
        raise ValueError(f"'{pattern}' is not a usable regular expression: {error}") from None
    if matches_nothing:
        raise ValueError(f"'{pattern}' matches empty text; require at least one character")
    return pattern


def matches(pattern: str, text: str, *, ignore_case: bool = False) -> list[regex.Match[str]]:
    """Every match in `text`, or none if finding them takes too long."""
    try:
        return list(regex.finditer(pattern, text, regex.IGNORECASE if ignore_case else 0, timeout=MATCH_SECONDS))
    except TimeoutError:
        log.warning("The pattern %s took over %s s and was given up. Simplify it.", pattern, MATCH_SECONDS)
        return []


def sample(pattern: str | None) -> str | None:
    r"""A value that fits a simple pattern, to show a customer: ORD-12345 for `ORD-\d{5}`."""

    def filled(run: regex.Match[str]) -> str:
        return ("1234567890" if run["digits"] else "ABCDEFGHIJ" * 5)[: int(run["count"] or 1)]

    runs = r"(?:(?<digits>\\d|\[0-9\])|\[A-Z\])(?:\{(?<count>\d+)(?:,\d*)?\})?"
    value = regex.sub(runs, filled, pattern or "").strip("^$").replace("\\", "")
    return value if pattern and any(match[0] == value for match in matches(pattern, value)) else None
