"""Conversation tests: YAML that says what the customer writes, what the backend answers and what is expected."""

import io
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, NonNegativeFloat, NonNegativeInt, model_validator
from ruamel.yaml import YAML

from supportbot.config.base import ConfigModel, OneOrMore
from supportbot.config.source import YamlFile
from supportbot.config.specialist import CODE
from supportbot.config.validation import validate
from supportbot.conversation.events import SECRET, ActionStatus, Mode, ModelCalled, Outcome, StaffAct, StaffActed
from supportbot.errors import ConfigError
from supportbot.replay.recording import ActionStub, RecordedTurn, Recording
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS

STAFF = "staff"
Listed = BeforeValidator(lambda value: value if isinstance(value, list) else [value])


class ExpectedAction(ConfigModel):
    name: str
    inputs: dict[str, JsonValue] | None = None
    status: ActionStatus = "done"

    @model_validator(mode="before")
    @classmethod
    def _just_the_name(cls, data: Any) -> Any:
        return {"name": data} if isinstance(data, str) else data


class Expect(ConfigModel):
    owner: str | None = None
    intent: str | None = None
    asking: str | None = None
    """A field, `confirm`, `clarify`, or `nothing`."""
    confirms: str | None = None
    facts: dict[str, JsonValue] | None = None
    actions: Annotated[list[ExpectedAction], Listed] | None = None
    consults: dict[str, Literal["completed", "degraded", "failed"]] | None = None
    outcome: Annotated[list[Outcome], Listed] | None = None
    article: str | None = None
    says: Annotated[list[str], Listed] | None = None


class YamlTurn(ConfigModel):
    say: str | None = Field(None, min_length=1, max_length=MAX_MESSAGE_CHARACTERS)
    code: Literal["right", "wrong"] | None = None
    """In place of `say`: the customer sends a verification code."""
    wrong_details: Annotated[NonNegativeInt, BeforeValidator(int)] = 0
    """True if the details in this message match no account. As a number, how many sets of them don't."""
    staff: Literal["claim", "close"] | None = None
    staff_says: str | None = Field(None, min_length=1, max_length=MAX_MESSAGE_CHARACTERS)
    hand_back: str | None = None
    interrupted: bool = False
    """A staff member claimed the conversation before the reply went out."""
    after_minutes: NonNegativeFloat = Field(0, le=10**7)
    before_the_reply: bool = False
    """It was sent before the customer saw the last reply."""
    after_restart: bool = False
    mode: Mode | None = None
    signs_in: str | None = None
    language: str | None = None
    """As the host names it."""
    secrets: Annotated[tuple[str, ...], OneOrMore] = ()
    results: dict[str, Annotated[list[dict[str, JsonValue]], Listed]] = {}
    declines: dict[str, str] = {}
    """By action. In a loop, `cancel#2` is its second run in this turn; the same goes for `breaks`."""
    breaks: dict[str, Literal["failed", "unknown"]] = {}
    times_out: Annotated[list[str], Listed] = []
    refusals: dict[str, str] = {}
    claude: list[ModelCalled] = []
    expect: Expect = Expect()

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if sum(map(bool, [self.say or self.code, self.staff, self.staff_says, self.hand_back])) != 1:
            raise ValueError("a turn needs one of say, code, staff, staff_says and hand_back")
        return self

    def stubs(self) -> list[ActionStub]:
        stubs = [ActionStub(name, None, result=result) for name, results in self.results.items() for result in results]
        failures = [ActionStub(name, None, "failed", declined=reason) for name, reason in self.declines.items()]
        failures += [ActionStub(name, None, status, error="as the test says") for name, status in self.breaks.items()]
        for stub in sorted(failures, key=lambda each: (len(each.name), each.name)):
            name, _, number = stub.name.partition("#")
            runs = {
                str(count): at for count, at in enumerate((at for at, it in enumerate(stubs) if it.name == name), 1)
            }
            stubs.insert(runs.get(number, len(stubs)), replace(stub, name=name))
        return stubs

    def act(self, turn_id: str, at: datetime) -> StaffActed | None:
        did: StaffAct | None = "reply" if self.staff_says else "hand_back" if self.hand_back else self.staff
        return did and StaffActed(id=turn_id, at=at, staff=STAFF, did=did, text=self.staff_says, to=self.hand_back)


class YamlTest(ConfigModel):
    description: str = ""
    at: datetime = datetime(2027, 1, 15, 12, tzinfo=UTC)
    mode: Mode = "local"
    customer: str | None = None
    record: dict[str, JsonValue] = {}
    turns: list[YamlTurn] = Field(min_length=1)


