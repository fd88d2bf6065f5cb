"""Work on a long text is done beside the event loop, so that no other conversation waits for it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

LONG_CHARACTERS = 500
T = TypeVar("T")

# There are only two threads, since each competes with the event loop for the interpreter.
_threads = ThreadPoolExecutor(2, thread_name_prefix="supportbot-reading")


async def off_the_loop(characters: int, work: Callable[[], T]) -> T:
    return work() if characters < LONG_CHARACTERS else await asyncio.wrap_future(_threads.submit(work))
