"""Starts each side in its own Python, with no key and no tracing, and free to cache its bytecode."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

OURS, OPENAI_AGENTS, LANGGRAPH_SWARM, DEMO = SIDES = "supportbot", "openai-agents", "langgraph-swarm", "demo"

_ROOT = Path(__file__).parents[2]
_PEERS_PYTHON = _ROOT / ".venv-peers/bin/python"
_UNSET = ("ANTHROPIC_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_", "SUPPORTBOT_", "PYTHONDONTWRITEBYTECODE")


def workload(side: str, name: str) -> Any:
    print(f"{side}: {name}", file=sys.stderr)
    with _start(side, ["-m", "benchmarks.peers.workloads", side, name]) as process:
        figures = process.communicate()[0]
    if process.returncode:
        sys.exit(f"The workload {name} failed on {side}.")
    return json.loads(figures)


def first_line(side: str, arguments: Sequence[str], given: str = "", **variables: str) -> tuple[str, float]:
    """The first line that a new process prints, and the seconds until then."""
    started = time.perf_counter()
    with _start(side, arguments, **variables) as process:
        assert process.stdin and process.stdout
        print(given, file=process.stdin, flush=True)
        line, seconds = process.stdout.readline(), time.perf_counter() - started
        process.communicate()
    if process.returncode:
        sys.exit(f"python {' '.join(arguments)} failed.")
    return line, seconds


def modules_imported(arguments: Sequence[str]) -> set[str]:
    """The top-level names of all that a run of our Python imports."""
    command = [sys.executable, "-X", "importtime", *arguments]
    report = subprocess.run(command, cwd=_ROOT, env=_environment(), capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}


def _start(side: str, arguments: Sequence[str], **variables: str) -> subprocess.Popen[str]:
    command = [sys.executable if side in (OURS, DEMO) else str(_PEERS_PYTHON), *arguments]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=_ROOT, env=_environment() | variables, stdin=pipe, stdout=pipe, text=True)


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_UNSET)}
    return kept | {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}
