"""Reads CSV files as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from supportbot.errors import SupportbotError

MAX_CHARACTERS = 100_000_000
MAX_LINE_CHARACTERS = 100_000
HEADER_WITHIN_LINES = 20
DELIMITERS = ",;\t|"
SYNONYMS = {
    "text": ("message", "utterance", "sentence", "query", "question", "example", "phrase", "content", "body",
             "comment"),
    "intent": ("label", "category", "class", "intent_name", "topic"),
    "agent": ("desk", "specialist", "team", "department"),
    "conversation_id": ("conversation", "chat_id", "session_id", "dialogue_id", "thread_id", "ticket_id"),
    "speaker": ("role", "author", "sender", "from"),
}  # fmt: skip
LAST_RESORTS = {  # These are tried in order, if a file has neither the column nor a synonym.
    "text": ("plain_body", "html_body"),
    "speaker": ("author_id", "user_id", "sender_id"),
    "timestamp": ("created_at", "sent_at", "datetime", "created", "ts", "date", "time"),
    "message_id": ("tweet_id", "comment_id", "post_id", "id"),
    "reply_to": ("in_reply_to", "in_response_to_tweet_id", "in_reply_to_id", "in_reply_to_status_id", "reply_to_id",
                 "parent_id", "in_response_to", "parent"),
}  # fmt: skip

_NO_DELIMITER = "\0"  # In a file with one column, commas are part of the text.


class Row(dict[str, str]):
    """The trimmed cell of each column asked for, which is empty for an optional one that the file lacks."""

    def __init__(self, line: int, cells: dict[str, str]) -> None:
        super().__init__(cells)
        self.line = line  # This is where the row starts, counting from 1.


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    titles: list[str]

    def positions(self, column: str) -> list[int]:
        """Where the column is: under its own name, or failing that under a synonym."""
        titles = [_plain(title) for title in self.titles]
        for names in ([column], SYNONYMS.get(column, ()), *([name] for name in LAST_RESORTS.get(column, ()))):
            if found := [position for position, title in enumerate(titles) if title in map(_plain, names)]:
                return found
        return []


def read_rows(path: Path, required: Sequence[str], optional: Sequence[str] = (), advice: str = "") -> Iterator[Row]:
    """Streams the rows of a UTF-8 file of up to `MAX_CHARACTERS`, leaving out the empty ones.

    The header must have the `required` columns, though a cell in them may be empty. Other columns are ignored.
    `advice` is added to the error for a missing column.
    """
    lines = read_lines(path)
    opening = list(islice(lines, HEADER_WITHIN_LINES))
    header = _find_header(path, opening, required, optional, advice)
    positions = {column: header.positions(column) for column in (*required, *optional)}
    for column, found in positions.items():
        if len(found) > 1:
            titles = " and ".join(f"'{header.titles[position]}'" for position in found)
            raise SupportbotError(f"{path}:{header.line}: {titles} could each be the {column} column; keep only one.")

    for line, cells in _read_records(path, chain(opening[header.line :], lines), header):
        if cells in ([], header.titles, ["```"]):  # Joined files repeat the header; pasted ones end in a fence.
            continue
        if len(cells) > len(header.titles):
            raise SupportbotError(
                f"{path}:{line}: the row has {len(cells)} cells and the header has {len(header.titles)}. "
                f"Put double quotes around a text that contains {header.delimiter!r}."
            )
        cells += [""] * (len(header.titles) - len(cells))
        yield Row(line, {column: cells[found[0]] if found else "" for column, found in positions.items()})


def read_lines(path: Path, line_limit: int | None = None) -> Iterator[str]:
    """Streams a UTF-8 file of any kind, within the limits."""
    line_limit = line_limit or MAX_LINE_CHARACTERS
    lines_read = characters = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            while line := file.readline(line_limit + 1):
                lines_read += 1
                characters += len(line)
                if len(line) > line_limit:
                    raise SupportbotError(f"{path}:{lines_read}: the line is over {line_limit:,} characters.")
                if characters > MAX_CHARACTERS:
                    raise SupportbotError(f"{path}: the file is over {MAX_CHARACTERS:,} characters; split it.")
                yield line
    except UnicodeDecodeError as error:
        bad_line = lines_read + error.object.count(b"\n", 0, error.start) + 1  # Decoding runs ahead of reading.
        raise SupportbotError(
            f'{path}:{bad_line}: the file is not UTF-8 text. Save it as UTF-8; in a spreadsheet, as "CSV UTF-8".'
        ) from None
    except OSError as error:
        raise SupportbotError(f"{path}: the file can't be read ({error.strerror}).") from None


def _find_header(
    path: Path, opening: list[str], required: Sequence[str], optional: Sequence[str], advice: str
) -> _Header:
    """Picks the first line and delimiter that give the most columns, which skips a title or a `sep=` line."""
    candidates = [
        _Header(number, delimiter, _trim(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))))
        for number, line in enumerate(opening, start=1)
        for delimiter in [delimiter for delimiter in DELIMITERS if delimiter in line] or [_NO_DELIMITER]
    ]
    candidates = [header for header in candidates if header.titles]
    expected = ",".join(required)
    if not candidates:
        raise SupportbotError(f"{path}: the file is empty. Start it with the header '{expected}'.")

    def columns_found(header: _Header) -> list[int]:
        return [sum(bool(header.positions(column)) for column in columns) for columns in (required, optional)]

    best = max(candidates, key=columns_found)
    if missing := [column for column in required if not best.positions(column)]:
        raise SupportbotError(
            f"{path}:{best.line}: there is no {' or '.join(missing)} column in {opening[best.line - 1].strip()[:80]!r}."
            f" The file needs a header such as '{expected}'. {advice}".rstrip()
        )
    return best


def _read_records(path: Path, lines: Iterable[str], header: _Header) -> Iterator[tuple[int, list[str]]]:
    # The reader is strict, or else a quote left open would silently swallow the rows after it.
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            yield line, _trim(cells)
            line = header.line + reader.line_num + 1
    except csv.Error:
        raise SupportbotError(
            f"{path}:{line}: a cell opens with a double quote that doesn't close at the cell's end. "
            'Quote the whole cell, and write a quote inside it as "".'
        ) from None


def _trim(cells: list[str]) -> list[str]:
    """The cells without spaces around them, and without the empty ones that pad the row."""
    trimmed = [cell.replace("\N{NO-BREAK SPACE}", " ").strip() for cell in cells]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def _plain(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())
