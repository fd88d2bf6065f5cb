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
KeyPath = tuple[str, ...]
"""A key path is an action's name, then the keys that lead into its results. A list stands for all of its items."""


async def trimmed(recording: Recording, reader: Reader) -> Recording:
    # An exported test's results match any inputs, so the trimming is checked with the inputs left out too.
    recording = _with_stubs(recording, lambda _, stubs: [replace(stub, inputs=None) for stub in stubs])
    expected = await _outcome(recording, reader)
    paths, replays = list(_child_paths((), recording)), 0
    while paths and (replays := replays + 1) <= MOST_REPLAYS:
        path = paths.pop(0)
        if path[1:] and await _outcome(shorter := _without(recording, path), reader) == expected:
            recording = shorter
        else:
            paths += _child_paths(path, recording)
    for name in dict.fromkeys(stub.name for turn in recording.lines for stub in turn.stubs):
        if (shorter := _without_repeats(recording, name)) != recording and await _outcome(shorter, reader) == expected:
            recording = shorter
    return recording


async def _outcome(recording: Recording, reader: Reader) -> list[object]:
    own = asyncio.current_task()

    def is_another_task(_: logging.LogRecord) -> bool:
        return asyncio.current_task() is not own

    turn_loop.log.addFilter(is_another_task)  # Cutting a needed part would be logged as a mistake in the flows.
    try:
        played = [each async for each in Player(reader).play(recording)]
    finally:
        turn_loop.log.removeFilter(is_another_task)
    return [(it.turn.replies, it.turn.facts, it.turn.actions, it.turn.options, it.differences) for it in played]


def _with_stubs(recording: Recording, change: Callable[[int, list[ActionStub]], list[ActionStub]]) -> Recording:
    turns = [replace(turn, stubs=change(number, turn.stubs)) for number, turn in enumerate(recording.lines)]
    return replace(recording, lines=turns)


def _child_paths(path: KeyPath, recording: Recording) -> Iterator[KeyPath]:
    def keys(value: JsonValue, rest: KeyPath) -> Iterator[str]:
        if isinstance(value, list):
            yield from (key for item in value for key in keys(item, rest))
        elif isinstance(value, dict):
            yield from keys(value.get(rest[0]), rest[1:]) if rest else value

    results: list[JsonValue] = [{stub.name: stub.result} for turn in recording.lines for stub in turn.stubs]
    return ((*path, key) for key in dict.fromkeys(keys(results, path)))


def _without(recording: Recording, path: KeyPath) -> Recording:
    def cut(value: JsonValue, rest: KeyPath) -> JsonValue:
        if isinstance(value, list):
            return [cut(item, rest) for item in value]
        return cut_from(value, rest) if isinstance(value, dict) else value

    def cut_from(value: dict[str, JsonValue], rest: KeyPath) -> dict[str, JsonValue]:
        if rest[1:]:
            return {key: cut(it, rest[1:]) if key == rest[0] else it for key, it in value.items()}
        # A `false` is kept: a step may have tested it, even though a missing key gives the same outcome.
        return {key: it for key, it in value.items() if key != rest[0] or it is False}

    return _with_stubs(
        recording,
        lambda _, stubs: [
            replace(it, result=cut_from(it.result, path[1:])) if it.name == path[0] else it for it in stubs
        ],
    )


def _without_repeats(recording: Recording, name: str) -> Recording:
    """Drops an action's results that only repeat the one before, since a turn with none reuses the latest."""
    runs = [[stub for stub in turn.stubs if stub.name == name] for turn in recording.lines]

    def change(number: int, stubs: list[ActionStub]) -> list[ActionStub]:
        earlier = [stub for own in runs[:number] for stub in own][-1:]
        needed = 0 if earlier else 1
        is_repeated = all(stub == (earlier or runs[number])[0] and stub.status == "done" for stub in runs[number])
        return (
            [it for it in stubs if it.name != name] + runs[number][:needed] if is_repeated and runs[number] else stubs
        )

    return _with_stubs(recording, change)
