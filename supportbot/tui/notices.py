"""Warnings for the operator, which the UI would hide if they went to standard error."""

import logging
from collections import deque
from typing import Self


class Notices(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._logger = logging.getLogger("supportbot")
        self._unread: deque[str] = deque()

    def emit(self, record: logging.LogRecord) -> None:
        self._unread.append(record.getMessage())

    def unread(self) -> list[str]:
        return [self._unread.popleft() for _ in range(len(self._unread))]

    def __enter__(self) -> Self:
        self._logger.addHandler(self)
        self._logger.propagate = False
        return self

    def __exit__(self, *_: object) -> None:
        self._logger.removeHandler(self)
        self._logger.propagate = True
