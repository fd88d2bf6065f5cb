"""Gives every message to several processes on one database at once, then audits it: python benchmarks/races.py"""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from shop_audit import ChatProcess, audit, report, script


def run(home: Path, process_count: int, conversations: int) -> dict[str, int]:
    sent, answers = [], []
    with ExitStack() as stack, ThreadPoolExecutor(process_count) as threads:
        # They start together, so they race to create the database too.
        processes = [stack.enter_context(ChatProcess(home)) for _ in range(process_count)]
        for number in range(conversations):
            for message in script(number):
                # A host repeats a message with its id. A customer who presses Enter again makes a new one.
                has_new_ids = message["text"] == "yes" and number % 4 > 1
                copies = [message | {"id": f"yes{n}"} if has_new_ids else message for n in range(process_count)]
                sent += copies
                answers += threads.map(ChatProcess.deliver, processes, copies)
                if None in answers[-process_count:]:
                    sys.exit("A process ended by itself.")
    counts = audit(home, sent, answers)
    counts["Lost messages"] += max(conversations - counts["Payments"], 0)  # with no crash, every yes has to pay
    return {"Processes": process_count, "Deliveries": len(sent), **counts}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=4)
    parser.add_argument("--conversations", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        report(run(Path(folder), options.processes, options.conversations))
