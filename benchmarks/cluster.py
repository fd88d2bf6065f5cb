"""Two servers on one PostgreSQL, all on loopback, and an audit of what they did: python -m benchmarks.cluster

In each run every customer keeps a stream open, sends three messages to servers picked at random, and waits to see each
turn in the stream too. The shop has no encoder, so a turn of a real bot also pays for understanding the message.
"""

import argparse
import json
import math
import random
import secrets
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from itertools import count
from pathlib import Path

from benchmarks.shop_audit import SHOP, audit, environment, report, script
from supportbot.server.process import allow_many_connections
from tests.support.postgres import Cluster, execute, free_port

KEY = secrets.token_hex()
SERVERS = 2
DUPLICATES = 0.25
"""In the run with faults, the share of messages that go to both servers at once."""
RETRY_SECONDS = 1
PATIENCE_SECONDS = 120
OUTAGE_SECONDS = 2

CONVERSATIONS_A_DAY = 1_000_000
TURNS_EACH = 8
PEAK_TO_MEAN = 3
UTILISATION = 0.5


class Server(subprocess.Popen):
    def __init__(self, home: Path, url: str, flows: Path = SHOP) -> None:
        self.port = free_port()
        with (home / "servers.log").open("a") as log:
            super().__init__(
                [sys.executable, "-m", "supportbot", "serve", "--flows", flows, "--port", str(self.port)],
                env=environment(home) | {"SUPPORTBOT_DB": url, "SUPPORTBOT_API_KEY": KEY},
                stderr=log,
            )

    @contextmanager
    def request(self, path: str, body: dict | None = None, seconds: float = PATIENCE_SECONDS) -> Iterator[HTTPResponse]:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=seconds)) as connection:
            headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
            connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = connection.getresponse()
            if response.status == 503:
                raise ConnectionError("The database is unavailable.")
            if response.status != 200:
                raise RuntimeError(f"{path} answered {response.status}: {response.read().decode()}")
            yield response

    def wait_until_healthy(self) -> None:
        for _ in tries("A server did not start."):
            with suppress(OSError), self.request("/health"):
                return


