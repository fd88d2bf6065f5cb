"""What a turn came to, and how that differs from what was expected."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import JsonValue

from supportbot.conversation import events as e
from supportbot.conversation.handoff import Record
from supportbot.conversation.turn import turn_from

WORDING = "wording"


class Difference(Record):
    what: str
    was: JsonValue
    now: JsonValue


def outcome_of(events: Sequence[e.Event]) -> dict[str, Any]:
    turn = turn_from("", events)
    question = next((event.question for event in reversed(events) if isinstance(event, e.Asked)), None)
    confirms = (
        question and turn.asking == "confirm" and (question.subject if question.kind == "action" else question.kind)
    )
    return {
        "owner": turn.owner,
        "intent": turn.intent,
        "asking": turn.asking,
        "confirms": confirms or None,
        "facts": turn.facts,
        "actions": [
            # A service's lookups are left out: a try that timed out makes some that its replay does not.
            event.model_dump(include={"name", "inputs", "status"})
            for event in events
            if isinstance(event, e.ActionFinished)
        ],
        "consults": {each.service: each.status for each in turn.handoffs if each.service and not each.parent_id},
        "outcome": [event.outcome for event in events if isinstance(event, e.TaskEnded)],
        "article": next((event.article for event in events if isinstance(event, e.Said) and event.article), None),
        WORDING: " ".join(reply.text for reply in turn.replies),
    }


def compare(expected: Mapping[str, Any], now: Mapping[str, Any], *, exactly: bool) -> list[Difference]:
    """Unless `exactly` is set, facts that `expected` leaves out are ignored: a test names only what it cares about."""
    differences = []
    for what, was in expected.items():
        if what == "says":
            missing = [text for text in was if _normalised(text) not in _normalised(now[WORDING])]
            differences += [Difference(what=what, was=text, now=now[WORDING]) for text in missing]
        elif what == "facts":
            names = [
                name
                for name in {**was, **(now[what] if exactly else {})}
                if not _same(was.get(name), now[what].get(name))
            ]
            if names:
                before, after = ({name: facts.get(name) for name in names} for facts in (was, now[what]))
                differences.append(Difference(what=what, was=before, now=after))
        elif what == "actions":
            if len(was) != len(now[what]) or not all(map(_is_part_of, was, now[what])):
                differences.append(Difference(what=what, was=was, now=now[what]))
        elif was != now[what] and not (what == "confirms" and expected.get("asking", now["asking"]) != now["asking"]):
            differences.append(Difference(what=what, was=was, now=now[what]))
    return differences


def _is_part_of(part: Mapping[str, Any], whole: Mapping[str, Any]) -> bool:
    return all(_same(value, whole[key]) for key, value in part.items())


def _same(one: Any, other: Any) -> bool:
    """A number matches its digits as text, because YAML reads an id such as 12345 as a number."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and _is_part_of(one, other)
    return bool(one == other) or (isinstance(other, str) and isinstance(one, int) and str(one) == other)


def _normalised(text: str) -> str:
    return " ".join(text.casefold().split())
