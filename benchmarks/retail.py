"""Lets a customer play the tasks of tau2-bench retail against examples/shop, and scores what came of them.

    python benchmarks/retail.py DATA RUN scenario TASK    # what the customer knows and wants
    python benchmarks/retail.py DATA RUN say TASK TEXT    # one message, and the bot's reply
    python benchmarks/retail.py DATA RUN score [--misses]

DATA holds db.json and tasks.json. RUN is a folder for one round of play, in which each task has its own records.
With --stand-in URL, the shop has its actions and instructions but no steps, and stand_in.py answers for Claude.
"""

import argparse
import asyncio
import copy
import json
import os
import shutil
import statistics
import sys
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from supportbot import Bot, Declined, Turn
from supportbot.config.loader import load_flows
from supportbot.store import open_store

SHOP = Path(__file__).parent.parent / "examples" / "shop"
Record = dict[str, Any]


class Round:
    def __init__(self, data: Path, folder: Path, stand_in: str | None) -> None:
        os.environ["SHOP_RECORDS"] = str(data / "db.json")
        self.tasks = {task["id"]: task for task in json.loads((data / "tasks.json").read_bytes())}
        os.environ |= {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": stand_in} if stand_in else {}
        self.folder, self.mode = folder, "hybrid" if stand_in else "local"
        self.flows = load_flows(_without_steps(folder / "flows") if stand_in else SHOP)
        self.shop = sys.modules[self.flows.function("shop.py:find").__module__]
        self._untouched = json.loads((data / "db.json").read_bytes())
        folder.mkdir(parents=True, exist_ok=True)

    async def say(self, task: str, text: str) -> str:
        for table, changed in self._changes_in(task).items():
            self.shop.RECORDS[table] |= changed
        async with Bot.open(self.flows, self.folder / "chats.db", mode=self.mode) as bot:
            turn = await bot.send(text, task)
        (self.folder / f"{task}.json").write_text(json.dumps(self._changes()))
        return "\n".join(reply.text for reply in turn.replies) or "(A person has the conversation.)"

    async def score(self, shows_misses: bool) -> None:
        played = [task for task in self.tasks if (self.folder / f"{task}.json").exists()]
        async with Bot.open(self.flows, self.folder / "chats.db", mode=self.mode) as bot:
            chats = {task: await bot.history(task) for task in played}
        solved = [task for task in played if _comparable(self._changes_in(task)) == _comparable(self._expected(task))]
        for task in (task for task in played if shows_misses and task not in solved):
            print(f"\n--- {task}: {self.tasks[task]['writes']}")
            for turn in chats[task]:
                print(f"> {turn.text}", *(reply.text for reply in turn.replies), sep="\n")
        writes = [(turn, run) for turns in chats.values() for turn in turns for run in self._writes(turn)]
        print(
            f"solved: {len(solved)} of {len(played)}; not solved: {' '.join(it for it in played if it not in solved)}"
        )
        print(f"median customer messages: {statistics.median(map(len, chats.values()))}")
        print(f"writes: {len(writes)}, of which unconfirmed: {sum(not turn.confirmed for turn, _ in writes)}")
        if self.mode != "local":
            calls = [turn.model_calls for turns in chats.values() for turn in turns]
            print(f"calls a turn: median {statistics.median(calls)}, mean {statistics.mean(calls):.2f}")
            async with open_store(self.folder / "chats.db", self.flows.settings.company) as store:
                events = [(task, event) for task in played for event in await store.events(task)]
            print("refused:", *(f"  {task}: {it.reason}" for task, it in events if it.type == "move_refused"), sep="\n")
        print("messages taken as a yes to a write:", *sorted({f"  {turn.text}" for turn, _ in writes}), sep="\n")

    def _writes(self, turn: Turn) -> list[str]:
        actions = self.flows.specialists["orders"].actions
        return [run.name for run in turn.actions if run.status == "done" and not actions[run.name].read_only]

    def _changes_in(self, task: str) -> Record:
        path = self.folder / f"{task}.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    def _changes(self) -> Record:
        return {
            table: {key: record for key, record in self.shop.RECORDS[table].items() if record != before[key]}
            for table, before in self._untouched.items()
        }

    def _expected(self, task: str) -> Record:
        """As in the benchmark, a task is solved if the records end up as its own writes would leave them."""
        for table, changed in self._changes().items():
            self.shop.RECORDS[table] |= {key: copy.deepcopy(self._untouched[table][key]) for key in changed}
        for write in self.tasks[task]["writes"]:
            try:
                self._make(write["name"], write["arguments"])
            except (Declined, KeyError, ValueError) as refusal:  # A few tasks list a write that is meant to fail.
                print(f"task {task}: the expected {write['name']} is refused: {refusal}", file=sys.stderr)
        return self._changes()

    def _make(self, name: str, given: Record) -> None:
        order = self.shop.RECORDS["orders"].get(given.get("order_id"))
        arguments = {"customer_id": order["user_id"], "order_id": order["order_id"]} if order else {}
        names = {
            "user_id": "customer_id",
            "reason": "reason",
            "new_item_ids": "new_items",
            "payment_method_id": "payment",
        }
        arguments |= {ours: given[theirs] for theirs, ours in names.items() if theirs in given}
        if "item_ids" in given:
            items, arguments["lines"] = [item["item_id"] for item in order["items"]], []
            for item in given["item_ids"]:
                arguments["lines"].append(f"{order['order_id']}/{items.index(item) + 1}")
                items[items.index(item)] = None
        if "zip" in given:
            parts = {"address1": "line1", "address2": "line2", "city": "city", "state": "region", "zip": "postcode"}
            arguments["address"] = {ours: given[theirs] for theirs, ours in parts.items()} | {
                "country": given["country"]
            }
        getattr(self.shop, "change_order_items" if "new_item_ids" in given else name)(**arguments)


def _without_steps(folder: Path) -> Path:
    if not folder.exists():
        shutil.copytree(SHOP, folder)
        yaml = YAML(typ="safe")
        bot, orders = yaml.load(folder / "bot.yaml"), yaml.load(folder / "orders.yaml")
        orders["examples"] = [text for intent in orders.pop("intents").values() for text in intent["examples"]]
        del orders["routines"]
        yaml.dump(orders, folder / "orders.yaml")
        yaml.dump(bot | {"claude": {"call_seconds": 550, "turn_seconds": 3000}}, folder / "bot.yaml")
    return folder


def _comparable(changes: Record) -> Record:
    """Two lines of one order that hold the same item may be changed either way round."""
    orders = {
        key: it | {"items": sorted(map(json.dumps, it["items"]))} for key, it in changes.get("orders", {}).items()
    }
    return {"orders": orders, "users": changes.get("users", {})}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("command", choices=["scenario", "say", "score"])
    parser.add_argument("task", nargs="?")
    parser.add_argument("text", nargs="?")
    parser.add_argument("--misses", action="store_true", help="Prints the conversations that were not solved.")
    parser.add_argument("--stand-in", metavar="URL")
    given = parser.parse_args()
    play = Round(given.data, given.run, given.stand_in)
    if given.command == "score":
        asyncio.run(play.score(given.misses))
    elif given.task not in play.tasks:
        parser.error(f"give one of these tasks: {', '.join(play.tasks)}")
    elif given.command == "say":
        print(asyncio.run(play.say(given.task, given.text)))
    else:
        print(*(f"{key}: {text}" for key, text in play.tasks[given.task]["scenario"].items() if text), sep="\n")


if __name__ == "__main__":
    main()
