"""The demo company's outgoing mail, which goes to a file instead of to anyone."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from supportbot.system import paths


@dataclass(frozen=True)
class Mail:
    to: str
    subject: str
    body: str


def _path() -> Path:
    return paths.home() / "demo-mail.txt"


def _size() -> int:
    return _path().stat().st_size if _path().exists() else 0


def send(to: str, subject: str, body: str) -> None:
    with open(_path(), "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(f"To: {to}\nSubject: {subject}\n{body}\n\n")


class Mailbox:
    """Follows the mail that is sent from now on."""

    def __init__(self) -> None:
        self._offset = _size()

    def new_mail(self) -> list[Mail]:
        self._offset = min(self._offset, size := _size())  # Someone may have emptied the file.
        if self._offset == size:
            return []
        with _path().open(encoding="utf-8") as file:
            file.seek(self._offset)
            fresh, self._offset = file.read(), file.tell()
        return [Mail(*parts) for parts in re.findall(r"To: (.*)\nSubject: (.*)\n((?s:.*?))\n\n", fresh)]
