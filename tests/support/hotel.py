"""Messages for the hotel bot, and states that tests put it in."""

import asyncio
import json
import subprocess
import sys
import threading
from contextlib import asynccontextmanager

from tests.support.chatting import Chat
from tests.support.flows import HOTEL

DEPOSIT = "I want my deposit back for BK-1234"
TWO_DEPOSITS = "I want my deposit back for BK-1111 and BK-2222"


def returned(backend):
    return [call["booking"] for call in backend.made("return_deposit")]


def json_chat(*lines):
    """Writes the lines to `supportbot chat --json` all at once, and returns its answers."""
    encoded = [line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines]
    command = [sys.executable, "-m", "supportbot", "chat", "--json", "--flows", HOTEL]
    finished = subprocess.run(command, input=b"\n".join(encoded) + b"\n", capture_output=True, timeout=120, check=True)
    assert b"Traceback" not in finished.stderr
    return [json.loads(line) for line in finished.stdout.splitlines()]


@asynccontextmanager
async def stuck_turn(bot, backend, conversation="chat"):
    """Keeps a turn inside its action until the block ends."""
    reached, release = threading.Event(), threading.Event()
    backend.faults["points"] = lambda: (reached.set(), release.wait())
    turn = asyncio.create_task(bot.send("how many points do I have", conversation, id="stuck", customer="g1"))
    try:
        assert await asyncio.to_thread(reached.wait, 30)
        yield turn
    finally:
        release.set()
        await asyncio.wait([turn])


def raising(*errors):
    """A fault that raises each error in turn, and then no more."""
    remaining = list(errors)

    def fault():
        if remaining:
            raise remaining.pop(0)

    return fault


POINTS = "how many points do I have"
INES, KOFI, STRANGER = "ines@example.org", "kofi@example.org", "nobody@example.org"


async def challenged(bot, conversation="chat", email=INES):
    chat = Chat(bot, conversation)
    await chat.say(POINTS, email)
    return chat


HUMAN = "I want a human"
