"""Whole turns on public messages: the demo's first turn on desks.csv, and a confirmation on yes_no.csv.

python benchmarks/dialogue.py DATASETS
"""

import argparse
import asyncio
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from supportbot import Bot, demo
from supportbot.cli.progress import tracked
from supportbot.formats.tables import read_rows
from supportbot.system import paths


async def first_desks(bot: Bot, texts: Sequence[str]) -> list[str | None]:
    turns = [await bot.send(text) for text in tracked(texts, "desks.csv")]
    desks = [turn.handoffs[0].receiver if turn.handoffs else None for turn in turns]
    return [desk if desk in bot.specialists else None for desk in desks]


async def refunded(bot: Bot, answer: str) -> bool:
    demo.reset()
    question = await bot.send("Please refund INV-1004", customer="8841")
    assert question.asking == "confirm"
    turn = await bot.send(answer, question.conversation)
    return any(action.name == "refund_invoice" for action in turn.actions)


def row(measure: str, target: str, hits: Sequence[tuple[int, bool]]) -> str:
    """`hits` has the number of each row that counts, and whether it is a hit."""
    parts = [[hit for number, hit in hits if number % 2 in keep] for keep in ([0], [1], [0, 1])]
    shares = " | ".join(f"{sum(part) / len(part):.1%}" for part in parts)
    return f"| {measure} | {target} | {shares} ({sum(parts[2])}/{len(hits)}) |"


async def main(datasets: Path) -> None:
    desks = list(read_rows(datasets / "desks.csv", ["text", "agent"]))
    answers = list(read_rows(datasets / "yes_no.csv", ["text", "answer"]))
    async with Bot.open(paths.DEMO_FLOWS) as bot:
        reached = await first_desks(bot, [each["text"] for each in desks])
        acted = {
            text: await refunded(bot, text) for text in tracked(sorted({a["text"] for a in answers}), "yes_no.csv")
        }

    results = [(number, each["agent"], desk) for number, (each, desk) in enumerate(zip(desks, reached, strict=True))]
    in_scope = [result for result in results if result[1] != "oos"]
    print("| Measure | Target | Even rows | Odd rows | All |\n|---|---|---|---|---|")
    print(row("Right desk", "≥ 89%", [(n, got == wanted) for n, wanted, got in in_scope]))
    print(row("Wrong desk", "≤ 3%", [(n, got not in (wanted, None)) for n, wanted, got in in_scope]))
    print(row("Off-topic routed", "≤ 5%", [(n, got is not None) for n, wanted, got in results if wanted == "oos"]))
    for label, target in (("yes", "≥ 86%"), ("no", "≤ 0.5%")):
        hits = [(n, acted[each["text"]]) for n, each in enumerate(answers) if each["answer"] == label]
        print(row(f"A {label} acted on", target, hits))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path)
    with tempfile.TemporaryDirectory() as home:
        os.environ["SUPPORTBOT_HOME"] = home
        asyncio.run(main(parser.parse_args().datasets))
