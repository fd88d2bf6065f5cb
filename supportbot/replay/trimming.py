"""Cuts a recording down to what its conversation used. A part is unused if the replay comes out the same without it."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from dataclasses import replace

from pydantic import JsonValue

from supportbot.engine import turn_loop
from supportbot.replay.player import Player
from supportbot.replay.recording import ActionStub, Recording
from supportbot.understanding.reading.reader import Reader

MOST_REPLAYS = 150
Path = tuple[str, ...]
"""An action's name, and the keys that lead into its results. A list on the way stands for all of its items."""


async def trimmed(recording: Recording, reader: Reader) -> Recording:
    # A test's results answer any inputs, so what holds here has to hold without them.
    recording = _changed(recording, lambda _, stubs: [replace(stub, inputs=None) for stub in stubs])
    expected = await _outcome(recording, reader)
    paths, replays = list(_below((), recording)), 0
    while paths and (replays := replays + 1) <= MOST_REPLAYS:
        path = paths.pop(0)
        if path[1:] and await _outcome(shorter := _without(recording, path), reader) == expected:
            recording = shorter
        else:
            paths += _below(path, recording)
    for name in dict.fromkeys(stub.name for line in recording.lines for stub in line.stubs):
        if (shorter := _without_repeats(recording, name)) != recording and await _outcome(shorter, reader) == expected:
            recording = shorter
    return recording


async def _outcome(recording: Recording, reader: Reader) -> list[object]:
    own = asyncio.current_task()

    def is_anothers(_: logging.LogRecord) -> bool:
        return asyncio.current_task() is not own

    turn_loop.log.addFilter(is_anothers)  # A part that is needed shows as a mistake in the flows, which it is not.
    try:
        played = [each async for each in Player(reader).play(recording)]
    finally:
        turn_loop.log.removeFilter(is_anothers)
    return [(it.turn.replies, it.turn.facts, it.turn.actions, it.turn.options, it.differences) for it in played]


def _changed(recording: Recording, change: Callable[[int, list[ActionStub]], list[ActionStub]]) -> Recording:
    lines = [replace(line, stubs=change(number, line.stubs)) for number, line in enumerate(recording.lines)]
    return replace(recording, lines=lines)


def _below(path: Path, recording: Recording) -> Iterator[Path]:
    def keys(value: JsonValue, rest: Path) -> Iterator[str]:
        if isinstance(value, list):
            yield from (key for item in value for key in keys(item, rest))
        elif isinstance(value, dict):
            yield from keys(value.get(rest[0]), rest[1:]) if rest else value

    results: list[JsonValue] = [{stub.name: stub.result} for line in recording.lines for stub in line.stubs]
    return ((*path, key) for key in dict.fromkeys(keys(results, path)))


def _without(recording: Recording, path: Path) -> Recording:
    def cut(value: JsonValue, rest: Path) -> JsonValue:
        if isinstance(value, list):
            return [cut(item, rest) for item in value]
        return cut_from(value, rest) if isinstance(value, dict) else value

    def cut_from(value: dict[str, JsonValue], rest: Path) -> dict[str, JsonValue]:
        if rest[1:]:
            return {key: cut(it, rest[1:]) if key == rest[0] else it for key, it in value.items()}
        # A step may well have gone by a `false`, though to leave it out comes to the same.
        return {key: it for key, it in value.items() if key != rest[0] or it is False}

    return _changed(
        recording,
        lambda _, stubs: [
            replace(it, result=cut_from(it.result, path[1:])) if it.name == path[0] else it for it in stubs
        ],
    )


def _without_repeats(recording: Recording, name: str) -> Recording:
    """A turn that has no result of an action gets the latest one."""
    runs = [[stub for stub in line.stubs if stub.name == name] for line in recording.lines]

    def change(number: int, stubs: list[ActionStub]) -> list[ActionStub]:
        earlier = [stub for own in runs[:number] for stub in own][-1:]
        needed = 0 if earlier else 1
        is_repeated = all(stub == (earlier or runs[number])[0] and stub.status == "done" for stub in runs[number])
        return (
            [it for it in stubs if it.name != name] + runs[number][:needed] if is_repeated and runs[number] else stubs
        )

    return _changed(recording, change)
