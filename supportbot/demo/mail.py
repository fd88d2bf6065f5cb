"""The demo company's outgoing mail, which goes to a file instead of to anyone."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from supportbot import paths


@dataclass(frozen=True)
class Mail:
    to: str
    subject: str
    body: str


def _path() -> Path:
    return paths.home() / "demo-mail.txt"


def send(to: str, subject: str, body: str) -> None:
    with open(_path(), "a", encoding="utf-8", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(f"To: {to}\nSubject: {subject}\n{body}\n\n")


class Mailbox:
    """Follows the mail that is sent from now on."""

    def __init__(self) -> None:
        self._offset = len(self._read())

    def new_mail(self) -> list[Mail]:
        text = self._read()
        fresh, self._offset = text[self._offset :], len(text)
        return [Mail(*parts) for parts in re.findall(r"To: (.*)\nSubject: (.*)\n((?s:.*?))\n\n", fresh)]

    def _read(self) -> str:
        return _path().read_text(encoding="utf-8") if _path().exists() else ""
