"""When the hybrid mode calls Claude, on first messages to the demo. A fake on loopback answers for it.

python -m benchmarks.hybrid OPENINGS.csv
"""

import argparse
import asyncio
import csv
import os
import tempfile
import threading
from pathlib import Path

from supportbot import Bot, Turn
from supportbot.system import paths
from tests.support.fake_api import KEY, FakeApi, call


def is_misread(turn: Turn, expected: set[str]) -> bool:
    """An offer of guesses counts too, since Claude might have known."""
    started = [handoff.context.intent for handoff in turn.handoffs if handoff.kind == "transfer"]
    taken = [*(f"article:{it.heading}" for it in turn.articles), *started, turn.intent]
    first = next(filter(None, taken), "person" if turn.owner == "human" else "oos")
    return first not in expected


async def measure(rows: list[dict[str, str]]) -> None:
    async with Bot.open(paths.DEMO_FLOWS, mode="hybrid") as bot:
        turns = [await bot.send(row["text"]) for row in rows]
    for name, start in (("Even rows", 0), ("Odd rows", 1)):
        own = list(zip(rows, turns, strict=True))[start::2]
        missed = [row for row, it in own if not it.model_calls and is_misread(it, set(row["expected"].split("|")))]
        requests = [(row, it) for row, it in own if not row["expected"].startswith(("article:", "oos"))]
        plain = [not it.model_calls for row, it in requests if row.get("style", "plain") == "plain"]
        print(f"{name}: {len(missed)} of {len(own)} misread with no call;", end=" ")
        print(f"{sum(plain)} of {len(plain)} plain requests needed no call")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("openings", type=Path)
    with parser.parse_args().openings.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    with FakeApi() as api, tempfile.TemporaryDirectory() as home:
        api.otherwise = [call("proceed")]
        os.environ |= {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": api.url, "SUPPORTBOT_HOME": home}
        threading.Thread(target=api.serve_forever, daemon=True).start()
        asyncio.run(measure(rows))
        api.shutdown()


if __name__ == "__main__":
    main()
