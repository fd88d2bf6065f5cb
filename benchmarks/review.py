"""How much one sitting at the review teaches a bot: python benchmarks/review.py DATASETS

The even rows of HINT3 Curekart's real messages go to a bot made of its training rows. Their true labels play the
customers, who go on, pick or say "that's not it", and the owner, who gives each group its commonest label and
unticks the rest. The odd rows are measured before and after.
"""

import asyncio
import csv
import json
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from supportbot import Bot
from supportbot.config.editing import save
from supportbot.config.flows import Target
from supportbot.config.loader import load_flows
from supportbot.errors import SupportbotError
from supportbot.review.cases import ReviewCase
from supportbot.review.lessons import Lessons
from supportbot.review.session import Review, stored_cases_and_recordings
from supportbot.store import existing_store

GROUPS = 40


def labelled(path: Path) -> list[tuple[str, str]]:
    with path.open(encoding="utf-8") as file:
        return [(row["text"].strip(), row["intent"].lower()) for row in csv.DictReader(file) if row["text"].strip()]


def quietly(done: int, total: int) -> None:
    pass


async def measure(flows: Path, rows: list[tuple[str, str]], name: str) -> None:
    async with Bot.open(flows, flows.parent / "measured.db", mode="local") as bot:
        turns = [(await bot.send(text), label) for text, label in rows]
    right = sum(turn.intent == label for turn, label in turns) / len(rows)
    wrong = sum(turn.intent not in (None, label) for turn, label in turns) / len(rows)
    offered = sum(any(it.leads_to == f"shop.{label}" for it in turn.options) for turn, label in turns) / len(rows)
    print(f"{name}: {wrong:.1%} wrongly routed, {right:.1%} rightly, {right + offered:.1%} in one pick, of {len(rows)}")


async def serve(flows: Path, rows: list[tuple[str, str]]) -> list[ReviewCase]:
    async with Bot.open(flows, flows.parent / "live.db", mode="local") as bot:
        for text, label in rows:
            turn = await bot.send(text)
            if turn.intent not in (None, label):
                turn = await bot.send("that's not it", turn.conversation)
            elif turn.intent:
                turn = await bot.send("yes", turn.conversation)
            for option in (each for each in turn.options if each.leads_to == f"shop.{label}"):
                await bot.send(option.text, turn.conversation)
    async with existing_store(flows, flows.parent / "live.db") as store:
        conversations = [each.id for each in await store.directory.search(None)]
        return (await stored_cases_and_recordings(store, conversations, load_flows(flows), quietly))[0]


async def run(datasets: Path, flows: Path) -> None:
    folder, intents = datasets / "intents/hint3_curekart", {}
    for text, label in labelled(folder / "train.csv"):
        intents.setdefault(label, {"examples": [], "steps": [{"ask": "Shall I go on?"}]})["examples"].append(text)
    save(flows, {flows / "shop.yaml": json.dumps({"description": "A health shop.", "intents": intents}, indent=1)})
    rows = labelled(folder / "test.csv")
    # With --develop, only the even rows are used, so that settings can be chosen without the odd ones.
    live, measured = (rows[::4], rows[2::4]) if "--develop" in sys.argv else (rows[::2], rows[1::2])
    await measure(flows, measured, "Before")
    review, truth, taught = Review(load_flows(flows), await serve(flows, live), [], quietly), dict(live), Counter()
    groups = review.groups
    for group in groups[:GROUPS]:
        [(label, _)] = Counter(truth.get(case.text) for case in group.cases).most_common(1)
        lessons = Lessons(load_flows(flows), review.served)
        cases = [case for case in group.cases if label and truth.get(case.text) == label]
        with suppress(SupportbotError):  # A group may have nothing but personal values.
            lesson = lessons.rule_out(cases) if label == "oos" else lessons.teach(cases, Target("shop", label))
            save(flows, lesson.edits)
            taught.update(groups=1, messages=len(cases), unticked=len(group.cases) - len(cases))
    print(f"Of {len(groups)} groups, taught: {dict(taught)}")
    await measure(flows, measured, "After")

    if "--develop" not in sys.argv:
        misses = [ReviewCase(text, "missed") for text, _ in labelled(datasets / "intents/clinc150/train.csv")[:10_000]]
        began = time.monotonic()
        groups = Review(load_flows(flows), misses, [], quietly).groups
        print(f"10,000 misses make {len(groups):,} groups in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(run(Path(sys.argv[1]), Path(scratch, "flows")))
