import shutil
from contextlib import AsyncExitStack
from pathlib import Path
from textwrap import dedent, indent

import pytest

from supportbot import Bot
from supportbot.conversation.fold import fold
from supportbot.replay.player import Player
from supportbot.replay.yaml_tests import read_test
from tests.bots.garage import backend
from tests.support.chatting import Chat

QUOTE = "I need a quote for AB-080"


def flows_with(folder, steps=None, settings="", services=""):
    """A copy of the garage in which a quote has these steps, after it has collected the plate."""
    shutil.copytree(Path(__file__).parent, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.py*"))
    counter, workshop, bot = (folder / f"{name}.yaml" for name in ("counter", "workshop", "bot"))
    if steps:
        counter.write_text(counter.read_text().partition("      - consult")[0] + indent(dedent(steps), " " * 6))
    workshop.write_text(workshop.read_text() + indent(dedent(services), "  "))
    bot.write_text(bot.read_text().partition("limits")[0] + settings)
    return folder


def tree(turn):
    return [(each.id, each.parent_id, each.service, each.status) for each in turn.handoffs if each.service]


def delegation(turn, index=0):
    return [each for each in turn.handoffs if each.kind == "delegation"][index]


@pytest.fixture
async def garage(tmp_path):
    """Opens a chat. Whatever a test then does with it has to replay the same, as has its export."""
    backend.reset()
    async with AsyncExitStack() as stack:
        chats = []

        async def open_chat(*arguments, customer=None, **options):
            bot = await stack.enter_async_context(Bot.open(flows_with(tmp_path / "garage", *arguments, **options)))
            chats.append(Chat(bot, customer=customer))
            return chats[-1]

        yield open_chat
        for chat in chats:
            assert [turn.differences for turn in await chat.bot.replay("chat") if turn.differences] == []
            test = read_test(await chat.bot.export("chat", tmp_path / "exported.yaml"))
            assert [turn.differences async for turn in Player(chat.bot._reader()).play(test) if turn.differences] == []
            assert await chat.bot._store.state("chat") == fold("chat", await chat.bot._store.events("chat"))
