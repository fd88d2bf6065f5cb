import os
import shutil

import pytest

from supportbot import Bot
from supportbot.conversation.fold import fold
from supportbot.replay.player import Player
from supportbot.replay.yaml_tests import read_test
from tests.bots.library import backend
from tests.support.chatting import Chat
from tests.support.flows import LIBRARY

RENEW, SWAP, POST = "I'd like to renew a loan", "swap a book for another edition", "post my books to me"


def edited(folder, old, new, file="loans.yaml"):
    shutil.copytree(LIBRARY, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.py*"))
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new))
    return folder


def renewed():
    return [loan for loan, _ in backend.made("renew")]


@pytest.fixture
async def library(clock):
    backend.reset()
    async with Bot.open(LIBRARY, clock=clock) as bot:
        yield bot


@pytest.fixture
async def wren(library, tmp_path):
    """A member's chat. Whatever a test does with it has to replay the same, as has its export."""
    yield Chat(library, customer="m1")
    assert [turn.differences for turn in await library.replay("chat") if turn.differences] == []
    if os.environ.get("CI"):  # An export replays the chat many times, to trim it.
        test = read_test(await library.export("chat", tmp_path / "exported.yaml"))
        assert [turn.differences async for turn in Player(library._reader()).play(test) if turn.differences] == []
    assert await library._store.state("chat") == fold("chat", await library._store.events("chat"))
