"""What the benchmarks of faults share: real chat processes for the shop, and an audit of what they did."""

import asyncio
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from supportbot import Bot, Turn

SHOP = Path(__file__).parent / "shop"
DATABASE = "supportbot.db"
FAULTS = ("Lost messages", "Repeated actions", "False outcomes", "Replies unlike the record", "Out of order")


def script(number: int) -> list[dict[str, str]]:
    """One customer's messages. Every other customer's payment is idempotent."""
    order = f"ORD-{number:06}"
    texts = ["I want a voucher" if number % 2 else "I want a refund", order, "yes"]
    return [{"conversation": order, "id": f"m{index}", "text": text} for index, text in enumerate(texts)]


def environment(home: Path) -> dict[str, str]:
    """With no key, and no database but the benchmark's."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ANTHROPIC_", "SUPPORTBOT_"))}
    return kept | {"SUPPORTBOT_HOME": str(home)}


class ChatProcess(subprocess.Popen):
    def __init__(self, home: Path) -> None:
        super().__init__(
            [sys.executable, "-m", "supportbot", "chat", "--json", "--flows", SHOP],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(home),
        )

    def deliver(self, message: dict[str, str]) -> dict | None:
        """The message's turn, or None if the process died first."""
        with suppress(BrokenPipeError):
            os.write(self.stdin.fileno(), json.dumps(message).encode() + b"\n")
        line = self.stdout.readline()
        if not line.endswith(b"\n"):
            return None
        if "error" in (turn := json.loads(line)):
            sys.exit(f"{message} was refused: {turn['error']['message']}")
        return turn


def audit(home: Path, sent: list[dict[str, str]], answers: list[dict], url: str | None = None) -> Counter[str]:
    """Holds what was sent and answered against the bot's record and the bank's."""
    messages: dict[str, dict[str, str]] = defaultdict(dict)
    for message in sent:
        messages[message["conversation"]][message["id"]] = message["text"]
    histories = asyncio.run(_histories(url or home / DATABASE, list(messages)))
    keys = defaultdict(list)
    for order, key in map(str.split, (home / "ledger.txt").read_text().splitlines()):
        keys[order].append(key)

    counts = Counter({"Conversations": len(messages), "Messages": sum(map(len, messages.values()))})
    for order, texts in messages.items():
        turns = histories[order]
        answered = {turn.id for turn in turns if turn.replies or turn.owner == "human"}
        statuses = [action.status for turn in turns for action in turn.actions]
        # The bank would pay once for each key of a voucher, but once for each call of a refund.
        payments = len(set(keys[order]) if "I want a voucher" in texts.values() else keys[order])
        said_paid = any("Paid." in reply.text for turn in turns for reply in turn.replies)
        with_a_person = statuses == ["unknown"] and turns[-1].owner == "human" and not said_paid
        counts.update(
            {
                "Payments": payments,
                "Retries with the same key": len(keys[order]) - payments,
                "Unknown outcomes sent to a person": with_a_person,
                "Lost messages": len(texts.keys() - answered),
                "Repeated actions": max(payments - 1, 0),
                "False outcomes": not with_a_person and not said_paid == (statuses == ["done"]) == bool(payments),
                "Out of order": [turn.text for turn in turns] != list(texts.values()),
            }
        )
    counts["Replies unlike the record"] = sum(
        Turn.model_validate(answer) not in histories[answer["conversation"]] for answer in answers
    )
    return counts


def report(counts: dict[str, int]) -> None:
    """Prints the counts, and exits with status 1 if any is a fault."""
    for name in sorted(counts, key=FAULTS.__contains__):
        print(f"{name:<40}{counts[name]:>7,}")
    sys.exit(any(counts[name] for name in FAULTS))


async def _histories(db: Path | str, conversations: list[str]) -> dict[str, list[Turn]]:
    async with Bot.open(SHOP, db) as bot:
        return {conversation: await bot.history(conversation) for conversation in conversations}
