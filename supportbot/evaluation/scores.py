"""Scores routing against labelled messages, and finds the thresholds that suit them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from supportbot.config.base import unknown
from supportbot.config.examples import OUT_OF_SCOPE, normalised_label, read_examples
from supportbot.config.flows import Target
from supportbot.config.settings import Thresholds
from supportbot.errors import SupportbotError
from supportbot.evaluation.routing import Routing
from supportbot.understanding.routing.router import Route

SURE_LEVELS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_FAMILIAR_LEVELS = tuple(step / 40 for step in range(37))


@dataclass(frozen=True)
class LabelledMessage:
    line: int
    text: str
    expected: Target | None
    """This is an intent, a whole specialist, or None for a message that is out of scope."""


@dataclass(frozen=True)
class RoutingResult:
    case: LabelledMessage
    route: Route

    @property
    def guess(self) -> Target:
        """The best guess is cut down to its specialist if the label names no intent."""
        best = self.route.best
        return Target(best.agent) if self.case.expected and not self.case.expected.intent else best

    @property
    def is_right(self) -> bool:
        return self.guess == self.case.expected


@dataclass(frozen=True)
class TradeOff:
    thresholds: Thresholds
    coverage: float
    """This is the share of in-scope messages that are routed."""
    precision: float
    """This is the share of routed messages, out-of-scope ones included, that are routed right."""
    right: int


def read_labelled(path: Path, routing: Routing, columns: tuple[str, str] = ("text", "intent")) -> list[LabelledMessage]:
    labels = routing.labels()
    cases = []
    for row in read_examples(path, *columns):
        both = normalised_label(f"{row['agent']}.{row['intent']}")
        label = both if both in labels else normalised_label(row["intent"] or row["agent"])
        where = f"{path}:{row.line}"
        if not row["text"] or not label:
            raise SupportbotError(f"{where}: the row needs a text, and a label in a column named intent or agent.")
        if label != OUT_OF_SCOPE and label not in labels:
            raise SupportbotError(f"{where}: {unknown('label', label, [*labels, OUT_OF_SCOPE])}")
        if len(meant := labels.get(label, [])) > 1:
            raise SupportbotError(f"{where}: '{label}' could be {' or '.join(map(str, meant))}; write it in full.")
        cases.append(LabelledMessage(row.line, row["text"], meant[0] if meant else None))
    if not any(case.expected for case in cases):
        raise SupportbotError(f"{path}: there is no message with an in-scope label.")
    return cases


def outcomes(results: Sequence[RoutingResult]) -> Counter[str]:
    """Counts what a conversation's first turn would do with these messages."""

    def outcome(result: RoutingResult) -> str:
        if result.route.is_request:
            return "right" if result.is_right else "wrong"
        return result.route.decision

    return Counter(map(outcome, results))


def trade_off(results: Sequence[RoutingResult], sure: float, familiar: float) -> TradeOff:
    """This is an estimate, since other thresholds can also change which clause of a message is routed."""
    routed = [
        result
        for result in results
        if result.route.confidence >= sure and result.route.familiarity >= familiar and not result.route.talk
    ]
    right = sum(result.is_right for result in routed)
    coverage = sum(bool(r.case.expected) for r in routed) / sum(bool(r.case.expected) for r in results)
    return TradeOff(Thresholds(sure=sure, familiar=familiar), coverage, right / len(routed) if routed else 1.0, right)


def calibrate(results: Sequence[RoutingResult], precision: float) -> TradeOff:
    """Finds the thresholds that route the most messages right while keeping to a precision."""
    candidates = [trade_off(results, sure, familiar) for sure in SURE_LEVELS for familiar in _FAMILIAR_LEVELS]
    good = [candidate for candidate in candidates if candidate.precision >= precision and candidate.right]
    if not good:
        raise SupportbotError(f"No thresholds reach {precision:.0%} precision. Add examples, or lower --precision.")
    # Among equals the strictest wins, as it is the safest on messages outside this sample.
    return max(good, key=lambda c: (c.right, c.precision, c.thresholds.familiar or 0, c.thresholds.sure))
