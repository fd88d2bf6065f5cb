"""Other systems' transcripts: plain text, CSV, and the messages format of Anthropic and OpenAI."""

import html
import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

from supportbot.errors import SupportbotError
from supportbot.formats.tables import LAST_RESORTS, Row, read_lines, read_rows
from supportbot.language.lexicon import plain
from supportbot.replay.exports import read_export
from supportbot.replay.messages import ColumnNames, PastMessage, Role, body_as_text, parse_timestamp

log = logging.getLogger(__name__)

MAX_JSON_CHARACTERS = 50_000_000
MAX_JSON_LINE_CHARACTERS = 5_000_000
SUFFIXES = (".txt", ".md", ".log", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")

_BY_DIRECTION: dict[str, Role] = {"true": "customer", "1": "customer", "false": "other", "0": "other"}
_ID_KEYS = ("conversation_id", "conversation", "session_id", "chat_id", "thread_id", "custom_id", "id")
_TIME = r"[\[(]?\d[\d:./T ,+-]{0,30}:\d\d[\d.Z+:]*(?: ?[AaPp][Mm])?[\])]?"
_SPEAKER_LINE = re.compile(
    rf"(?:[-*>•] +|\d+[.)] +)?(?P<time>{_TIME}[ |-]*)?"  # a bullet, a time
    r"\**(?P<speaker>[^\W\d][\w .'-]{0,29}?(?: *\([^\W\d][\w ]*\))?)"
    r"(?: *(?:\([^)]*\)|\[[^]]*\]))?\** *(?!(?<=\d):\d\d)[:：](?!//)\**(?P<text>.*)"
)
_NAME_AND_TIME = re.compile(rf"(?P<speaker>[^\W\d][\w .'-]{{0,29}}?)[ ,·-]*\s{_TIME}")
_NEW_CONVERSATION = re.compile(
    r"[-=_*]{3,}|[-=#*\s]*(?:conversation|chat|ticket)(?: id)?[ :#]+(?P<id>\S*\d[\w-]*)[-=#*:\s]*", re.I
)


def read_messages(path: Path, names: ColumnNames) -> Iterator[PastMessage]:
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return _from_csv(path, names)
    return _from_json(path, names) if "json" in suffix else _from_text(path, names)


def _from_csv(path: Path, names: ColumnNames) -> Iterator[PastMessage]:
    conversation, threads, defaults = path.stem, dict[str, str](), ColumnNames()
    named = [
        getattr(names, it) for it in ("conversation", "time", "reply_to") if getattr(names, it) != getattr(defaults, it)
    ]
    optional = [names.conversation, names.time, names.reply_to, "message_id", "inbound", "ticket_id"]
    advice = "Name other columns with --speaker-column, --text-column and --id-column."

    def rows() -> Iterator[Row]:
        return read_rows(path, [names.speaker, names.text, *named], [it for it in optional if it not in named], advice)

    if not any(row[names.conversation] for row in islice(rows(), 1)):
        threads = {_id(row["message_id"]): _id(row[names.reply_to]) for row in rows() if row[names.reply_to]}
    if "" in threads:
        raise SupportbotError(f"{path}: its rows reply to each other, so it needs a message_id or id column too.")
    has_warned = False
    for row in rows():
        # Spreadsheets give an id only on a conversation's first row.
        conversation = (
            _thread_root(_id(row["message_id"]), threads) if threads else _id(row[names.conversation]) or conversation
        )
        if row[names.text] and not row[names.speaker]:
            raise SupportbotError(f"{path}:{row.line}: the row has a text but no speaker.")
        text = re.sub(r"^(?:@\w+\s+)+", "", html.unescape(row[names.text])) if threads else row[names.text]
        role, at = _BY_DIRECTION.get(row["inbound"].lower()), parse_timestamp(row[names.time])
        if row[names.time] and not at and not has_warned:
            remedy = "Save the column in the form 2026-03-02 09:00 to have the times used."
            log.warning("%s:%d: '%.40s' is not one clear date and time. %s", path, row.line, row[names.time], remedy)
            has_warned = True
        is_ticket = bool(threads or row["ticket_id"])
        yield PastMessage(conversation, row[names.speaker], body_as_text(text), row.line, at, role, is_ticket)


def _id(cell: str) -> str:
    """A spreadsheet may have made 7 into 7.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _thread_root(message: str, replies_to: dict[str, str]) -> str:
    """Each message on the way is pointed at the root, so that a long thread is walked only once."""
    way: dict[str, None] = {}
    while message in replies_to and message not in way:
        way[message], message = None, replies_to[message]
    replies_to.update(dict.fromkeys(way, message))
    return message


def _clean_lines(path: Path) -> Iterator[str]:
    """Yields the lines without the colour codes and odd spaces that come with copying from a screen."""
    return (" ".join(re.sub(r"\x1b\[[\d;]*m|\0", "", line).split()) for line in read_lines(path))


def _chat_window_lines(path: Path) -> Iterator[str]:
    """A chat window puts a name and a time, on one line or two, above each text. This turns them into "Name:"."""
    for line, following in pairwise(chain(_clean_lines(path), [""])):
        if heading := _NAME_AND_TIME.fullmatch(line) or _NAME_AND_TIME.fullmatch(f"{line}\n{following}"):
            yield f"{heading['speaker']}:"
        else:
            yield "" if re.fullmatch(_TIME, line) else line


def _labels(lines: Iterable[str]) -> Counter[str]:
    return Counter(plain(spoken["speaker"]) for line in lines if (spoken := _SPEAKER_LINE.match(line)))


def _from_text(path: Path, names: ColumnNames) -> Iterator[PastMessage]:
    lines_of, labels = _clean_lines, _labels(_clean_lines(path))
    if not any(map(names.role, labels)) and any(map(names.role, in_blocks := _labels(_chat_window_lines(path)))):
        lines_of, labels = _chat_window_lines, in_blocks
    # "Error: 500" in a message is no speaker, so an unknown label counts only while one side has no known speaker.
    unknown = [label for label, _ in labels.most_common() if not names.role(label)]
    missing = {"customer", "other"} - {names.role(label) for label in labels}
    speakers = {
        *(labels.keys() - unknown),
        *unknown[: len(missing)],
        *(s for s in unknown if labels[s] > 1 and missing),
    }

    conversation, count, is_timed = path.stem, 1, False
    current: PastMessage | None = None
    for number, line in enumerate(lines_of(path), 1):
        heading, spoken = _NEW_CONVERSATION.fullmatch(line), _SPEAKER_LINE.match(line)
        if heading or (spoken and plain(spoken["speaker"]) in speakers):
            if current:
                yield current
            if heading and (heading["id"] or current):
                count += 1
                conversation = heading["id"] or f"{path.stem}-{count}"
            current = None
            if spoken and not heading:
                at = parse_timestamp((spoken["time"] or "").strip("[]() |-"))
                current = PastMessage(conversation, spoken["speaker"], spoken["text"].strip(), number, at)
                is_timed = bool(spoken["time"])
        elif is_timed and re.match(_TIME, line):
            continue  # This is the chat system's own entry, such as "Tom joined the chat".
        elif current and line and line != "```":
            current = current._replace(text=f"{current.text}\n{line}".strip())
    if current:
        yield current


def _from_json(path: Path, names: ColumnNames) -> Iterator[PastMessage]:
    for count, (line, document) in enumerate(_documents(path), 1):
        try:
            from_a_service = read_export(document, path, line)
        except (AttributeError, TypeError, RecursionError):
            raise SupportbotError(
                f"{path}:{line}: it looks like a service's export, but a part has another shape."
            ) from None
        if from_a_service is not None:
            yield from from_a_service
            continue
        is_list_of_chats = isinstance(document, dict) and not _messages(document) and not _speaker(document, names)
        chats = _lookup(document, "conversations", "chats", "data") if is_list_of_chats else document
        chats = chats if isinstance(chats, list) and not any(_speaker(item, names) for item in chats) else [chats]
        for position, chat in enumerate(chats, 1):
            messages = [chat] if _speaker(chat, names) else _messages(chat)
            if messages is None:
                raise SupportbotError(f"{path}:{line}: expected a list of messages, each with a role and a content.")
            is_whole = not _speaker(chat, names)
            number = position if chats[1:] else count if is_whole and count > 1 else None
            own_id = _lookup(chat, names.conversation, *_ID_KEYS) if is_whole else None
            for message in messages:
                if not (speaker := _speaker(message, names)):
                    raise SupportbotError(f"{path}:{line}: a message has no role; name its key with --speaker-column.")
                given = own_id if own_id is not None else _lookup(message, names.conversation, *_ID_KEYS[:-1])
                conversation = str(given) if given is not None else f"{path.stem}-{number}" if number else path.stem
                text = body_as_text(_text(_lookup(message, names.text, "content", "message", "body")))
                yield PastMessage(
                    conversation,
                    speaker,
                    text,
                    line,
                    parse_timestamp(_lookup(message, names.time, *LAST_RESORTS["timestamp"])),
                )


def _documents(path: Path) -> Iterator[tuple[int, Any]]:
    """Yields each JSON value with its line number, whether the file has one value or one on each line."""
    lines = (
        (number, line) for number, line in enumerate(read_lines(path, MAX_JSON_LINE_CHARACTERS), 1) if line.strip()
    )
    pending: list[str] = []
    start = size = 0
    for number, line in lines:
        start, size = start if pending else number, size + len(line)
        pending.append(line)
        if size > MAX_JSON_CHARACTERS:
            raise SupportbotError(f"{path}: one JSON value is over {MAX_JSON_CHARACTERS:,} characters; use JSON Lines.")
        # In an indented file, only a line that is not indented can end a value.
        if (
            not line[0].isspace()
            and line.rstrip().endswith(("}", "]"))
            and (len(pending) == 1 or len(line.strip()) == 1)
        ):
            try:
                yield start, json.loads("".join(pending))
            except (ValueError, RecursionError):
                continue
            pending, size = [], 0
    if pending:
        try:
            yield start, json.loads("".join(pending))
        except json.JSONDecodeError as error:
            raise SupportbotError(f"{path}:{start + error.lineno - 1}: not valid JSON ({error.msg}).") from None
        except (ValueError, RecursionError):
            raise SupportbotError(f"{path}:{start}: the JSON is nested too deeply, or has an endless number.") from None


def _lookup(mapping: Any, *keys: str) -> Any:
    """Returns the value of the first of `keys` that the mapping has, in any letter case and with any separator."""
    by_name = (
        {plain(key).replace(" ", ""): value for key, value in mapping.items()} if isinstance(mapping, dict) else {}
    )
    return next((value for key in keys if (value := by_name.get(plain(key).replace(" ", ""))) is not None), None)


def _speaker(message: Any, names: ColumnNames) -> str | None:
    speaker = _lookup(message, names.speaker, "role", "author", "sender", "from")
    return speaker if isinstance(speaker, str) and _messages(message) is None else None


def _messages(chat: Any) -> list[Any] | None:
    messages = chat if isinstance(chat, list) else _lookup(chat, "messages", "turns", "input")
    return messages if isinstance(messages, list) else None


def _text(content: Any) -> str:
    """The content is a text or a list of blocks. Blocks with no text, such as images and tool results, are left out."""
    if isinstance(content, list):
        blocks = (block if isinstance(block, str) else _lookup(block, "text") for block in content)
        return "\n".join(block for block in blocks if isinstance(block, str)).strip()
    return "" if content is None or isinstance(content, dict) else str(content).strip()
