"""Counts over the events of many conversations."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from statistics import fmean, quantiles
from typing import Any, get_args

from supportbot.conversation import events as e
from supportbot.conversation.turn import by_turn
from supportbot.language.lexicon import plain
from supportbot.reports.outcomes import CustomerRequest, Ending, Outcomes

MISSES_SHOWN = 15
_VARYING_DETAILS = re.compile(r"\d+(?:\.\d+)?(?= s\b)|(?<=failed):.*")


@dataclass
class Stats:
    counts: Counter[str] = field(default_factory=Counter)
    routes: Counter[str] = field(default_factory=Counter)
    escalations: Counter[str] = field(default_factory=Counter)
    causes: Counter[str] = field(default_factory=Counter)
    consults: Counter[str] = field(default_factory=Counter)
    saved: Counter[str] = field(default_factory=Counter)
    missed: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    cost: float = 0
    requests: list[CustomerRequest] = field(default_factory=list)
    answers: Counter[str] = field(default_factory=Counter)
    now: datetime = field(default_factory=lambda: datetime.now(UTC))

    def add(self, events: Sequence[e.Event]) -> None:
        """Adds one conversation's events to the counts."""
        self.requests += (outcomes := Outcomes(events, self.now)).requests
        self.answers.update(f"{kind} {'yes' if yes else 'no'}" for kind, yes in outcomes.answers)
        escalated, was_asking, turn = False, None, []
        for turn in by_turn(events):
            # A question counts once in a turn: a task that only transfers to another has not saved it twice.
            self.saved.update({name: 1 for each in turn if isinstance(each, e.TaskActivated) for name in each.saved})
            for event in turn:
                match event:
                    case e.HandedOff(handoff=handoff) if handoff.status == "accepted":
                        self.routes[f"{handoff.sender} → {handoff.receiver}"] += 1
                        if handoff.kind == "escalation":
                            escalated = True
                            self.escalations[_VARYING_DETAILS.sub("", handoff.reason)] += 1
                            self.causes[str(handoff.code)] += 1
                    case e.HandedOff(handoff=handoff) if handoff.service:
                        self.consults[f"{handoff.service} {handoff.status}"] += 1
                    # A miss at a question is a bad answer, and no example of a request.
                    case e.MessageMissed() if was_asking in (None, "clarify") and isinstance(
                        turn[0], e.MessageReceived
                    ):
                        self.missed[plain(turn[0].text)[:200] or turn[0].text[:200]] += 1
                    case e.ModelCalled(call=call):
                        self.cost += call.cost or 0
                        self.counts.update(model_calls=1, tokens=call.input_tokens + call.output_tokens)
                        self.counts.update(unpriced_calls=call.cost is None)
                    case e.TurnEnded() if isinstance(turn[0], e.MessageReceived):
                        self.seconds.append(event.seconds)
                        was_asking = event.asking
        is_unfinished = was_asking is not None or any(isinstance(event, e.MessageMissed) for event in turn)
        self.counts.update(conversations=1, without_a_person=not escalated, left_midway=is_unfinished and not escalated)

    def summary(self) -> dict[str, Any]:
        # `quantiles` needs at least two values, so each is given twice.
        cuts = quantiles(self.seconds * 2, n=20, method="inclusive") if self.seconds else [0.0] * 19
        return {
            "conversations": self.counts["conversations"],
            "turns": len(self.seconds),
            "without_a_person": self.counts["without_a_person"],
            "left_midway": self.counts["left_midway"],
            "questions_saved": self.saved.total(),
            "median_ms": round(cuts[9] * 1000, 1),
            "p95_ms": round(cuts[18] * 1000, 1),
            "model_calls": self.counts["model_calls"],
            "unpriced_calls": self.counts["unpriced_calls"],
            "tokens": self.counts["tokens"],
            "cost": round(self.cost, 4),
            "requests": _tally(self.requests),
            "by_intent": self._tallies(lambda request: request.intent),
            "by_day": dict(sorted(self._tallies(lambda request: request.day.isoformat()).items())),
            "abandoned_at": dict(
                Counter(f"{it.intent}: {it.step}" for it in self.requests if it.ending == "abandoned").most_common()
            ),
            "feedback": dict(sorted(self.answers.items())),
            "routes": dict(self.routes.most_common()),
            "escalations": dict(self.escalations.most_common()),
            "escalations_by_code": dict(self.causes.most_common()),
            "consults": dict(self.consults.most_common()),
            "saved_by_field": dict(self.saved.most_common()),
            "not_understood": dict(self.missed.most_common(MISSES_SHOWN)),
        }

    def _tallies(self, key: Callable[[CustomerRequest], str]) -> dict[str, dict[str, float]]:
        """Tallies the requests by `key`, the largest group first."""
        groups = defaultdict(list)
        for request in self.requests:
            groups[key(request)].append(request)
        return {name: _tally(own) for name, own in sorted(groups.items(), key=lambda pair: -len(pair[1]))}


def _tally(requests: Sequence[CustomerRequest]) -> dict[str, float]:
    endings = Counter(each.ending for each in requests)
    solved = [it.messages for it in requests if it.ending == "solved"]
    counts = {ending: endings[ending] for ending in get_args(Ending)}
    return {"total": len(requests), **counts, "messages_per_solved": round(fmean(solved), 1) if solved else 0}
