"""A real server on a loopback port, in the test's own event loop."""

import asyncio
import json
from contextlib import asynccontextmanager

import httpx2

from supportbot.config.server import Server as Settings
from supportbot.server import process
from supportbot.server.site import ServerContext

API_KEY = "a-key-that-only-these-tests-know"


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


WITH_KEY = bearer(API_KEY)


@asynccontextmanager
async def serving(bot, api_key=API_KEY, port=0, **settings):
    """Yields a client for the server. Its `site` is the server's."""
    site = ServerContext(bot, Settings(**settings), api_key)
    server = process.HttpServer(site)
    with process.listen("127.0.0.1", port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        running = asyncio.create_task(server.serve([listener]))
        try:
            async with httpx2.AsyncClient(base_url=url, timeout=30, trust_env=False, verify=False) as client:
                client.site = site
                yield client
        finally:
            server.should_exit = True
            await running


async def events(response):
    """Each server-sent event's fields, with its data parsed."""
    fields = {}
    async for line in response.aiter_lines():
        name, _, value = line.partition(": ")
        if name:
            fields[name] = json.loads(value) if name == "data" else value
        elif fields:
            yield fields
            fields = {}


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110 - what it waits for sets no event
            await asyncio.sleep(0.01)


def refusal(response):
    """The status and code of an error, which must have the one shape."""
    body = response.json()
    assert list(body) == ["error"] and list(body["error"]) == ["code", "message"]
    return response.status_code, body["error"]["code"]
