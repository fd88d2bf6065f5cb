import logging
import os
import shutil
import ssl
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

import pytest

from supportbot import Bot
from supportbot.config.loader import load_flows
from supportbot.system import paths
from supportbot.understanding.reading.reader import Reader
from tests.bots.hotel import backend as hotel_backend
from tests.support.chatting import Chat, Clock
from tests.support.fake_api import KEY, FakeApi
from tests.support.flows import BISTRO, HOTEL, ROOT, UNCHANGING, reader_of
from tests.support.postgres import cluster, each_database, postgres  # noqa: F401 - fixtures

pytest_plugins = ["tests.support.http_backend", "tests.bots.garage.fixtures", "tests.bots.library.fixtures"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that drives the command line, a screen or a browser takes seconds, so it is slow without saying so."""
    for item in items:
        if "run" in item.fixturenames or item.path.parent.name in ("browser", "tui"):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home folder of its own, and no key."""
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "AWS_", "OTEL_", "SUPPORTBOT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SUPPORTBOT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def internal_faults():
    """The engine turns a bug into an escalation, which a test might take for the right one.

    So any fault fails the test, unless the test takes it off this list.
    """
    faults, handler, log = [], logging.Handler(logging.ERROR), logging.getLogger("supportbot")
    handler.emit = lambda record: faults.append(record.exc_info[1]) if "internal fault" in record.msg else None
    log.addHandler(handler)
    yield faults
    log.removeHandler(handler)
    if faults:
        raise faults[0]


@pytest.fixture(autouse=True)
def shared_readers(monkeypatch):
    """Reading the flows is most of the time that opening a bot takes, so those that never change are read once."""
    for_flows = Reader.for_flows

    def flows_at(folder, **options):
        return (
            reader_of(folder).flows
            if isinstance(folder, Path) and folder in UNCHANGING
            else load_flows(folder, **options)
        )

    def reader_for(flows, progress=None):
        is_shared = flows.folder in UNCHANGING and not flows.added_language
        return reader_of(flows.folder) if is_shared else for_flows(flows, progress)

    monkeypatch.setattr("supportbot.bot.load_flows", flows_at)
    monkeypatch.setattr(Reader, "for_flows", reader_for)


@pytest.fixture
def backend():
    hotel_backend.reset()
    return hotel_backend


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def bot(backend, clock):
    async with Bot.open(HOTEL, clock=clock) as opened:
        yield opened


@pytest.fixture
def chat(bot):
    return Chat(bot)


@pytest.fixture
async def bistro(clock):
    async with Bot.open(BISTRO, clock=clock) as opened:
        yield Chat(opened)


@pytest.fixture
async def demo_bot():
    async with Bot.open(paths.DEMO_FLOWS) as opened:
        yield opened


@pytest.fixture
def edited_hotel(tmp_path):
    """Makes a copy of the hotel's flows with text replaced in one file."""

    def edit(file, old, new):
        folder = tmp_path / "edited"
        if not folder.exists():
            shutil.copytree(HOTEL, folder)
        text = (folder / file).read_text()
        assert old in text
        (folder / file).write_text(text.replace(old, new))
        return folder

    return edit


shared_tls_context = cache(ssl.create_default_context)  # Each new client would otherwise read every certificate again.


@pytest.fixture
def api(monkeypatch):
    """A scripted Claude. A request that the real API would refuse, or a reply left unused, fails the test."""
    with FakeApi() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(ssl, "create_default_context", shared_tls_context)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setattr("supportbot.system.retrying.FIRST_PAUSE_SECONDS", 0)
        yield server
        server.released.set()
        server.shutdown()
    assert (server.faults, server.script) == ([], [])


@pytest.fixture
def run(tmp_path):
    """Runs the command line."""

    def run_command(*arguments, stdin=""):
        command = [sys.executable, "-m", "supportbot", *map(str, arguments)]
        return subprocess.run(command, input=stdin, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)

    return run_command
