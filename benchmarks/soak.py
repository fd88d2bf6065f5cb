"""Three servers on PostgreSQL through every kind of fault, and an audit of what they did: python -m benchmarks.soak

Customers arrive at a steady rate. As behind a load balancer, each message goes to a server whose /ready last succeeded,
and to another if that one fails or is silent. A server that dies is started again.
"""

import argparse
import asyncio
import json
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from pathlib import Path

from benchmarks.cluster import Server
from benchmarks.shop_audit import SHOP, audit, environment, report, script
from supportbot import Bot
from tests.support.postgres import Cluster

SILENCE_SECONDS = 5
THINKING_SECONDS = 1
PAUSE_SECONDS = 30
OLD_CONVERSATIONS = 2_000
POISON = {"conversation": "poison", "id": "m0", "text": "Where is my parcel"}


class Fleet:
    def __init__(self, home: Path, url: str) -> None:
        self._home, self._url, self.flows, self.is_running = home, url, SHOP, True
        self.servers = [Server(home, url) for _ in range(3)]
        self.ready, self.restarts = [False] * 3, 0
        self._watchers = [threading.Thread(target=self._watch, args=(place,)) for place in range(3)]
        for watcher in self._watchers:
            watcher.start()

    def _watch(self, place: int) -> None:
        while self.is_running:
            if self.servers[place].poll() is not None:
                self.servers[place], self.restarts = Server(self._home, self._url, self.flows), self.restarts + 1
            try:
                with self.servers[place].request("/ready", seconds=1):
                    self.ready[place] = True
            except (OSError, HTTPException):
                self.ready[place] = False
            time.sleep(0.5)
        self.servers[place].kill()

    def wait_until_whole(self) -> None:
        time.sleep(2)
        while not all(self.ready):
            time.sleep(0.1)

    def close(self) -> None:
        self.is_running = False
        for watcher in self._watchers:
            watcher.join()

    def deliver(self, message: dict) -> tuple[dict, int]:
        """The turn, and how many tries it took."""
        for tries in range(1, 200):
            ready = [server for server, is_ready in zip(self.servers, self.ready, strict=True) if is_ready]
            path = f"/conversations/{message['conversation']}/messages"
            with (
                suppress(OSError, HTTPException, IndexError),
                random.choice(ready).request(path, message, SILENCE_SECONDS) as response,
            ):
                return json.load(response), tries
            time.sleep(random.uniform(0.2, 2))
        raise RuntimeError(f"{message} got no answer.")


class Crowd:
    def __init__(self, fleet: Fleet, numbers: range, rate: float) -> None:
        self._fleet, self._numbers, self._rate = fleet, numbers, rate
        self.sent = [message for number in numbers for message in script(number)]
        self.answers: list[dict] = []
        self.waits: list[tuple[float, int]] = []

    def run(self) -> None:
        with ThreadPoolExecutor(2_000) as threads:
            began, conversations = time.monotonic(), []
            for count, number in enumerate(self._numbers):
                time.sleep(max(began + count / self._rate - time.monotonic(), 0))
                conversations.append(threads.submit(self._converse, number))
            for conversation in conversations:
                conversation.result()

    def _converse(self, number: int) -> None:
        for seen, message in enumerate(script(number)):
            time.sleep(random.uniform(0, 2 * THINKING_SECONDS))
            began = time.perf_counter()
            turn, tries = self._fleet.deliver(message | {"turns_seen": seen})
            self.waits.append((time.perf_counter() - began, tries))
            self.answers.append(turn)

    def p95(self, *, bystanders: bool) -> float:
        """A bystander's message is one that no fault made anyone send again."""
        waits = [wait for wait, tries in self.waits if tries == 1 or not bystanders]
        return statistics.quantiles(waits, n=20)[18] * 1000


def break_things(fleet: Fleet, cluster: Cluster, home: Path, url: str, seconds: float) -> dict[str, int]:
    outcomes = {}

    def pause() -> None:
        (server := fleet.servers[1]).send_signal(signal.SIGSTOP)
        time.sleep(PAUSE_SECONDS)
        server.send_signal(signal.SIGCONT)

    def restart_the_database() -> None:
        with cluster.down("immediate"):
            time.sleep(2)

    def poison() -> None:
        before, (turn, _) = fleet.restarts, fleet.deliver(POISON)
        fleet.wait_until_whole()
        outcomes["Servers that the poison killed"] = fleet.restarts - before
        outcomes["Lost messages"] = turn["handoffs"][-1]["code"] != "crashed"

    def change_the_flows() -> None:
        fleet.flows = Path(shutil.copytree(SHOP, home / "reworded"))
        file = fleet.flows / "payments.yaml"
        file.write_text(file.read_text().replace("say: Paid.", "say: Paid. Thank you for waiting."))
        for server in [*fleet.servers]:
            server.terminate()
            server.wait()
            fleet.wait_until_whole()
            time.sleep(5)

    def prune() -> None:
        command = [sys.executable, "-m", "supportbot", "prune", "--flows", SHOP, "--db", url, "--older-than", "30"]
        print(subprocess.check_output(command, env=environment(home), text=True).splitlines()[-1])

    kills = [lambda place=place: fleet.servers[place].kill() for place in range(3)]
    faults, began = (
        [kills[0], pause, kills[1], restart_the_database, poison, change_the_flows, prune, kills[2]],
        time.time(),
    )
    for number, fault in enumerate(faults, 1):
        time.sleep(max(began + seconds * number / (len(faults) + 1) - time.time(), 0))
        fault()
        fleet.wait_until_whole()
    return outcomes


async def add_old_conversations(url: str) -> None:
    async with Bot.open(SHOP, url, mode="local", clock=lambda: datetime.now(UTC) - timedelta(days=60)) as bot:
        for _ in range(OLD_CONVERSATIONS // 100):
            await asyncio.gather(*(bot.send("I want a refund") for _ in range(100)))


def run(home: Path, conversations: int, rate: float) -> dict[str, int]:
    with Cluster() as cluster:
        asyncio.run(add_old_conversations(url := cluster.new_database()))
        fleet = Fleet(home, url)
        try:
            fleet.wait_until_whole()
            Crowd(fleet, range(900_000, 900_060), rate).run()
            (quiet := Crowd(fleet, range(800_000, 800_000 + conversations // 10), rate)).run()
            with ThreadPoolExecutor(1) as thread:
                faults = thread.submit(break_things, fleet, cluster, home, url, conversations / rate)
                (crowd := Crowd(fleet, range(conversations), rate)).run()
        finally:
            fleet.close()
        counts = audit(home, crowd.sent, crowd.answers, url)
    calm, stormy = quiet.p95(bystanders=True), crowd.p95(bystanders=True)
    print(f"p95: quiet {calm:.0f} ms; bystanders {stormy:.0f} ms ({stormy / calm:.2f} times)", end="; ")
    print(f"all {crowd.p95(bystanders=False):.0f} ms; slowest {max(crowd.waits)[0]:.0f} s")
    counts.update(faults.result())
    counts["Lost messages"] += sum(turn["text"] == "yes" and not turn["actions"] for turn in crowd.answers)
    counts["Messages sent again"] = sum(tries > 1 for _, tries in crowd.waits)
    counts["Bystanders given up"] = sum(it["code"] == "crashed" for turn in crowd.answers for it in turn["handoffs"])
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=10_000)
    parser.add_argument("--rate", type=float, default=15, help="new conversations a second")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        report(run(Path(folder), options.conversations, options.rate))