def read_test(path: Path) -> Recording:
    source = YamlFile(path, lambda place: True)
    test = validate(YamlTest, source, {})
    if not test or source.problems:
        raise ConfigError(*(f"{path}:{line}: {problem}" for line, problem in sorted(source.problems)))
    at, turns = test.at.replace(tzinfo=test.at.tzinfo or UTC), []
    for number, turn in enumerate(test.turns):
        at += timedelta(minutes=turn.after_minutes)
        expected = turn.expect.model_dump(exclude_none=True)
        act = turn.act(str(number + 1), at)
        recorded = RecordedTurn(
            text=None if act else turn.say or SECRET,
            at=at,
            act=act,
            interrupted_by=STAFF if turn.interrupted else None,
            customer=turn.signs_in or test.customer,
            language=turn.language,
            turns_seen=number - 1 if turn.before_the_reply else None,
            mode=turn.mode or test.mode,
            secrets=(*turn.secrets, CODE) if turn.code else turn.secrets,
            after_restart=turn.after_restart,
            stubs=turn.stubs(),
            code_was_right=turn.code == "right" if turn.code else None,
            wrong_details=turn.wrong_details,
            model_replies=turn.claude,
            timed_out=turn.times_out,
            refusals=turn.refusals,
            expected=expected | ({"asking": None} if turn.expect.asking == "nothing" else {}),
        )
        turns.append(recorded)
    return Recording(path.stem, "test", turns, dict(test.record))


def as_yaml(recording: Recording) -> str:
    first = recording.lines[0]
    test = {
        "description": (first.text or "")[:80],
        "at": first.at.isoformat(timespec="minutes"),
        "mode": first.mode != "local" and first.mode,
        "customer": first.customer,
        "record": recording.record,
        "turns": [_turn(number, recording.lines) for number in range(len(recording.lines))],
    }
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.representer.ignore_aliases = lambda data: True
    yaml.representer.add_representer(
        _OnOneLine, lambda own, it: own.represent_mapping("tag:yaml.org,2002:map", it, True)
    )
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(_non_empty(test), text)
    return text.getvalue()


def _turn(number: int, turns: list[RecordedTurn]) -> dict[str, Any]:
    recorded, before = turns[number], turns[number - 1] if number else None
    was = recorded.expected
    known = before.expected["facts"] if before else {}
    results: dict[str, list[JsonValue]] = {}
    failures: dict[str, ActionStub] = {}
    for at, stub in enumerate(recorded.stubs):
        runs = [number for number, each in enumerate(recorded.stubs) if each.name == stub.name]
        if stub.status == "done":
            results.setdefault(stub.name, []).append({key: _compact(value) for key, value in stub.result.items()})
        else:
            failures[f"{stub.name}#{runs.index(at) + 1}" if runs[1:] else stub.name] = stub
    code = {True: "right", False: "wrong", None: None}[recorded.code_was_right]
    # Both times are cut to whole minutes first, so that nothing drifts and each turn keeps its date.
    minutes = int(recorded.at.timestamp() // 60 - before.at.timestamp() // 60) if before else 0
    expect = {
        "owner": was["owner"],
        "intent": was["intent"],
        "asking": was["asking"] or "nothing",
        "confirms": was["confirms"],
        "facts": {name: value for name, value in was["facts"].items() if known.get(name) != value},
        "consults": was["consults"],
        "outcome": was["outcome"],
        "article": was["article"],
    }
    actions = [_non_empty(run | {"status": run["status"] != "done" and run["status"]}) for run in was["actions"]]
    turn = {
        "say": None if code and recorded.text == SECRET else recorded.text,
        "code": code,
        "wrong_details": recorded.wrong_details == 1 or recorded.wrong_details,
        "staff": recorded.act and recorded.act.did in ("claim", "close") and recorded.act.did,
        "staff_says": recorded.act and recorded.act.text,
        "hand_back": recorded.act and recorded.act.to,
        "interrupted": bool(recorded.interrupted_by),
        "after_minutes": minutes,
        "before_the_reply": recorded.turns_seen is not None and recorded.turns_seen < number,
        "after_restart": recorded.after_restart,
        "mode": recorded.text and recorded.mode != turns[0].mode and recorded.mode,
        "signs_in": before and recorded.customer,
        "language": recorded.language,
        "secrets": [name for name in recorded.secrets if not (code and name == CODE)],
        "results": {name: each if each[1:] else each[0] for name, each in results.items()},
        "declines": {run: stub.declined for run, stub in failures.items() if stub.declined},
        "breaks": {run: stub.status for run, stub in failures.items() if not stub.declined},
        "times_out": recorded.timed_out,
        "refusals": {move: why for move, why in recorded.refusals.items() if not (code and move == "CheckCode")},
        "claude": [reply.model_dump(mode="json", exclude_defaults=True) for reply in recorded.model_replies],
        "expect": _non_empty(expect) | {"actions": [run if len(run) > 1 else run["name"] for run in actions]},
    }
    return _non_empty(turn)


class _OnOneLine(dict[str, JsonValue]):
    """A mapping that is written in YAML's flow style, as `{key: value}`."""


def _compact(value: JsonValue) -> JsonValue:
    """Each record of a list takes one line."""
    return [_OnOneLine(it) if isinstance(it, dict) else it for it in value] if isinstance(value, list) else value


def _non_empty(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if value}
