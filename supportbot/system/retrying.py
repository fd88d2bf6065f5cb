"""The one way of trying again: pauses that double, unless the other side has said how long to wait."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 60
T = TypeVar("T")


class RetryableFailure(Exception):
    """Says whether another try may help, and after how many seconds if the other side named a time."""

    def __init__(self, reason: str, *, is_lasting: bool = False, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.is_lasting, self.retry_after = is_lasting, retry_after


def pause_after(failure: Exception, tries: int) -> float | None:
    """The seconds to wait before the next try, or None if there is no point in one."""
    if isinstance(failure, RetryableFailure) and (failure.is_lasting or failure.retry_after is not None):
        return None if failure.is_lasting else failure.retry_after
    return min(FIRST_PAUSE_SECONDS * 2.0 ** min(tries - 1, 20), LONGEST_PAUSE_SECONDS)


async def retried(work: Callable[[], Awaitable[T]], tries: int, deadline: float) -> T:
    """Raises the last `RetryableFailure` once no further try could begin before the monotonic `deadline`."""
    for tried in range(1, tries):
        try:
            return await work()
        except RetryableFailure as failure:
            pause = pause_after(failure, tried)
            if pause is None or time.monotonic() + pause >= deadline:
                raise
        await asyncio.sleep(pause)
    return await work()


def seconds_in(retry_after: str | None) -> float | None:
    """The seconds that a `Retry-After` header asks for. The header holds a number or a date."""
    with suppress(ValueError, TypeError):
        return min(max(0, float(retry_after or "")), 24 * 3600)
    with suppress(ValueError, TypeError):
        return max(0, (parsedate_to_datetime(retry_after or "") - datetime.now(UTC)).total_seconds())
    return None
