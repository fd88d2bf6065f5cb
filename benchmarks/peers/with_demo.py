"""The demo as it ships, which does more than the other sides: its actions commit to a database, and it verifies.

A turn's time includes hashing the verification code, which is slow on purpose and is paid twice in a conversation: in
the turn that gives the email, and in the extra one that gives the code.
"""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.peers.conversation import Customer, Message
from benchmarks.peers.with_supportbot import Supportbot
from supportbot import Bot, demo
from supportbot.demo.records import records
from supportbot.system import paths


class Demo(Supportbot):
    extras = ("code", "yes")

    def __init__(self, bot: Bot, database: Path) -> None:
        super().__init__(bot, database)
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
        assert (await self._bot.send(text, customer.id)).replies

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


@asynccontextmanager
async def open_side(database: Path) -> AsyncIterator[Demo]:
    async with Bot.open(paths.DEMO_FLOWS, database, mode="local") as bot:
        yield Demo(bot, database)
