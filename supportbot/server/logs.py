"""A log that holds no customer text, mail address, token or conversation id."""

import logging
import re
import time
import traceback

from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)
_MAIL_ADDRESS = re.compile(r"(?<![\w.%+-])(?<!://)[\w.%+-]+(@|%40)[\w-]+(\.[\w-]+)+")


class PrivateFormatter(logging.Formatter):
    """An exception may quote whatever it was handling, so only its type and its place are written."""

    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith("supportbot.engine") and isinstance(record.args, tuple):
            # The engine words a failure as "Type: its text".
            args = tuple(arg if isinstance(arg, int | float) else str(arg).partition(": ")[0] for arg in record.args)
            record = logging.makeLogRecord({**vars(record), "args": args})
        lines = [f"{self.formatTime(record)} {record.levelname} " + record.getMessage().partition("\n")[0]]
        if record.exc_info and (error := record.exc_info[1]):
            lines += [frame.rstrip() for frame in traceback.format_tb(error.__traceback__)] + [type(error).__name__]
        return _MAIL_ADDRESS.sub("[email]", "\n".join(lines))


def configure(*, requests: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(PrivateFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    log.setLevel(logging.INFO if requests else logging.WARNING)


class RequestLog:
    """Names the route's pattern, as the path has the conversation's id."""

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
