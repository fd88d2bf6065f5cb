"""What five languages cost the demo: python -m benchmarks.languages DATASETS

It times whole turns on SQLite. Run it twice, since the first run fills the cache.
"""

import asyncio
import csv
import os
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

from supportbot import Bot, demo
from tests.support.abroad import CODE, THREE_DESKS, translated_copy

ROUNDS = 3


def report(name: str, seconds: list[float]) -> None:
    median, p95 = 1000 * statistics.median(seconds), 1000 * statistics.quantiles(seconds, n=20)[-1]
    print(f"{name}: the median turn takes {median:.0f} ms, and p95 is {p95:.0f} ms.")


async def timed(bot: Bot, messages: list) -> list[float]:
    """They make one conversation."""
    seconds, conversation, mailbox = [], None, demo.Mailbox()
    for message in messages:
        text, began = mailbox.new_mail()[0].body if message is CODE else message, time.perf_counter()
        conversation = (await bot.send(text, conversation)).conversation
        seconds.append(time.perf_counter() - began)
    return seconds


async def run(datasets: Path, home: Path) -> None:
    with (datasets / "openings_abroad.csv").open(encoding="utf-8") as file:
        openings = [row["text"] for row in csv.DictReader(file)]
    began, seconds = time.perf_counter(), []
    async with Bot.open(translated_copy(home / "flows"), mode="local") as bot:
        print(f"It opens in {time.perf_counter() - began:.1f} s.")
        report("Openings", [(await timed(bot, [text]))[0] for text in openings * ROUNDS])
        for messages in [*THREE_DESKS.values()] * ROUNDS:
            seconds += await timed(bot, messages)
            demo.reset()
            await bot.unlock("8841")
    report("Whole conversations", seconds)
    print(f"The process has used {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB at most.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SUPPORTBOT_HOME"] = scratch
        asyncio.run(run(Path(sys.argv[1]), Path(scratch)))
