"""What five languages cost the demo: python benchmarks/languages.py DATASETS

Each opening of openings_abroad.csv is one turn, on SQLite. Run it twice, since the first run fills the cache.
"""

import asyncio
import csv
import os
import resource
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from supportbot import Bot, paths


async def run(datasets: Path, home: Path) -> None:
    flows = shutil.copytree(paths.DEMO_FLOWS, home / "flows")
    with (flows / "bot.yaml").open("a", encoding="utf-8") as settings:
        settings.write("languages: [en, vi, zh, es, de]\n")
    with (datasets / "openings_abroad.csv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    began, times = time.perf_counter(), []
    async with Bot.open(flows, mode="local") as bot:
        print(f"It opens in {time.perf_counter() - began:.1f} s.")
        for text in texts * 4:
            began = time.perf_counter()
            await bot.send(text)
            times.append(1000 * (time.perf_counter() - began))
    first, later = times[: len(texts)], times[len(texts) :]
    p95 = statistics.quantiles(later, n=20)[-1]
    print(f"A turn takes {statistics.median(later):.0f} ms, {p95:.0f} at p95 and {max(later):.0f} at most.")
    print(f"The slowest of the first {len(first)} took {max(first):.0f} ms.")
    print(f"The process has used {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB at most.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SUPPORTBOT_HOME"] = scratch
        asyncio.run(run(Path(sys.argv[1]), Path(scratch)))
