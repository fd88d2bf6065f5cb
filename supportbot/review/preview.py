"""What an edit would alter in the bot's tests and its latest stored conversations, before anything is saved."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from supportbot.config.editing import save, text_of
from supportbot.config.flows import Flows
from supportbot.config.loader import load_flows
from supportbot.conversation.turn import Turn
from supportbot.errors import ConfigError, SupportbotError
from supportbot.replay.player import Player, Replayed
from supportbot.replay.recording import Recording
from supportbot.review.lessons import Edits
from supportbot.understanding.reading.reader import Reader


@dataclass(frozen=True)
class ChangedTurn:
    recording: Recording
    text: str
    before: str
    after: str
    breaks_a_test: bool


@dataclass(frozen=True)
class Preview:
    edits: Edits
    originals: Edits
    changes: list[ChangedTurn]
    """Only the first changed turn of each conversation is listed."""

    def save(self, folder: Path) -> None:
        if changed := [path for path, text in self.originals.items() if text_of(path) != text]:
            raise SupportbotError(f"{changed[0]} has been edited meanwhile, so nothing was saved. Try again.")
        save(folder, self.edits)


class Previewer:
    def __init__(self, flows: Flows, reader: Reader | None, recordings: Sequence[Recording]) -> None:
        self._flows, self._reader, self._recordings = flows, reader, recordings
        self._baseline: list[list[Replayed]] | None = None

    def preview(self, edits: Edits) -> Preview:
        """Replays everything with and without the edits. That takes seconds, so call it in a thread."""
        originals = {path: text_of(path) for path in edits}
        if self._baseline is None:
            self._baseline = asyncio.run(self._played(self._reader)) if self._reader else []
        with tempfile.TemporaryDirectory() as scratch:
            copy = self._edited_copy(Path(scratch), edits)
            try:
                played = asyncio.run(self._played(Reader.for_flows(load_flows(copy))))
            except ConfigError as error:
                raise ConfigError(*(it.replace(f"{copy}{os.sep}", "") for it in error.problems)) from None
        changes = []
        for recording, before, after in zip(self._recordings, self._baseline, played, strict=False):
            breaks = recording.kind == "test" and _fails(after) and not _fails(before)
            pairs = [(old.turn, new.turn) for old, new in zip(before, after, strict=False)]
            differing = [(old, new) for old, new in pairs if _outcome(old) != _outcome(new)] or pairs[-1:] * breaks
            changes += [
                ChangedTurn(recording, old.text or "", _outcome(old), _outcome(new), breaks)
                for old, new in differing[:1]
            ]
        return Preview(edits, originals, sorted(changes, key=lambda change: not change.breaks_a_test))

    async def _played(self, reader: Reader) -> list[list[Replayed]]:
        return [[turn async for turn in Player(reader, mode="local").play(each)] for each in self._recordings]

    def _edited_copy(self, scratch: Path, edits: Edits) -> Path:
        """Copies the flows as symbolic links. The folder's neighbours are linked too, since the flows may name them."""
        folder = self._flows.folder.resolve()
        for neighbour in (each for each in folder.parent.iterdir() if each != folder):
            (scratch / neighbour.name).symlink_to(neighbour)
        copy = shutil.copytree(
            folder, scratch / folder.name, copy_function=os.symlink, ignore=shutil.ignore_patterns(".*")
        )
        for path, text in edits.items():
            (own := copy / path.relative_to(self._flows.folder)).parent.mkdir(exist_ok=True)
            own.unlink(missing_ok=True)
            own.write_text(text, encoding="utf-8")
        return copy


def _fails(turns: Sequence[Replayed]) -> bool:
    return any(each.differences for each in turns)


def _outcome(turn: Turn) -> str:
    if turn.articles:
        return f"“{turn.articles[0].heading}”"
    if turn.intent:
        return turn.intent + (" and a person" if turn.owner == "human" else "")
    return "a person" if turn.owner == "human" else "suggestions" if turn.asking == "clarify" else "no request"
