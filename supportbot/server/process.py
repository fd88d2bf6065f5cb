"""The server as a process: it listens, says where, and stops without cutting a turn short."""

import asyncio
import errno
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from types import FrameType

import uvicorn

from supportbot import SupportbotError
from supportbot.bot import flows_of, guide_of
from supportbot.engine.guide import leftover_demo_warning
from supportbot.server.app import create_app
from supportbot.server.site import ServerContext

STRONG_KEY_CHARACTERS = 24
CLOSING_SECONDS = 4
# This is longer than proxies keep an idle connection. Otherwise a proxy could send a request into a closing socket.
KEEP_ALIVE_SECONDS = 75


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # A name that can't be encoded raises TypeError.
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise SupportbotError(f"Port {port} is in use. Choose another with --port.") from None
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise SupportbotError(f"Can't listen on {host}, port {port}: {cause}. Check --host and --port.") from None
    # asyncio does this only for a socket that it made. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def allow_many_connections() -> None:
    """Each stream is an open file, and a process often starts with room for only 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


class HttpServer(uvicorn.Server):
    """uvicorn lets a request run on when its client leaves, and waits for it before it stops."""

    def __init__(self, site: ServerContext) -> None:
        config = uvicorn.Config(
            create_app(site),
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=site.settings.shutdown_seconds,
        )
        super().__init__(config)
        self._site = site
        self.deadline: float | None = None
        """Once a stop has begun, this is when its time runs out, by the event loop's clock."""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or ():
            host, port = listener.getsockname()[:2]
            url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
            _notice(f"Chat at {url}/ and read about the API at {url}/docs. Ctrl+C stops the server.")
        if guide := guide_of(self._site.bot):
            _notice(guide.warning)
        if warning := leftover_demo_warning(flows_of(self._site.bot)):
            _notice(warning.replace(": ", ": warning: ", 1))
        if not self._site.api_key:
            _notice("SUPPORTBOT_API_KEY is not set, so the routes for your backend are closed.")
        elif len(self._site.api_key) < STRONG_KEY_CHARACTERS:
            _notice("SUPPORTBOT_API_KEY is short enough to guess. Make one with: openssl rand -hex 32")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        _notice("Stopping, once the turns in flight have finished.")
        self._site.closing.set()
        self.deadline = asyncio.get_running_loop().time() + self._site.settings.shutdown_seconds
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """uvicorn's handler raises the signal again later, which would end the process before the bot has closed."""
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True
        # Whatever still hangs by then, such as an action that blocks the loop, is left as a crash would leave it.
        last_resort = threading.Timer(self._site.settings.shutdown_seconds + CLOSING_SECONDS, os._exit, [1])
        last_resort.daemon = True
        last_resort.start()


def _notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
