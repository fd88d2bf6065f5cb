"""Replays the public chats through the demo, once and ten times over: faults, time and memory.

python benchmarks/replay.py DATASETS
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from supportbot.formats.tables import read_rows
from supportbot.system import paths

COLUMNS = ["conversation_id", "speaker", "text"]


def measure(file: Path) -> str:
    command = [sys.executable, "-m", "supportbot", "replay", str(file), "--json", "--flows", str(paths.DEMO_FLOWS)]
    started = time.monotonic()
    turns = unanswered = re_asks = faults = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        for turn in map(json.loads, process.stdout):
            turns += 1
            unanswered += not turn["replies"] and turn["owner"] != "human"
            re_asks += turn["asking"] in turn["already_asked"]
            faults += any(
                each["reason"].startswith(("an internal", "a move", "a mistake")) for each in turn["handoffs"]
            )
        _, status, usage = os.wait4(process.pid, 0)
    seconds, megabytes = time.monotonic() - started, usage.ru_maxrss / 1024
    return f"| {turns:,} | {faults + bool(status)} | {unanswered} | {re_asks} | {seconds:.0f} s | {megabytes:.0f} MB |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path)
    original = parser.parse_args().datasets / "transcripts.csv"
    with tempfile.TemporaryDirectory() as folder:
        larger = Path(folder) / "ten-times.csv"
        with larger.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(COLUMNS)
            for copy in range(10):
                rows = read_rows(original, COLUMNS)
                writer.writerows([f"{row['conversation_id']}-{copy}", row["speaker"], row["text"]] for row in rows)
        print("| Turns | Crashes | Unanswered | Re-asks | Time | Peak memory |\n|---|---|---|---|---|---|")
        for each in (original, larger):
            print(measure(each), flush=True)
