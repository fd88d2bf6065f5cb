"""What a replay found: as text for people, and as JUnit XML for CI."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from supportbot.config.base import HUMAN
from supportbot.config.templates import shown
from supportbot.errors import SupportbotError
from supportbot.formats.text import counted, one_line, printable
from supportbot.replay.comparison import Difference
from supportbot.replay.player import NOT_COMPARABLE, Replayed
from supportbot.replay.recording import Recording

NO_LONGER_FITS = "From here on, the recorded messages answer questions that the bot does not ask."
ROUTES_SHOWN = 15


def describe(difference: Difference) -> str:
    if difference.what == NOT_COMPARABLE:
        return f"{NOT_COMPARABLE}: {difference.now}"
    if difference.what == "says":
        return f"says: expected “{difference.was}” in “{difference.now}”"
    return f"{difference.what}: {_shown(difference.was)} → {_shown(difference.now)}"


def _shown(value: Any) -> str:
    match value:
        case _ if value in (None, "", [], {}):
            return "nothing"
        case list():
            return ", ".join(map(_shown, value))
        case {"name": name, "status": status}:
            inputs = f"({_shown(value['inputs'])})" if value.get("inputs") else ""
            return f"{name}{inputs}" + ("" if status == "done" else f" {status}")
        case {"amount": _, "currency": _} if len(value) == 2:
            return shown(value)
        case dict():
            return ", ".join(f"{name}={_shown(inner)}" for name, inner in value.items())
    return value if isinstance(value, str) else json.dumps(value)


class Report:
    """Sums up a replay. To save memory it keeps only counts, and for JUnit a short entry for each conversation."""

    def __init__(self, *, junit: bool) -> None:
        self.verdicts: Counter[str] = Counter()
        self._transcripts: Counter[str] = Counter()
        self._routes: Counter[str] = Counter()
        self._suite = ElementTree.Element("testsuite", name="supportbot replay") if junit else None

    @property
    def differed(self) -> bool:
        return bool(self.verdicts["different"] or self.verdicts[NOT_COMPARABLE])

    def add(self, recording: Recording, turns: Sequence[Replayed]) -> str:
        """Counts a replayed conversation, and returns the text to print for it."""
        kinds = {difference.what for turn in turns for difference in turn.differences}
        first = next((turn for turn in turns if turn.differences), None)
        if recording.kind == "transcript":
            verdict, lines = "transcript", [recording.id, *self._transcript(turns)]
        else:
            starts_with_a_gap = first and first.differences[0].what == NOT_COMPARABLE
            verdict = NOT_COMPARABLE if starts_with_a_gap else "different" if kinds else "same"
            lines = [f"{'✗' if kinds else '✓'} {recording.id}", *_differences(turns)]
        self.verdicts[verdict] += 1
        text = printable("\n".join(lines))
        if self._suite is not None:
            case = ElementTree.SubElement(self._suite, "testcase", classname=recording.kind, name=_xml(recording.id))
            if first:
                message = _xml(describe(first.differences[0]))
                ElementTree.SubElement(case, "failure", type=verdict, message=message).text = _xml(text)
        return text

    def summary(self) -> str:
        lines = []
        if compared := self.verdicts.total() - self.verdicts["transcript"]:
            parts = [
                f"{self.verdicts[each]:,} {each}"
                for each in ("same", "different", NOT_COMPARABLE)
                if self.verdicts[each]
            ]
            lines.append(f"{counted(compared, 'conversation')}: {', '.join(parts)}.")
        if count := self.verdicts["transcript"]:
            tally = self._transcripts
            lines += [
                f"{counted(count, 'transcript')} with {counted(tally['messages'], 'message')} from customers.",
                f"While those still fit the bot's questions, the bot did not understand {tally['missed']:,} of them, "
                f"and {counted(tally['escalated'], 'conversation')} went to a person.",
                "First routed to:",
                *(f"  {times:>6,}  {route}" for route, times in self._routes.most_common(ROUTES_SHOWN)),
            ]
            if others := self._routes.most_common()[ROUTES_SHOWN:]:
                lines.append(f"  {sum(times for _, times in others):>6,}  {counted(len(others), 'other')}")
        return "\n".join(lines)

    def write_junit(self, path: Path) -> None:
        assert self._suite is not None
        self._suite.attrib |= {"tests": str(len(self._suite)), "failures": str(len(self._suite.findall("*/failure")))}
        try:
            ElementTree.ElementTree(self._suite).write(path, encoding="utf-8", xml_declaration=True)
        except OSError as error:
            raise SupportbotError(f"{path} can't be written: {error.strerror}.") from None

    def _transcript(self, turns: Sequence[Replayed]) -> Iterator[str]:
        self._transcripts["messages"] += len(turns)
        routes: list[str] = []
        for number, replayed in enumerate(turns, 1):
            turn = replayed.turn
            if not replayed.fits:
                asking = turns[number - 2].turn.asking
                asked = {"clarify": "which is meant", "confirm": "for a yes or no"}.get(asking or "", f"for {asking}")
                yield f"  {number:>3}  “{one_line(turn.text or '')}”  stops fitting: the bot had asked {asked}"
                break
            route = f"{turn.owner}.{turn.intent}" if turn.intent else turn.owner
            findings = list(replayed.lacking)
            if turn.owner == HUMAN and turn.handoffs:
                self._transcripts["escalated"] += 1
                findings.append(f"calls a person: {turn.handoffs[-1].reason}")
                routes.append("a person")
            elif (turn.intent or turn.handoffs) and routes[-1:] != [route]:
                findings.insert(0, f"→ {route}")
                routes.append(route)
            elif not replayed.understood:
                self._transcripts["missed"] += 1
                findings.append("asks which is meant" if turn.asking == "clarify" else "not understood")
            if findings:
                yield f"  {number:>3}  “{one_line(turn.text or '')}”  {'; '.join(findings)}"
        self._routes[routes[0] if routes else "nowhere"] += 1


def _differences(turns: Sequence[Replayed]) -> Iterator[str]:
    marked = False
    for replayed in turns:
        if not (replayed.fits or marked):
            marked = True
            yield f"  {NO_LONGER_FITS}"
        if replayed.differences:
            turn = replayed.turn
            yield f"  turn {turn.number}: " + (f"“{one_line(turn.text)}”" if turn.text else "by staff")
            yield from (f"    {describe(difference)}" for difference in replayed.differences)
            if any(each.what == "owner" and each.now == HUMAN for each in replayed.differences):
                yield from (f"    because {each.reason}" for each in turn.handoffs if each.kind == "escalation")


def _xml(text: str) -> str:
    return printable(text).translate({0xFFFE: None, 0xFFFF: None})
