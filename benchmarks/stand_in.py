"""A Messages API on loopback whose replies are written by whoever runs these commands, standing in for Claude.

python -m benchmarks.stand_in QUEUE serve     # prints its URL
python -m benchmarks.stand_in QUEUE next      # waits for requests, and prints them
python -m benchmarks.stand_in QUEUE reply ID  # takes a text, or a JSON list of {"name", "input"}, on standard input
"""

import argparse
import itertools
import json
import sys
import time
from pathlib import Path

from tests.support.fake_api import FakeApi, call

PATIENCE_SECONDS = 500


def wait_for(found):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := found()) and time.monotonic() < deadline:
        time.sleep(0.3)
    return result


def serve(queue: Path) -> None:
    numbers = itertools.count(1)

    def answer(request):
        path = queue / f"{next(numbers)}.new"
        path.write_text(json.dumps(request))
        path.rename(path.with_suffix(".request"))
        text = path.with_suffix(".reply").read_text() if wait_for(path.with_suffix(".reply").exists) else ""
        return [call(it["name"], **it["input"]) for it in json.loads(text)] if text.startswith("[") else text

    with FakeApi() as api:
        api.otherwise = answer
        print(api.url, flush=True)
        api.serve_forever()


def show(queue: Path) -> None:
    """Instructions and tools are printed only the first time."""
    waiting = wait_for(lambda: [it for it in queue.glob("*.request") if not it.with_suffix(".reply").exists()])
    for path in waiting[:1]:
        request, seen = json.loads(path.read_text()), queue / "seen"
        system = request["system"][0]["text"]
        if system not in (earlier := seen.read_text() if seen.exists() else ""):
            seen.write_text(earlier + system)
            print("SYSTEM:", system, "TOOLS:", json.dumps(request.get("tools")), sep="\n")
        print(f"REQUEST {path.stem}, with the system prompt that starts: {system[:30]}")
        for message in request["messages"]:
            blocks = message["content"]
            own = blocks if isinstance(blocks, str) else json.dumps([it for it in blocks if it["type"] != "thinking"])
            print(f"{message['role']}:", own.replace('\\"', '"'))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("queue", type=Path)
    parser.add_argument("command", choices=["serve", "next", "reply"])
    parser.add_argument("id", nargs="?")
    given = parser.parse_args()
    given.queue.mkdir(parents=True, exist_ok=True)
    if given.command == "reply":
        text, path = sys.stdin.read().strip(), given.queue / f"{given.id}.written"
        path.write_text(json.dumps(json.loads(text)) if text.startswith("[") else text)
        path.rename(path.with_suffix(".reply"))
    else:
        (serve if given.command == "serve" else show)(given.queue)


if __name__ == "__main__":
    main()
