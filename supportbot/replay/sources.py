"""Turns what `supportbot replay` was given into recordings, one at a time."""

from collections.abc import AsyncIterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Self

from supportbot.config.flows import Flows
from supportbot.errors import SupportbotError
from supportbot.language.lexicon import plain
from supportbot.replay import transcripts
from supportbot.replay.exports import is_slack_metadata
from supportbot.replay.history import History
from supportbot.replay.messages import ColumnNames
from supportbot.replay.recording import RecordedTurn, Recording
from supportbot.replay.stored import stored_recording
from supportbot.replay.yaml_tests import as_yaml, read_test
from supportbot.store import Store
from supportbot.system import paths

TESTS_FOLDER = "conversations"
_TEST_SUFFIXES = (".yaml", ".yml")


def tests_folder(flows: Flows) -> Path:
    """Returns the folder of a bot's conversation tests."""
    is_bundled = flows.folder.resolve() == paths.DEMO_FLOWS
    return (paths.DEMO_DATA if is_bundled else flows.folder) / TESTS_FOLDER


def save_test(recording: Recording, flows: Flows, path: Path | None = None) -> Path:
    """The file is named after the first message unless a `path` is given. No existing file is overwritten."""
    if path is None:
        folder = Path() if paths.is_installed(tests_folder(flows)) else tests_folder(flows)
        name = "_".join(plain(recording.lines[0].text or "").split()[:6])[:50] or "conversation"
        candidates = (folder / f"{name}{f'_{number}' if number > 1 else ''}.yaml" for number in count(1))
        path = next(each for each in candidates if not each.exists())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(as_yaml(recording))
    except FileExistsError:
        raise SupportbotError(f"{path} exists already. Move it, or choose another name.") from None
    except OSError as error:
        raise SupportbotError(f"{path} can't be written: {error.strerror}.") from None
    return path


def files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    known = (*_TEST_SUFFIXES, *transcripts.SUFFIXES)
    files = [each for each in sorted(path.rglob("*")) if each.suffix.lower() in known and each.is_file()]
    files = [
        each for each in files if not (each.name.lower().startswith((".", "_", "readme")) or is_slack_metadata(each))
    ]
    if not files:
        raise SupportbotError(f"{path}: there is no conversation test or transcript in this folder.")
    return files


class RecordingSources:
    """Reads every file before anything is replayed, so that a mistake shows at once and progress has a total."""

    def __init__(self, names: ColumnNames, customer: str | None) -> None:
        self.history, self._customer = History(names), customer
        self._tests: list[Recording] = []
        self._stored: list[tuple[Store, str]] = []
        self.skipped: list[str] = []
        """This has an error message for each file of a folder that could not be read."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.history.close()

    def __len__(self) -> int:
        return len(self._tests) + len(self._stored) + len(self.history)

    def add_stored(self, store: Store, conversations: Sequence[str]) -> None:
        self._stored += [(store, conversation) for conversation in conversations]

    def add(self, given: Path) -> None:
        """Adds a file or a folder. In a folder, a bad file is skipped and does not stop the others."""
        for path in files_in(given):
            try:
                if path.suffix.lower() in _TEST_SUFFIXES:
                    self._tests.append(read_test(path))
                else:
                    self.history.add(path)
            except SupportbotError as error:
                if path == given:
                    raise
                self.skipped.append(str(error))

    async def recordings(self) -> AsyncIterator[Recording]:
        for store, conversation in self._stored:
            yield await stored_recording(store, conversation)
        for test in self._tests:
            yield test
        for conversation, messages in self.history.conversations():
            at, turns = next((it.at for it in messages if it.at), datetime.now(UTC)), []
            for message in (each for each in messages if each.role == "customer"):
                turns.append(RecordedTurn(message.text, at := message.at or at, customer=self._customer))
            yield Recording(conversation, "transcript", turns)
