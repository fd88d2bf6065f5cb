"""Imported conversations. They wait in a temporary database, since an export may be large and interleaved."""

import logging
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from supportbot.errors import SupportbotError
from supportbot.replay.messages import ColumnNames, PastMessage, Role
from supportbot.replay.transcripts import read_messages
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS

log = logging.getLogger(__name__)


class History:
    def __init__(self, names: ColumnNames) -> None:
        self._names, self._spool = names, sqlite3.connect("")
        self._spool.execute("CREATE TABLE said (source, conversation, speaker, text, line, at, role, is_ticket, file)")
        self._spool.execute("CREATE INDEX said_in ON said (source, conversation)")
        self._spool.execute("CREATE INDEX said_from ON said (file)")

    def close(self) -> None:
        self._spool.close()

    def __len__(self) -> int:
        return sum(1 for _ in self.conversations())

    def add(self, path: Path) -> None:
        """Imports the whole file or, if it has a mistake, none of it."""
        with self._spool:
            self._spool.execute("DELETE FROM said WHERE file = ?", [str(path)])
            is_export = False
            for said in read_messages(path, self._names):
                is_export |= said.is_ticket
                role = said.role or self._names.role(said.speaker)
                if role != "other" and len(said.text) > MAX_MESSAGE_CHARACTERS:
                    problem = f"{path}:{said.line}: the message is over {MAX_MESSAGE_CHARACTERS:,} characters"
                    if not said.is_ticket:
                        raise SupportbotError(f"{problem}.")
                    log.warning("%s, so only its start is read.", problem)
                texts = (said.conversation, said.speaker, said.text[:MAX_MESSAGE_CHARACTERS])
                row = [said.shared_in or str(path), *(text.encode(errors="replace").decode() for text in texts)]
                rest = [said.line, said.at and said.at.timestamp(), role, said.is_ticket, str(path)]
                if said.text:
                    self._spool.execute("INSERT INTO said VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", [*row, *rest])
            is_export |= (path.parent.parent / "channels.json").exists()  # The file is one day of a Slack export.
            # Every conversation is read, so that one whose customer is unclear is reported now.
            if not (is_export or sum(1 for _ in self.conversations(path)) > 0):
                advice = "If they go by their own name, give it with --customer-name."
                raise SupportbotError(
                    f"{path}: there is no message from a customer, such as a line 'Customer: Hello'. {advice}"
                )

    def conversations(self, only: Path | None = None) -> Iterator[tuple[str, list[PastMessage]]]:
        """Yields the conversations that have a customer, with messages in order of time and every role filled in."""
        query = f"""SELECT source, conversation, speaker, text, line, at, role, is_ticket FROM said
                    {"WHERE file = ?" if only else ""}
                    ORDER BY min(rowid) OVER (PARTITION BY source, conversation), rowid"""
        rows = self._spool.execute(query, [str(only)] if only else [])
        for (source, conversation), own in groupby(rows, key=lambda row: row[:2]):
            said = [
                PastMessage(conversation, speaker, text, line, at and datetime.fromtimestamp(at, UTC), role, is_ticket)
                for _, _, speaker, text, line, at, role, is_ticket in own
            ]
            said = sorted(said, key=lambda each: each.at or 0) if all(each.at for each in said) else said
            customer = None if any(each.role == "customer" for each in said) else self._customer_among(said, source)
            roles: list[Role] = [it.role or ("customer" if it.speaker.lower() == customer else "other") for it in said]
            if "customer" in roles:
                yield conversation, [each._replace(role=role) for each, role in zip(said, roles, strict=True)]

    def _customer_among(self, said: list[PastMessage], source: str) -> str | None:
        """Picks a ticket's first author or, if every other speaker is known to be staff, the one speaker left."""
        unknown = {each.speaker.lower(): each.speaker for each in said if not each.role}
        is_clear = len(unknown) == 1 and any(each.role for each in said) and not self._names.customers
        if unknown and not (is_clear or said[0].is_ticket):
            among = ", ".join(unknown.values())[:200]
            raise SupportbotError(
                f"{source}:{said[0].line}: who is the customer among {among}? Say with --customer-name."
            )
        return next(iter(unknown), None)
