"""Three consults of 200 ms each, at once and then in a row. The time is the whole turn's, durable writes included."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from supportbot import Bot

TURNS = 20
ACTIONS = "import time\n\ndef wait():\n    time.sleep(0.2)\n    return {'ready': True}\n"
SPECIALIST = """\
description: Orders.
actions:
  wait: {python: "actions.py:wait", read_only: true}
services:
  stock: &slow {description: Takes 200 ms., result: {ready: yes_no}, steps: [run: wait]}
  courier: *slow
  payment: *slow
intents:
  status:
    examples: [where is my order, has my order shipped, track my order]
    steps: STEPS
"""
WAYS = {
    "At once": "[consult: [stock, courier, payment]]",
    "In a row": "[consult: stock, consult: courier, consult: payment]",
}


async def milliseconds(steps: str) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, times = Path(scratch), []
        (folder / "actions.py").write_text(ACTIONS)
        (folder / "orders.yaml").write_text(SPECIALIST.replace("STEPS", steps))
        async with Bot.open(folder, folder / "bench.db", mode="local") as bot:
            for _ in range(TURNS):
                started = time.perf_counter()
                turn = await bot.send("where is my order")
                times.append((time.perf_counter() - started) * 1000)
                assert [each.status for each in turn.handoffs if each.kind == "delegation"] == ["completed"] * 3
        return times


if __name__ == "__main__":
    print("| Three consults of 200 ms | Median turn | Slowest |\n|---|---|---|")
    for way, steps in WAYS.items():
        times = asyncio.run(milliseconds(steps))
        print(f"| {way} | {statistics.median(times):.0f} ms | {max(times):.0f} ms |")
