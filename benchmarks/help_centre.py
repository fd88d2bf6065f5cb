"""Loads 2,000 articles of about 650 words, cold and then warm: python benchmarks/help_centre.py DATASETS

The articles are the sentences of StackFAQ's answers and of CLINC150's training rows, dealt at random.
"""

import csv
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from supportbot.system import paths


def column(path: Path, name: str) -> list[str]:
    with path.open(encoding="utf-8") as file:
        return [row[name] for row in csv.DictReader(file)]


def write_centre(datasets: Path, flows: Path) -> None:
    chance, headings = random.Random(0), column(datasets / "intents/clinc150/train.csv", "text")
    sentences = re.split(r"(?<=[.!?])\s+", " ".join(column(datasets / "faq/articles.csv", "text")))
    sentences = [re.sub(r"[^\w ,.']", "", it) for it in sentences] + [f"{it.capitalize()}." for it in headings[::10]]
    words = 0
    for number in range(2_000):
        (path := flows / f"knowledge/area-{number % 40}/{number}.md").parent.mkdir(parents=True, exist_ok=True)
        paragraphs = [[" ".join(chance.sample(sentences, 5)) for _ in range(2)] for _ in range(6)]
        body = "".join(f"## {chance.choice(headings)}\n\n{first}\n\n{second}\n\n" for first, second in paragraphs)
        path.write_text(
            f"---\ntitle: {chance.choice(headings)} {number}\nurl: https://help.example/{number}\n---\n{body}"
        )
        words += len(body.split())
    (flows / "desk.yaml").write_text("description: Vouchers.\nintents: {voucher: {examples: [buy a gift voucher]}}\n")
    print(f"{words / 2_000:.0f} words an article")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_centre(Path(sys.argv[1]), flows := Path(folder, "flows"))
        command = [sys.executable, "-m", "supportbot", "chat", "--mode", "local", "--flows", flows]
        cache = Path(folder, "cache/supportbot")
        cache.mkdir(parents=True)
        for kept in (each for each in paths.cache().iterdir() if each.name != "computed"):  # The encoder is kept.
            (cache / kept.name).symlink_to(kept)
        environment = os.environ | {"SUPPORTBOT_HOME": folder, "XDG_CACHE_HOME": str(cache.parent)}
        for start in ("cold", "warm"):
            began = time.monotonic()
            subprocess.run(
                command, input=b"how do I delete my account\n", env=environment, capture_output=True, check=True
            )
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1_000
            print(f"{start}: {time.monotonic() - began:.1f} s to the first reply, at most {peak:.0f} MB")
