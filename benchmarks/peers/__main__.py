"""Measures supportbot beside the same bot in openai-agents and langgraph-swarm, and prints a Markdown table.

make bench, or for some of the measures: make bench MEASURES="turn launch"
"""

import argparse
import os
import platform
import re
import sqlite3
from pathlib import Path

from benchmarks.peers.measures import MEASURES, setup
from benchmarks.peers.processes import SIDES


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    machine = f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, {platform.system()}"
    return f"{machine}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", help=f"any of {', '.join(MEASURES)}; by default, all")
    names = parser.parse_args().measures or list(MEASURES)
    if unknown := [name for name in names if name not in MEASURES]:
        parser.error(f"there is no measure '{unknown[0]}'; choose from {', '.join(MEASURES)}")

    rows = [row for measure in (*(MEASURES[name] for name in names), setup) for row in measure()]
    header = ["Measure", "Target", "Result", *SIDES]
    body = [[row.measure, row.target, row.result, *(row.figures.get(side, "") for side in SIDES)] for row in rows]
    for cells in (header, ["---"] * len(header), *body):
        print(f"| {' | '.join(cells)} |")
    print(f"\n{hardware()}")


main()
