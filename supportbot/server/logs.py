"""A log that holds no customer text, mail address or token, and a conversation's id only if its message crashed."""

import logging
import re
import time
import traceback

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from supportbot.errors import StoreError

log = logging.getLogger(__name__)
_MAIL_ADDRESS = re.compile(r"(?<![\w.%+-])(?<!://)[\w.%+-]+(@|%40)[\w-]+(\.[\w-]+)+")


class PrivateFormatter(logging.Formatter):
    """An exception may quote whatever it was handling, so only its type and its place are written."""

    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith("supportbot.engine") and isinstance(record.args, tuple):
            record = logging.makeLogRecord({**vars(record), "args": tuple(map(_summarised, record.args))})
        lines = [f"{self.formatTime(record)} {record.levelname} " + record.getMessage().partition("\n")[0]]
        if record.exc_info and (error := record.exc_info[1]):
            lines += [frame.rstrip() for frame in traceback.format_tb(error.__traceback__)] + [type(error).__name__]
        return _MAIL_ADDRESS.sub("[email]", "\n".join(lines))


def _summarised(argument: object) -> object:
    if isinstance(argument, Exception) and not isinstance(argument, StoreError):
        return getattr(argument, "summary", type(argument).__name__)
    return argument


def configure(*, requests: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(PrivateFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    log.setLevel(logging.INFO if requests else logging.WARNING)


class RequestLog:
    """Logs each request by its route's pattern, since the real path would show the conversation's id."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.monotonic()

        async def send_and_log(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path_format", "-")
                log.info(
                    "%s %s %d %.0f ms", scope["method"], route, message["status"], (time.monotonic() - began) * 1000
                )
            await send(message)

        await self._app(scope, receive, send_and_log)
