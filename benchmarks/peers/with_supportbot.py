"""The demo bot as it ships, through the public API: local understanding, the demo's actions and durable writes.

The time of a turn includes all of that. It also includes hashing the verification code, which is slow on purpose and
is paid twice in a conversation: in the turn that gives the email, and in the extra one that gives the code.

Model input is measured in the `claude` mode, against the tests' Messages API on loopback. The thousand turns before
are taken locally, since the demo limits the calls of a minute and the tokens of a conversation.
"""

import json
import os
import threading
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from benchmarks.peers.conversation import Customer, Message
from supportbot import Bot, Turn, demo, paths
from supportbot.demo.records import records
from tests.fake_api import KEY, FakeApi, call, start

_REQUESTS = {"charge": "billing.duplicate_charge", "crash": "tech.crash", "change": "account.change_email"}


class Supportbot:
    takes_extras = True

    def __init__(self, bot: Bot, database: Path) -> None:
        self._bot, self._database = bot, database
        self._mailbox = demo.Mailbox()
        self._codes: dict[str, str] = {}

    def enrol(self, customers: Sequence[Customer]) -> None:
        with records() as db:
            for customer in customers:
                db.execute(
                    """INSERT INTO customers (id, name, email, username, plan, status, renews, card, two_factor)
                       VALUES (:id, 'Robin Vale', :email, :id, 'Pro', 'active', date('now'), '4242', 0)""",
                    {"id": customer.id, "email": customer.email},
                )
                db.execute(
                    """INSERT INTO invoices (id, customer, item, cents, issued, due, status)
                       VALUES (?, ?, 'Pro plan', 4900, date('now'), date('now'), 'paid')""",
                    [customer.invoice, customer.id],
                )

    async def send(self, customer: Customer, message: Message) -> None:
        text = message.text.format(code=self._code_for(customer)) if message.topic == "code" else message.text
        _check_route(message, await self._bot.send(text, customer.id))

    async def fast_forward(self, customer: Customer, messages: Sequence[Message]) -> None:
        for message in messages:
            await self.send(customer, message)

    async def model_input(self, customer: Customer, messages: Sequence[Message]) -> list[int]:
        with _fake_api() as api:
            async with Bot.open(paths.DEMO_FLOWS, self._database, mode="claude") as bot:
                for message in messages:
                    api.otherwise = [start(_REQUESTS[message.topic]) if message.topic in _REQUESTS else call("proceed")]
                    _check_route(message, await bot.send(message.text, customer.id))
        assert not api.faults, api.faults
        return [len(json.dumps([each["system"], each["tools"], each["messages"]])) for each in api.requests]

    def record(self, customer: Customer) -> tuple[str, str]:
        query = (
            "SELECT invoices.status, email FROM invoices JOIN customers ON customer = customers.id WHERE customer = ?"
        )
        with records() as db:
            status, email = db.execute(query, [customer.id]).fetchone()
        return status, email

    def _code_for(self, customer: Customer) -> str:
        if customer.email not in self._codes:
            self._codes |= {mail.to: mail.body.split()[-1] for mail in self._mailbox.new_mail()}
        return self._codes.pop(customer.email)


def _check_route(message: Message, turn: Turn) -> None:
    assert turn.replies and _REQUESTS.get(message.topic) in (None, f"{turn.owner}.{turn.intent}"), turn


@contextmanager
def _fake_api() -> Iterator[FakeApi]:
    with FakeApi() as api:
        threading.Thread(target=api.serve_forever, daemon=True).start()
        os.environ.update(ANTHROPIC_API_KEY=KEY, ANTHROPIC_BASE_URL=api.url)
        yield api
        api.shutdown()


@asynccontextmanager
async def open_side(database: Path) -> AsyncIterator[Supportbot]:
    async with Bot.open(paths.DEMO_FLOWS, database, mode="local") as bot:
        yield Supportbot(bot, database)
