"""Turns what `supportbot replay` was given into recordings, one at a time."""

import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Self

from supportbot import paths
from supportbot.config.flows import Flows
from supportbot.errors import SupportbotError
from supportbot.language.lexicon import plain
from supportbot.replay import transcripts
from supportbot.replay.recording import Line, Recording
from supportbot.replay.stored import stored_recording
from supportbot.replay.transcripts import Names
from supportbot.replay.yaml_tests import as_yaml, read_test
from supportbot.store import Store
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS

TESTS_FOLDER = "conversations"
_TEST_SUFFIXES = (".yaml", ".yml")


def own_tests(flows: Flows) -> Path:
    """Where a bot's conversation tests are."""
    is_bundled = flows.folder.resolve() == paths.DEMO_FLOWS
    return (paths.DEMO_DATA if is_bundled else flows.folder) / TESTS_FOLDER


def save_test(recording: Recording, flows: Flows, path: Path | None = None) -> Path:
    """By default it is named after its first message. It is never written over another file."""
    if path is None:
        folder = Path() if paths.is_installed(own_tests(flows)) else own_tests(flows)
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
    files = [each for each in files if not each.name.lower().startswith((".", "_", "readme"))]
    if not files:
        raise SupportbotError(f"{path}: there is no conversation test or transcript in this folder.")
    return files


class Sources:
    """Reads every file before anything is replayed, so that a mistake shows at once and progress has a total.

    Transcripts wait in a temporary database, since an export may be large and have its conversations interleaved.
    """

    def __init__(self, names: Names, customer: str | None) -> None:
        self._names, self._customer = names, customer
        self._tests: list[Recording] = []
        self._stored: list[tuple[Store, str]] = []
        self._spool = sqlite3.connect("")
        self._spool.execute("CREATE TABLE said (file, conversation, speaker, role, text, line)")
        self._spool.execute("CREATE INDEX said_in ON said (file, conversation)")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spool.close()

    def __len__(self) -> int:
        query = "SELECT count(*) FROM (SELECT DISTINCT file, conversation FROM said WHERE role = 'customer')"
        return len(self._tests) + len(self._stored) + int(self._spool.execute(query).fetchone()[0])

    def add_stored(self, store: Store, conversations: Sequence[str]) -> None:
        self._stored += [(store, conversation) for conversation in conversations]

    def add_file(self, path: Path) -> None:
        if path.suffix.lower() in _TEST_SUFFIXES:
            self._tests.append(read_test(path))
            return
        file = str(path)
        self._spool.execute("DELETE FROM said WHERE file = ?", [file])
        for said in transcripts.read_utterances(path, self._names):
            role = self._names.role(said.speaker)
            if role != "other" and len(said.text) > MAX_MESSAGE_CHARACTERS:
                raise SupportbotError(f"{path}:{said.line}: the message is over {MAX_MESSAGE_CHARACTERS:,} characters.")
            texts = (text.encode(errors="replace").decode() for text in (said.conversation, said.speaker, said.text))
            conversation, speaker, text = texts
            if text:
                row = (file, conversation, speaker, role, "" if role == "other" else text, said.line)
                self._spool.execute("INSERT INTO said VALUES (?, ?, ?, ?, ?, ?)", row)
        self._name_the_customers(path)

    def _name_the_customers(self, path: Path) -> None:
        """Where only the company's side has a usual name, the one other speaker is the customer."""
        unnamed = self._spool.execute(
            """SELECT conversation, min(line), count(DISTINCT lower(speaker)) FILTER (WHERE role IS NULL),
                      count(role), group_concat(DISTINCT speaker) FILTER (WHERE role IS NULL)
               FROM said WHERE file = ? GROUP BY conversation
               HAVING NOT max(role IS 'customer') AND max(role IS NULL)""",
            [str(path)],
        ).fetchall()
        for conversation, line, strangers, known, speakers in unnamed:
            if strangers > 1 or not known or self._names.customers:
                among = speakers[:200].replace(",", ", ")
                raise SupportbotError(f"{path}:{line}: who is the customer among {among}? Say with --customer-name.")
            query = "UPDATE said SET role = 'customer' WHERE file = ? AND conversation = ? AND role IS NULL"
            self._spool.execute(query, [str(path), conversation])
        if not self._spool.execute("SELECT 1 FROM said WHERE file = ? AND role = 'customer'", [str(path)]).fetchone():
            advice = "If they go by their own name, give it with --customer-name."
            raise SupportbotError(
                f"{path}: there is no message from a customer, such as a line 'Customer: Hello'. {advice}"
            )

    async def recordings(self) -> AsyncIterator[Recording]:
        for store, conversation in self._stored:
            yield await stored_recording(store, conversation)
        for test in self._tests:
            yield test
        now = datetime.now(UTC)
        order = "SELECT file, conversation FROM said WHERE role = 'customer' GROUP BY 1, 2 ORDER BY min(rowid)"
        with closing(self._spool.execute(order)) as conversations:
            for key in conversations:
                query = "SELECT text FROM said WHERE file = ? AND conversation = ? AND role = 'customer' ORDER BY rowid"
                lines = [Line(text, now, customer=self._customer) for (text,) in self._spool.execute(query, key)]
                yield Recording(key[1], "transcript", lines)
