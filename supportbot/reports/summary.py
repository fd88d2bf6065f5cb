"""The stats as tables for a terminal, and as rows for a spreadsheet."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import Any

from rich.table import Table

from supportbot.formats.text import counted
from supportbot.reports.tables import table

_ENDINGS = {
    "solved": "Solved",
    "to_a_person": "Person",
    "abandoned": "Abandoned",
    "unsolved": "Unsolved",
    "open": "Open",
}
_MARKS = {"solved": "█", "to_a_person": "▒", "abandoned": "░", "unsolved": "░", "open": "·"}
_LIST_TITLES = {
    "abandoned_at": "Where customers left",
    "feedback": "Feedback",
    "routes": "Routes",
    "escalations": "Escalations",
    "consults": "Consults",
    "saved_by_field": "Questions saved",
    "not_understood": "Not understood; supportbot review groups these",
}
_BAR_WIDTH, _MOST_PERIODS = 30, 14


def as_rows(summary: Mapping[str, Any]) -> Iterator[tuple[str, str, object]]:
    for measure, value in summary.items():
        for item, inner in (value if isinstance(value, dict) else {"": value}).items():
            for part, number in (inner if isinstance(inner, dict) else {"": inner}).items():
                yield measure, f"{item} {part}".strip(), number


def as_tables(summary: Mapping[str, Any]) -> list[Table]:
    requests, unpriced = summary["requests"], summary["unpriced_calls"]
    cost = f"${summary['cost']:,.4f}" + (f", and {counted(unpriced, 'call')} with no price" if unpriced else "")

    def share(ending: str) -> str:
        return f"{requests[ending]:,} ({requests[ending] / (requests['total'] or 1):.0%})"

    overview = [
        ("Conversations", f"{summary['conversations']:,}, with {counted(requests['total'], 'request')}"),
        ("Solved", f"{share('solved')}, in {requests['messages_per_solved']} messages each"),
        ("Passed to a person", share("to_a_person")),
        ("Abandoned", share("abandoned")),
        ("Unsolved: refused, cancelled or no help", share("unsolved")),
        ("Still open: active in the last 30 min", share("open")),
        ("Questions saved: answer already known", f"{summary['questions_saved']:,}"),
        ("Time for a turn", f"median {summary['median_ms']:,} ms, p95 {summary['p95_ms']:,} ms"),
        ("Claude", f"{counted(summary['model_calls'], 'call')}, {counted(summary['tokens'], 'token')}, {cost}"),
    ]
    by_intent = [
        (name, *(own[ending] for ending in _ENDINGS), own["messages_per_solved"] or "")
        for name, own in summary["by_intent"].items()
    ]
    return [
        table("", ["", ""], overview),
        table("Trend: █ solved  ▒ person  ░ abandoned or unsolved  · open", [""] * 3, _trend(summary["by_day"])),
        table("", ["Intent", *_ENDINGS.values(), "Messages"], by_intent),
        *(
            table(title, ["", ""], [(n, text) for text, n in summary[key].items()])
            for key, title in _LIST_TITLES.items()
        ),
    ]


def _trend(by_day: Mapping[str, Mapping[str, int]]) -> Iterator[tuple[str, str, str]]:
    """Yields a bar for each day or, if that would be too many rows, for each week."""
    periods: defaultdict[date, Counter[str]] = defaultdict(Counter)
    is_weekly = len(by_day) > _MOST_PERIODS
    for name, tally in by_day.items():
        day = date.fromisoformat(name)
        periods[day - timedelta(days=day.weekday() * is_weekly)].update(tally)
    for day, tally in [*periods.items()][-_MOST_PERIODS:]:
        bar, so_far = "", 0
        for ending, mark in _MARKS.items():
            so_far += tally[ending]
            bar = bar.ljust(round(_BAR_WIDTH * so_far / tally["total"]), mark)
        solved = f"{tally['solved'] / tally['total']:>4.0%} of {tally['total']:,}"
        yield f"{'week of ' * is_weekly}{day:%d %b}", bar, solved
