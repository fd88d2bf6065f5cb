"""What a workload needs from each of the bots."""

from collections.abc import Sequence
from typing import Protocol

from benchmarks.peers.conversation import Customer, Message, Topic


class Side(Protocol):
    extras: tuple[Topic, ...]
    """Those of the extra turns that it needs."""

    def enrol(self, customers: Sequence[Customer]) -> None:
        """Gives each an account and a paid invoice."""

    async def send(self, customer: Customer, message: Message) -> None:
        """One turn of the customer's conversation."""

    async def fast_forward(self, customer: Customer, messages: Sequence[Message]) -> None:
        """Makes these turns part of the conversation, by the quickest means."""

    async def model_input(self, customer: Customer, messages: Sequence[Message]) -> list[int]:
        """Takes these turns with a model, and returns the characters that each call was given."""

    def record(self, customer: Customer) -> tuple[str, str]:
        """The status of their invoice and their email address, as the company has them."""
