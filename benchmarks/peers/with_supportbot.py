"""The peers' bot in supportbot, through the public API, with real local understanding and durable writes.

Its flows are the demo's, with all of its intents and articles to choose among. Like the peers' bot it has tools that
work on dictionaries, and it takes the customer's word for who they are: giving the email signs them in. It still
confirms the new address, which is one extra turn.

Model input is measured in the `claude` mode, against the tests' Messages API on loopback. The thousand turns before
are taken locally, since the demo limits the calls of a minute and the tokens of a conversation.
"""

import inspect
import json
import os
import re
import shutil
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from benchmarks.peers import tools
from benchmarks.peers.conversation import Customer, Message, Topic
from benchmarks.peers.peer import Company
from supportbot import Bot, Turn
from supportbot.system import paths
from tests.support.fake_api import KEY, FakeApi, call, start

_REQUESTS = {"refund": "billing.refund", "crash": "tech.crash", "change": "account.change_email"}


class Supportbot(Company):
    extras: tuple[Topic, ...] = ("yes",)

    def __init__(self, bot: Bot, database: Path) -> None:
        self._bot, self._database = bot, database

    async def send(self, customer: Customer, message: Message) -> None:
        signed_in = customer.id if message.topic == "email" else None
        _check_route(message, await self._bot.send(message.text, customer.id, customer=signed_in))

    async def fast_forward(self, customer: Customer, messages: Sequence[Message]) -> None:
        for message in messages:
            await self.send(customer, message)

    async def model_input(self, customer: Customer, messages: Sequence[Message]) -> list[int]:
        with _fake_api() as api:
            async with Bot.open(self._bot.folder, self._database, mode="claude") as bot:
                for message in messages:
                    api.otherwise = [start(_REQUESTS[message.topic]) if message.topic in _REQUESTS else call("proceed")]
                    _check_route(message, await bot.send(message.text, customer.id))
        assert not api.faults, api.faults
        return [len(json.dumps([each["system"], each["tools"], each["messages"]])) for each in api.requests]


def _check_route(message: Message, turn: Turn) -> None:
    assert turn.replies and _REQUESTS.get(message.topic) in (None, f"{turn.owner}.{turn.intent}"), turn


@contextmanager
def _fake_api() -> Iterator[FakeApi]:
    with FakeApi() as api:
        threading.Thread(target=api.serve_forever, daemon=True).start()
        os.environ.update(ANTHROPIC_API_KEY=KEY, ANTHROPIC_BASE_URL=api.url)
        yield api
        api.shutdown()


def _flows_beside(database: Path) -> Path:
    flows = Path(shutil.copytree(paths.DEMO_FLOWS, database.with_name("flows"), dirs_exist_ok=True))
    names = "|".join(name for name, _ in inspect.getmembers(tools, inspect.iscoroutinefunction))
    for file in flows.glob("*.yaml"):
        file.write_text(re.sub(rf"supportbot\.demo\.\w+:({names})\b", rf"{tools.__name__}:\1", file.read_text()))
    return flows


@asynccontextmanager
async def open_side(database: Path) -> AsyncIterator[Supportbot]:
    async with Bot.open(_flows_beside(database), database, mode="local") as bot:
        yield Supportbot(bot, database)
