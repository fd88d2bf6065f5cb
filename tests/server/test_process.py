"""`supportbot serve` as a process: how it starts, and how it stops."""

import asyncio
import re
import socket
import sys

import httpx2
import pytest

from supportbot import Bot, SupportbotError, cli
from tests.support.postgres import free_port
from tests.support.serving import API_KEY, WITH_KEY, events, until

WAITING_ACTION = """
import asyncio
from pathlib import Path

async def look_up(booking):
    Path("started").touch()
    while not Path("may-finish").exists():
        await asyncio.sleep(0.01)
    return {"room": "Tower room"}
"""


@pytest.mark.slow
async def test_sigterm_ends_the_streams_and_finishes_the_turn_in_flight(edited_hotel, tmp_path, monkeypatch):
    flows = edited_hotel("reception.yaml", "tests.bots.hotel.backend:look_up", "waiting.py:look_up")
    (flows / "waiting.py").write_text(WAITING_ACTION)
    monkeypatch.setenv("SUPPORTBOT_API_KEY", API_KEY)
    command = (sys.executable, "-m", "supportbot", "serve", "--flows", flows, "--port", "0", "--log-requests")
    server = await asyncio.create_subprocess_exec(*command, cwd=tmp_path, stderr=asyncio.subprocess.PIPE)
    try:
        url = re.search(r"http://127\.0\.0\.1:\d+", (await server.stderr.readuntil(b"/docs")).decode())[0]
        async with (
            httpx2.AsyncClient(base_url=url, headers=WITH_KEY, timeout=30, trust_env=False) as web,
            web.stream("GET", "/conversations/stay/events") as stream,
        ):
            message = {"text": "Which room is BK-1111?"}
            sending = asyncio.create_task(web.post("/conversations/stay/messages", json=message))
            await until((tmp_path / "started").exists)
            server.terminate()
            assert [event async for event in events(stream)] == [] and not sending.done()
            (tmp_path / "may-finish").touch()
            assert "Tower room" in (await sending).text
        log = (await server.communicate())[1].decode()
    finally:
        if server.returncode is None:
            server.kill()
    assert server.returncode == 0 and "POST /conversations/{id}/messages 200" in log and "ERROR" not in log


BLOCKING_ACTION = WAITING_ACTION.replace("await asyncio.sleep", "__import__('time').sleep")


@pytest.mark.parametrize(("action", "status"), [(WAITING_ACTION, 0), (BLOCKING_ACTION, 1)], ids=["waits", "blocks"])
@pytest.mark.slow
async def test_a_stop_does_not_wait_for_a_turn_that_never_ends(edited_hotel, tmp_path, monkeypatch, action, status):
    edited_hotel("bot.yaml", "identity:", "server: {shutdown_seconds: 1}\nlimits: {action_seconds: 999}\nidentity:")
    flows = edited_hotel("reception.yaml", "tests.bots.hotel.backend:look_up", "waiting.py:look_up")
    (flows / "waiting.py").write_text(action)
    monkeypatch.setenv("SUPPORTBOT_API_KEY", API_KEY)
    command = (sys.executable, "-m", "supportbot", "serve", "--flows", flows, "--port", "0")
    server = await asyncio.create_subprocess_exec(*command, cwd=tmp_path, stderr=asyncio.subprocess.PIPE)
    try:
        url = re.search(r"http://127\.0\.0\.1:\d+", (await server.stderr.readuntil(b"/docs")).decode())[0]
        async with httpx2.AsyncClient(base_url=url, headers=WITH_KEY, timeout=90, trust_env=False) as web:
            message = {"text": "Which room is BK-1111?"}
            sending = asyncio.create_task(web.post("/conversations/stay/messages", json=message))
            await until((tmp_path / "started").exists)
            server.terminate()
            await asyncio.wait_for(asyncio.gather(sending, server.communicate(), return_exceptions=True), 60)
    finally:
        if server.returncode is None:
            server.kill()
    assert server.returncode == status


def test_the_port_accepts_nothing_while_the_bot_loads(refused, monkeypatch):
    port = free_port()

    def load(*_, **__):
        with socket.socket() as client:
            raise SupportbotError(f"accepted: {client.connect_ex(('127.0.0.1', port)) == 0}")

    monkeypatch.setattr(Bot, "open", load)
    assert refused("--port", port) == "accepted: False"


@pytest.fixture
def refused(monkeypatch, capsys):
    """Runs `serve`, which must exit with status 2, and returns its one line."""

    def serve(*options):
        monkeypatch.setattr(sys, "argv", ["supportbot", "serve", *map(str, options)])
        monkeypatch.setattr("supportbot.server.logs.configure", lambda requests: None)  # pytest's handlers must stay
        with pytest.raises(SystemExit, match="2"):
            cli.main()
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return serve


def test_a_port_in_use_is_named(refused):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert refused("--port", port) == f"Port {port} is in use. Choose another with --port."


def test_a_host_that_cannot_be_one_is_named(refused):
    assert refused("--host", "é" * 70).startswith("Can't listen on é")


def test_a_missing_extra_names_the_command_that_installs_it(refused, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert refused().endswith("pip install -e '.[server]'")