def tries(failure: str) -> Iterator[int]:
    for number in range(PATIENCE_SECONDS // RETRY_SECONDS):
        yield number
        time.sleep(random.uniform(0, 2 * RETRY_SECONDS) if number else 0)
    raise RuntimeError(failure)


class Customers:
    def __init__(self, servers: list[Server], numbers: range, pause_seconds: float, duplicates: float = 0) -> None:
        self._servers, self._numbers, self._pause, self._duplicates = servers, numbers, pause_seconds, duplicates
        self._all_open = threading.Barrier(len(numbers) + 1, timeout=PATIENCE_SECONDS)
        self.sent = [message for number in numbers for message in script(number)]
        self.answers: list[dict] = []
        self.retries: list[int] = []
        self.latencies: list[float] = []
        self.seconds = 0.0

    def run(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        with ThreadPoolExecutor(len(self._numbers)) as threads:
            conversations = threads.map(self._converse, self._numbers)
            self._all_open.wait()
            started = time.perf_counter()
            meanwhile()
            list(conversations)
        self.seconds = time.perf_counter() - started

    def _converse(self, number: int) -> None:
        messages = script(number)
        with closing(self._stream(messages[0]["conversation"])) as stream, ThreadPoolExecutor(SERVERS) as senders:
            next(stream)
            self._all_open.wait()
            for message in messages:
                time.sleep(random.uniform(0, 2 * self._pause))
                started, first = time.perf_counter(), random.randrange(SERVERS)
                copies = range(SERVERS) if random.random() < self._duplicates else [first]
                turns = list(senders.map(self._deliver, [message] * len(copies), copies))
                self.latencies.append(time.perf_counter() - started)
                self.answers += turns
                if next(filter(None, stream)) != turns[0]:
                    raise RuntimeError("A stream skipped or repeated a turn.")

    def _deliver(self, message: dict[str, str], first: int) -> dict:
        path, body = f"/conversations/{message['conversation']}/messages", {k: message[k] for k in ("id", "text")}
        for retries in tries(f"{message} got no answer."):
            server = self._servers[(first + retries) % SERVERS]
            with suppress(OSError, HTTPException), server.request(path, body) as response:
                turn = json.load(response)
                break
        self.retries.append(retries)
        return turn

    def _stream(self, conversation: str) -> Iterator[dict | None]:
        """Yields each turn, and None whenever it has connected."""
        seen, first = 0, random.randrange(SERVERS)
        for retries in tries(f"The stream of {conversation} could not be resumed."):
            server, path = self._servers[(first + retries) % SERVERS], f"/conversations/{conversation}/events"
            with suppress(OSError, HTTPException), server.request(f"{path}?after={seen}") as response:
                yield None
                quiet_since = time.monotonic()
                for line in response:
                    if line.startswith(b"data: "):
                        turn = json.loads(line.removeprefix(b"data: "))
                        yield turn
                        seen, quiet_since = turn["number"], time.monotonic()
                    elif time.monotonic() > quiet_since + PATIENCE_SECONDS:
                        raise RuntimeError(f"The stream of {conversation} was never woken.")


def break_things(ledger: Path, payments: int, server: Server, cluster: Cluster) -> None:
    """Each fault follows a payment at once, so that it is likely to fall before the outcome is stored."""
    before, deadline = ledger.read_bytes().count(b"\n"), time.monotonic() + 3 * PATIENCE_SECONDS

    def wait_for(share: float) -> None:
        while ledger.read_bytes().count(b"\n") < before + share * payments:
            if time.monotonic() > deadline:
                raise RuntimeError("The payments have stopped.")
            time.sleep(0.002)

    wait_for(0.2)
    server.kill()
    wait_for(0.5)
    with cluster.down("immediate"):
        time.sleep(OUTAGE_SECONDS)


def describe(name: str, customers: Customers) -> float:
    rate, cuts = len(customers.sent) / customers.seconds, statistics.quantiles(customers.latencies, n=20)
    print(f"{name:<14}{rate:>6,.0f} turns a second, median {cuts[9] * 1000:>6,.0f} ms, p95 {cuts[18] * 1000:>6,.0f} ms")
    return rate


def extrapolate(rate: float, bytes_a_turn: float) -> None:
    turns = CONVERSATIONS_A_DAY * TURNS_EACH
    mean = turns / 86_400
    servers = math.ceil(mean * PEAK_TO_MEAN / (rate / SERVERS * UTILISATION))
    print(
        f"\n{CONVERSATIONS_A_DAY:,} conversations a day of {TURNS_EACH} turns are {mean:.0f} turns a second, "
        f"and {mean * PEAK_TO_MEAN:.0f} at a peak of {PEAK_TO_MEAN} times that.\n"
        f"At {UTILISATION:.0%} of {rate / SERVERS:.0f} turns a second each, that takes {servers} server processes.\n"
        f"At {bytes_a_turn / 1000:.1f} kB a turn, the database grows by {turns * bytes_a_turn / 1e9:.0f} GB a day.\n"
    )


def run(home: Path, conversations: int, pause_seconds: float) -> dict[str, int]:
    with Cluster() as cluster, ExitStack() as stack:
        url, servers = cluster.new_database(), []
        for _ in range(SERVERS):  # they start together, so they race to make the tables too
            servers.append(stack.enter_context(Server(home, url)))
            stack.callback(servers[-1].kill)
        for server in servers:
            server.wait_until_healthy()
        numbers = (range(start, start + conversations) for start in count(0, conversations))
        warm_up = Customers(servers, next(numbers)[:20], 0)
        paced, flat_out = Customers(servers, next(numbers), pause_seconds), Customers(servers, next(numbers), 0)
        faulty = Customers(servers, next(numbers), pause_seconds / 2, DUPLICATES)

        warm_up.run()
        paced.run()
        describe("With pauses", paced)
        flat_out.run()
        rate = describe("Flat out", flat_out)
        [(size,)] = execute(url, "SELECT sum(pg_total_relation_size(relid))::float FROM pg_stat_user_tables")
        faulty.run(lambda: break_things(home / "ledger.txt", conversations, servers[0], cluster))
        describe("With faults", faulty)
        extrapolate(rate, size / len(warm_up.sent + paced.sent + flat_out.sent))

        runs = (paced, flat_out, faulty)
        answers = [answer for each in runs for answer in each.answers]
        counts = audit(home, [message for each in runs for message in each.sent], answers, url)
    counts["Lost messages"] += len({it["conversation"] for it in answers if it["text"] == "yes" and not it["actions"]})
    duplicates, retries = len(faulty.retries) - len(faulty.sent), sum(sum(each.retries) for each in runs)
    return {"Duplicate deliveries": duplicates, "Deliveries tried again": retries, **counts}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=1_000, help="open at once")
    parser.add_argument("--pause", type=float, default=15, help="the mean seconds before a customer's next message")
    options = parser.parse_args()
    allow_many_connections()
    with tempfile.TemporaryDirectory() as folder:
        report(run(Path(folder), options.conversations, options.pause))
