"""What the two peers' bots share: the desks, the tools and the script.

The model takes no time and understands nothing, the instructions are one line,
and the tools are coroutines on a dictionary. The frameworks keep their default settings, but for tracing, which is off.
"""

import json
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from benchmarks.peers.conversation import Call, Customer, Message, Topic

invoices: dict[str, str] = {}
emails: dict[str, str] = {}
_replies: ContextVar[Iterator[Call | str]] = ContextVar("replies")


async def find_customer(email: str) -> str:
    """Finds a customer's id by their email address."""
    return next(customer for customer, address in emails.items() if address == email)


async def get_invoice(invoice: str) -> str:
    """Gives an invoice's amount and status."""
    return f"$49.00, {invoices[invoice]}"


async def refund_invoice(invoice: str) -> str:
    """Refunds an invoice."""
    invoices[invoice] = "refunded"
    return "refunded"


async def service_status() -> str:
    """Says whether there is an outage."""
    return "all running"


async def change_email(customer: str, address: str) -> str:
    """Changes a customer's email address."""
    emails[customer] = address
    return "changed"


DESKS: dict[str, tuple[str, list[Callable[..., Awaitable[str]]]]] = {
    "triage": ("Work out what the customer wants, and transfer them.", []),
    "billing": ("Handle charges and refunds. Confirm before a refund.", [find_customer, get_invoice, refund_invoice]),
    "tech": ("Handle crashes and errors. Give one step at a time.", [service_status]),
    "account": ("Handle signing in and the customer's details.", [change_email]),
}


class Company:
    def enrol(self, customers: Sequence[Customer]) -> None:
        invoices.update({customer.invoice: "paid" for customer in customers})
        emails.update({customer.id: customer.email for customer in customers})

    def record(self, customer: Customer) -> tuple[str, str]:
        return invoices[customer.invoice], emails[customer.id]


class Peer(Company):
    extras: tuple[Topic, ...] = ()

    def __init__(self) -> None:
        self.model_inputs: list[Any] = []
        """What the latest turn's calls were given. It is only measured on request, so that it costs a turn nothing."""

    async def send(self, customer: Customer, message: Message) -> None:
        self.model_inputs.clear()
        _replies.set(iter(message.model))
        reply = await self.run(customer, message.text)
        assert reply == message.model[-1], f"the script was not followed: {reply!r}"

    async def run(self, customer: Customer, text: str) -> str:
        """Takes a turn, and returns the reply."""
        raise NotImplementedError

    def on_the_wire(self, model_input: Any) -> Any:
        """The instructions, tools and messages of a call, as JSON data."""
        raise NotImplementedError

    async def model_input(self, customer: Customer, messages: Sequence[Message]) -> list[int]:
        sizes = []
        for message in messages:
            await self.send(customer, message)
            sizes += [len(json.dumps(self.on_the_wire(each))) for each in self.model_inputs]
        return sizes


def next_reply() -> Call | str:
    return next(_replies.get())
