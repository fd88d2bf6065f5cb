"""Each measure: what it runs, and its rows of the table."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from statistics import mean, median
from typing import Any, NamedTuple

from benchmarks.peers import processes
from benchmarks.peers.conversation import Customer, opening
from benchmarks.peers.processes import DEMO, LANGGRAPH_SWARM, OPENAI_AGENTS, OURS, SIDES, workload
from benchmarks.peers.workloads import AT_ONCE, LATE_TURN, STORED, STORED_TURNS

ROUNDS = 3
LAUNCHES = 15
HEAVY = {"onnxruntime", "tokenizers", "numpy", "huggingface_hub", "anthropic", "textual"}


class Row(NamedTuple):
    measure: str
    target: str
    result: str
    figures: Mapping[str, str]
    """By side."""


def turn() -> Iterator[Row]:
    for measure, target, key, summary in (
        ("A turn of the eight, median, ÷ openai-agents'", "≤ 0.5", "shared", median),
        ("A turn of the eight, mean", "", "shared", mean),
        ("The whole conversation, with our extra turns, median", "", "conversations", median),
    ):
        seconds = {side: summary([each for run in runs for each in run[key]]) for side, runs in _rounds().items()}
        figures = {side: _ms(each) for side, each in seconds.items()}
        yield Row(measure, target, f"{seconds[OURS] / seconds[OPENAI_AGENTS]:.2f}", figures)


def at_once() -> Iterator[Row]:
    runs = {side: workload(side, "at_once") for side in SIDES}
    for measure, target, key in (
        (f"Turns a second with {AT_ONCE} conversations at once ÷ the faster peer's", "≥ 3", "all"),
        ("The same, with our extra turns done but not counted", "", "shared"),
    ):
        ratio = runs[OURS][key] / max(runs[OPENAI_AGENTS][key], runs[LANGGRAPH_SWARM][key])
        yield Row(measure, target, f"{ratio:.2f}", {side: f"{run[key]:.0f}" for side, run in runs.items()})


def length() -> Iterator[Row]:
    runs = {side: run["seconds"] for side, run in _long_runs().items()}
    yield _growth(f"Time at turn {LATE_TURN:,} ÷ turn 10, mean", runs, "late", "early", _ms)


def model_input() -> Iterator[Row]:
    runs = {side: run["characters"] for side, run in _long_runs().items()}
    measure = f"Characters in a model call at turn {LATE_TURN:,} ÷ turn 10, mean"
    yield _growth(measure, runs, "late", "early", "{:,.0f}".format)


def stored() -> Iterator[Row]:
    run = workload(OURS, "stored")
    crowd = f"{STORED:,} stored conversations ({STORED_TURNS} turns each, {run['megabytes']:,.0f} MB)"
    yield _growth(f"A turn with {crowd} ÷ with none, mean", {OURS: run}, "full", "empty", _ms)


def launch() -> Iterator[Row]:
    """Ours is `supportbot chat` through a pipe. Every time includes starting Python; the first run warms the caches."""
    runs: dict[str, list[float]] = {side: [] for side in SIDES if side != DEMO}
    with tempfile.TemporaryDirectory() as home:
        for number in range(1 + LAUNCHES):
            message = opening(Customer(number))[0].text
            reply, seconds = processes.first_line(OURS, ["-m", "supportbot", "chat"], message, SUPPORTBOT_HOME=home)
            assert reply.startswith("billing:"), reply
            runs[OURS].append(seconds)
            for side, module in (OPENAI_AGENTS, "agents"), (LANGGRAPH_SWARM, "langgraph_swarm"):
                runs[side].append(processes.first_line(side, ["-uc", f"import {module}; print()"])[1])
    medians = {side: median(times[1:]) for side, times in runs.items()}
    ratio, figures = medians[OURS] / medians[OPENAI_AGENTS], {side: f"{it:.2f} s" for side, it in medians.items()}
    yield Row("Launch to first reply ÷ importing openai-agents, median", "≤ 0.6", f"{ratio:.2f}", figures)


def help_imports() -> Iterator[Row]:
    heavy = HEAVY & processes.modules_imported(["-m", "supportbot", "--help"])
    yield Row("Encoder, SDK or UI imported by `supportbot --help`", "none", ", ".join(sorted(heavy)) or "none", {})


def memory() -> Iterator[Row]:
    peaks = {side: f"{max(run['megabytes'] for run in runs):.0f} MB" for side, runs in _rounds().items()}
    yield Row("Peak memory while chatting", "< 300 MB", peaks[OURS], peaks)


def setup() -> Iterator[Row]:
    runs = {side: workload(side, "setup") for side in SIDES}
    yield Row("Version", "", "", {side: run["version"] for side, run in runs.items()})
    yield Row("SQLite's durability, read back", "", "", {side: run["durability"] for side, run in runs.items()})


MEASURES = {
    measure.__name__: measure for measure in (turn, at_once, length, model_input, stored, launch, help_imports, memory)
}


@cache
def _rounds() -> dict[str, list[Any]]:
    """The sides take turns, so that a slow spell of the machine falls on them all."""
    rounds = [{side: workload(side, "turns") for side in SIDES} for _ in range(ROUNDS)]
    return {side: [each[side] for each in rounds] for side in SIDES}


@cache
def _long_runs() -> dict[str, Any]:
    return {side: workload(side, "length") for side in SIDES if side != DEMO}


def _growth(measure: str, runs: Mapping[str, Any], large: str, small: str, shown: Callable[[float], str]) -> Row:
    means = {side: (mean(run[large]), mean(run[small])) for side, run in runs.items()}
    figures = {side: " ÷ ".join(map(shown, pair)) for side, pair in means.items()}
    return Row(measure, "≤ 1.25", f"{means[OURS][0] / means[OURS][1]:.2f}", figures)


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"
