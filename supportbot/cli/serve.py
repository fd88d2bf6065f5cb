"""The command that puts the bot on HTTP."""

import os
from typing import Annotated

from typer import Option

from supportbot.cli.options import DbOption, FlowsOption, ModeOption
from supportbot.cli.progress import progress_bar
from supportbot.errors import MissingExtra


def serve(
    flows: FlowsOption = None,
    db: DbOption = None,
    mode: ModeOption = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="With 0, any free port.")] = 8000,
    log_requests: Annotated[bool, Option("--log-requests", help="Log each request's route, status and time.")] = False,
) -> None:
    """Serve the chat page and the HTTP API. The latter takes SUPPORTBOT_API_KEY."""
    import asyncio
    from contextlib import suppress
    from importlib.util import find_spec

    if not all(map(find_spec, ("fastapi", "itsdangerous", "uvicorn"))):
        raise MissingExtra("The server", "server")

    from supportbot import Bot
    from supportbot.config.loader import load_flows
    from supportbot.server import logs, process
    from supportbot.server.site import ServerContext

    async def run() -> None:
        loaded = load_flows(flows)
        process.listen(host, port).close()  # This reports a taken port at once. Listening starts after loading.
        with suppress(TimeoutError):
            async with (
                asyncio.timeout(None) as stopping,
                Bot.open(loaded, db, mode=mode, progress=progress_bar("Learning")) as bot,
            ):
                site = ServerContext(bot, loaded.settings.server, os.environ.get("SUPPORTBOT_API_KEY", ""))
                with process.listen(host, port) as listener:
                    await (server := process.HttpServer(site)).serve([listener])
                stopping.reschedule(0 if server.force_exit else server.deadline)

    logs.configure(requests=log_requests)
    process.allow_many_connections()
    asyncio.run(run())
