"""What `supportbot eval` shows."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from rich.table import Table

from supportbot.config.examples import OUT_OF_SCOPE
from supportbot.evaluation.routing import Routing
from supportbot.evaluation.scores import SURE_LEVELS, RoutingResult, outcomes, trade_off
from supportbot.reports.tables import show as show_all
from supportbot.reports.tables import table

WORST_SHOWN = 10
MAX_MATRIX_LABELS = 6
NOT_ROUTED = "not routed"


def summarise(results: Sequence[RoutingResult], routing: Routing) -> dict[str, Any]:
    in_scope = [result for result in results if result.case.expected]
    outside = [result for result in results if not result.case.expected]
    by_desk = all(result.case.expected and not result.case.expected.intent for result in in_scope)

    def expected(result: RoutingResult) -> str:
        return routing.name(result.case.expected) if result.case.expected else OUT_OF_SCOPE

    def got(result: RoutingResult) -> str:
        if not result.route.is_request:
            return NOT_ROUTED
        return result.guess.agent if by_desk else routing.name(result.guess)

    misses = [result for result in results if not result.is_right and (result.case.expected or result.route.is_request)]
    misses.sort(key=lambda result: (not result.route.is_request, -result.route.confidence))
    first_turns = outcomes(in_scope)
    trade_offs = [trade_off(results, sure, routing.router.familiar) for sure in SURE_LEVELS]
    return {
        "in_scope": len(in_scope),
        "out_of_scope": len(outside),
        "accuracy": sum(result.is_right for result in in_scope) / len(in_scope),
        **{name: first_turns[name] for name in ("right", "wrong", "clarify", "unknown")},
        "out_of_scope_routed": outcomes(outside)["wrong"],
        "thresholds": {"sure": routing.router.sure, "familiar": round(routing.router.familiar, 3)},
        "confusion": [
            {"expected": pair[0], "got": pair[1], "count": count}
            for pair, count in Counter((expected(result), got(result)) for result in results).most_common()
        ],
        "worst_misses": [
            {
                "line": r.case.line,
                "text": r.case.text,
                "expected": expected(r),
                "got": got(r),
                "confidence": round(r.route.confidence, 3),
            }
            for r in misses[:WORST_SHOWN]
        ],
        "trade_off": [
            {"sure": t.thresholds.sure, "coverage": t.coverage, "precision": t.precision} for t in trade_offs
        ],
    }


def show(summary: dict[str, Any]) -> None:
    total, outside = summary["in_scope"], summary["out_of_scope"]
    accuracy = f"Accuracy of the best guess: {summary['accuracy']:.1%} of {total:,} in-scope messages"
    meanings = {"right": "routed right", "wrong": "routed wrong", "clarify": "asked which", "unknown": "not understood"}
    rows = [(meaning, summary[key], f"{summary[key] / total:.1%}") for key, meaning in meanings.items()]
    if outside:
        routed = summary["out_of_scope_routed"]
        rows.append((f"out of scope, yet routed (of {outside:,})", routed, f"{routed / outside:.1%}"))
    thresholds = summary["thresholds"]
    tables = [
        table(
            f"First turn, at sure {thresholds['sure']} and familiar {thresholds['familiar']}",
            ["", "Messages", "Share"],
            rows,
        ),
        _confusion(summary["confusion"]),
        table(
            "Worst misses",
            ["Line", "Message", "Expected", "Got", "Confidence"],
            [
                (m["line"], m["text"][:200], m["expected"], m["got"], f"{m['confidence']:.2f}")
                for m in summary["worst_misses"]
            ],
        ),
        table(
            "Coverage against precision",
            ["Sure", "Coverage", "Precision"],
            [(t["sure"], f"{t['coverage']:.1%}", f"{t['precision']:.1%}") for t in summary["trade_off"]],
        ),
    ]
    show_all(accuracy, *tables)


def _confusion(cells: Sequence[dict[str, Any]]) -> Table:
    counts = {(cell["expected"], cell["got"]): cell["count"] for cell in cells}
    columns = [*sorted({got for _, got in counts} - {NOT_ROUTED}), NOT_ROUTED]
    if len(columns) > MAX_MATRIX_LABELS:
        wrong = [
            (*pair, count)
            for pair, count in counts.items()
            if pair[0] != pair[1] and pair != (OUT_OF_SCOPE, NOT_ROUTED)
        ]
        return table("Commonest confusions", ["Expected", "Got", "Messages"], wrong[:WORST_SHOWN])
    labels = sorted({expected for expected, _ in counts}, key=lambda label: (label == OUT_OF_SCOPE, label))
    rows = [(label, *(counts.get((label, column), 0) for column in columns)) for label in labels]
    return table("Confusion", ["Expected ↓ Got →", *columns], rows)
