"""Scoring the rows in `tests/scored/`."""

import csv
from pathlib import Path


def rows(name, **wanted):
    with (Path(__file__).parents[1] / "scored" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def at_least(floor, results):
    """`results` has each text with whether it went well."""
    misses = [text for text, went_well in results if not went_well]
    assert results and 1 - len(misses) / len(results) >= floor, f"{len(misses)} of {len(results)}: {misses}"


def outcome(turn):
    """What an opening message led to, and what was offered in its place."""
    started = [handoff.context.intent for handoff in turn.handoffs if handoff.kind == "transfer"]
    taken = [f"article:{article.heading}" for article in turn.articles] + [*filter(None, started)]
    offered = {option.leads_to.split(".")[-1] for option in turn.options if option.leads_to}
    return next(iter(taken), "person" if turn.owner == "human" else None), offered
