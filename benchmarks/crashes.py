"""Kills chat processes at random moments, then audits the record: python benchmarks/crashes.py"""

import argparse
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from itertools import chain, count
from pathlib import Path

from shop_audit import DATABASE, ChatProcess, audit, report, script

WORKING_SECONDS = 0.15
"""A process that has answered once is kept busy, and killed within this time."""
EARLY_KILLS = 0.1
"""The share that is timed from the start of the process instead, to hit start-up and recovery."""


class Customers:
    """An endless queue of messages. The next one stays the same until it is settled."""

    def __init__(self) -> None:
        self._messages = chain.from_iterable(map(script, count()))
        self.sent = [next(self._messages)]
        self.answers: list[dict] = []

    def move_on(self) -> None:
        self.sent.append(next(self._messages))

    def talk_to(self, process: ChatProcess) -> bool:
        """Delivers one message, and says whether it was answered."""
        if answer := process.deliver(self.sent[-1]):
            self.answers.append(answer)
            self.move_on()
        return answer is not None


def left_behind(home: Path) -> tuple[list[tuple[str, str]], bool]:
    """The messages with an unfinished turn, and whether an action is in doubt."""
    # Read from a copy, so that the next process finds the files just as the kill left them.
    with tempfile.TemporaryDirectory() as copy:
        for file in home.glob(f"{DATABASE}*"):
            if file.is_file():
                shutil.copy(file, copy)
        with closing(sqlite3.connect(Path(copy, DATABASE))) as db:
            unfinished = db.execute("SELECT conversation, id FROM inbox").fetchall()
            running = db.execute("SELECT 1 FROM conversations WHERE json_extract(snapshot, '$.running') NOT NULL")
            return unfinished, bool(running.fetchall())


def run(home: Path, kills: int, chance: random.Random) -> dict[str, int]:
    customers, counts = Customers(), Counter()
    began = time.monotonic()
    with ChatProcess(home) as process:
        customers.talk_to(process)
    start_seconds = time.monotonic() - began

    for _ in range(kills):
        is_early, moment, sends_again = chance.random() < EARLY_KILLS, chance.random(), chance.random() < 0.5
        with ChatProcess(home) as process:
            if not is_early:
                customers.talk_to(process)
            threading.Timer(moment * (start_seconds if is_early else WORKING_SECONDS), process.kill).start()
            while customers.talk_to(process):
                pass
        if process.returncode != -signal.SIGKILL:
            sys.exit(f"A process ended by itself, with status {process.returncode}.")
        unfinished, in_doubt = left_behind(home)
        # Always sending again would hide a lost message, so half of those in the inbox are left to recovery.
        last = customers.sent[-1]
        left_alone = not sends_again and (last["conversation"], last["id"]) in unfinished
        if left_alone:
            customers.move_on()
        counts.update(
            {
                "Kills": 1,
                "  that left an unfinished turn": bool(unfinished),
                "  that left an action in doubt": in_doubt,
                "  whose message was not sent again": left_alone,
            }
        )

    with ChatProcess(home) as process:
        customers.talk_to(process)
    return {**counts, **audit(home, customers.sent[:-1], customers.answers)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        report(run(Path(folder), options.kills, random.Random(options.seed)))
