"""Runs one workload on one side, and prints its figures as JSON: python -m benchmarks.peers.workloads SIDE WORKLOAD

Each has a process to itself, and a first conversation that is not timed. Each checks the company's records afterwards.
Where two cases are compared they take turns, so that a slow spell of the machine falls on both.
"""

import asyncio
import json
import os
import resource
import sqlite3
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.peers.conversation import Customer, Message, opening, sequel
from benchmarks.peers.crowd import copy_conversation
from benchmarks.peers.side import Side

CONVERSATIONS = 10
AT_ONCE = 200
LATE_TURN = 1_000
STORED = 100_000
STORED_TURNS = 2  # of each stored conversation, which keeps the file near a gigabyte
SEQUELS = 5

Figures = dict[str, Any]


class Bench:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self._customers = map(Customer, count())

    @asynccontextmanager
    async def open(self, file: str = "bot.db") -> AsyncIterator[Side]:
        module = import_module(f"benchmarks.peers.with_{self.name.replace('-', '_')}")
        async with module.open_side(self.folder / file) as side:
            await _converse(side, *self.customers(side, 1))
            yield side

    def customers(self, side: Side, number: int) -> list[Customer]:
        customers = [next(self._customers) for _ in range(number)]
        side.enrol(customers)
        return customers


async def turns(bench: Bench) -> Figures:
    async with bench.open() as side:
        timed = [await _converse(side, customer) for customer in bench.customers(side, CONVERSATIONS)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "shared": [seconds for each in timed for seconds in _shared(each)],
        "conversations": [sum(seconds for _, seconds in each) for each in timed],
        "megabytes": peak / 2**20 if sys.platform == "darwin" else peak / 2**10,
    }


async def at_once(bench: Bench) -> Figures:
    async with bench.open() as side:
        customers = bench.customers(side, AT_ONCE)
        started = time.perf_counter()
        timed = await asyncio.gather(*(_play(side, customer, opening(customer)) for customer in customers))
        seconds = time.perf_counter() - started
        for customer in customers:
            _check(side, customer, changes=1)
    return {"all": sum(map(len, timed)) / seconds, "shared": sum(len(_shared(each)) for each in timed) / seconds}


async def length(bench: Bench) -> Figures:
    """The same sequel straight after the opening, which is near turn 10, and from turn 1,000 on."""
    seconds: dict[str, list[float]] = {"early": [], "late": []}
    characters = {}
    async with bench.open() as side:
        regular, newest, *newcomers = bench.customers(side, 2 + SEQUELS)
        history = [message for message, _ in await _converse(side, regular)]
        opened, changes = len(history), count(2)
        while len(history) < LATE_TURN:
            history += _taken(side, sequel(regular, next(changes)))
        await side.fast_forward(regular, history[opened:])
        for newcomer in [*newcomers, newest]:
            await _converse(side, newcomer)
            for case, customer, change in ("early", newcomer, 2), ("late", regular, next(changes)):
                messages = _taken(side, sequel(customer, change))
                if newcomer is newest:
                    characters[case] = await side.model_input(customer, messages)
                else:
                    seconds[case] += _shared(await _play(side, customer, messages))
                _check(side, customer, change)
    return {"seconds": seconds, "characters": characters}


async def stored(bench: Bench) -> Figures:
    async with bench.open("full.db") as side:
        (original,) = bench.customers(side, 1)
        await _play(side, original, opening(original)[:STORED_TURNS])
    copy_conversation(bench.folder / "full.db", original.id, STORED)
    os.sync()  # or the first turns would wait for the copies to reach the disk
    figures: Figures = {"empty": [], "full": [], "megabytes": (bench.folder / "full.db").stat().st_size / 2**20}
    async with bench.open("empty.db") as empty, bench.open("full.db") as full:
        for case, side in [("empty", empty), ("full", full)] * 3 * CONVERSATIONS:
            figures[case] += _shared(await _converse(side, *bench.customers(side, 1)))
    return figures


async def setup(bench: Bench) -> Figures:
    """The version, and the pragmas as they stand on each of the side's own connections when it closes them."""
    pragmas: set[str] = set()

    class Reporting(sqlite3.Connection):
        def close(self) -> None:
            if self.execute("PRAGMA database_list").fetchone()[2].endswith("bot.db"):
                journal, level = (self.execute(f"PRAGMA {it}").fetchone()[0] for it in ("journal_mode", "synchronous"))
                pragmas.add(f"journal_mode={journal}, synchronous={('OFF', 'NORMAL', 'FULL', 'EXTRA')[level]}")
            super().close()

    sqlite3.connect = partial(sqlite3.connect, factory=Reporting)  # type: ignore[assignment]
    async with bench.open():
        pass
    return {"version": version(bench.name.replace("demo", "supportbot")), "durability": "; ".join(sorted(pragmas))}


async def _converse(side: Side, customer: Customer) -> list[tuple[Message, float]]:
    timed = await _play(side, customer, opening(customer))
    _check(side, customer, changes=1)
    return timed


async def _play(side: Side, customer: Customer, messages: Iterable[Message]) -> list[tuple[Message, float]]:
    timed = []
    for message in _taken(side, messages):
        started = time.perf_counter()
        await side.send(customer, message)
        timed.append((message, time.perf_counter() - started))
    return timed


def _taken(side: Side, messages: Iterable[Message]) -> list[Message]:
    return [message for message in messages if not message.extra or message.topic in side.extras]


def _shared(timed: Sequence[tuple[Message, float]]) -> list[float]:
    return [seconds for message, seconds in timed if not message.extra]


def _check(side: Side, customer: Customer, changes: int) -> None:
    record = side.record(customer)
    assert record == ("refunded", customer.address(changes)), f"{customer.id} was not served: {record}"


WORKLOADS = {workload.__name__: workload for workload in (turns, at_once, length, stored, setup)}

if __name__ == "__main__":
    name, workload = sys.argv[1:]
    # An SQLiteSession keeps a connection in each thread, and 200 of them need more files than the usual limit.
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 10_000), most_files))
    with tempfile.TemporaryDirectory() as home:
        os.environ["SUPPORTBOT_HOME"] = home
        print(json.dumps(asyncio.run(WORKLOADS[workload](Bench(name, Path(home))))))
