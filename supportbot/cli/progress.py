"""Progress bars on standard error, for work that takes long enough to need one."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
_QUIET_SECONDS = 1
_BAR_WIDTH = 30


def progress_bar(label: str) -> Callable[[int, int], None]:
    """Returns a function to call with the amount done and the total. In a log, it writes a line every few seconds."""
    on_screen = sys.stderr.isatty()
    next_time, shown = time.monotonic() + _QUIET_SECONDS, False

    def advance(done: int, total: int) -> None:
        nonlocal next_time, shown
        if time.monotonic() >= next_time or (shown and done == total):
            next_time, shown = time.monotonic() + (0.1 if on_screen else 5), True
            bar = ("━" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH)
            end = "\r" if on_screen and done < total else "\n"
            print(f"{label} {bar} {done:,}/{total:,}", end=end, file=sys.stderr, flush=True)

    return advance


def tracked(items: Sequence[T], label: str) -> Iterator[T]:
    advance = progress_bar(label)
    for done, item in enumerate(items, 1):
        yield item
        advance(done, len(items))
