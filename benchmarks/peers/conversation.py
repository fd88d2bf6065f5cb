"""What the customer says to every side, and what the peers' model answers.

The eight turns are a request for a refund, the email, the invoice, a yes, a crash, the device, a change of email and
the new address. supportbot adds a yes to the new address, and its demo also the mailed code. Those are `extra`.
"""

import random
from dataclasses import dataclass, field
from typing import Literal

Topic = Literal["refund", "email", "code", "invoice", "yes", "crash", "device", "solved", "change", "address"]

_OPENINGS = ("", "Hi, ", "Hello, ", "Good morning. ", "Hey there, ")
_FOLLOW_UPS = ("Also, ", "One more thing: ", "By the way, ", "And ", "Oh, and ")
_MONTHS = ("for this month", "for last month", "for March", "for October", "on the last bill", "for my plan")
_MOMENTS = ("on start-up", "when I open it", "all the time", "every few minutes", "as soon as I type", "again")
_WORDINGS: dict[Topic, tuple[str, ...]] = {
    "refund": ("{opening}I want a refund of what I paid {month}", "{opening}please give me my money back {month}."),
    "email": ("{email}", "It's {email}", "Sure, {email}", "My email is {email}", "You can use {email}"),
    "code": ("{{code}}", "It's {{code}}", "The code is {{code}}"),
    "invoice": ("{invoice}", "It's {invoice}", "The invoice is {invoice}", "That would be {invoice}"),
    "yes": ("Yes", "yes please", "Yes, go ahead", "Yep", "Sure, thanks", "Yes, that's right"),
    "crash": ("{follow_up}the app crashes {moment}", "{follow_up}your app keeps crashing {moment}."),
    "device": ("{device}", "It's on my {device}", "I'm using my {device}", "On the {device}"),
    "solved": ("Yes, that worked", "That fixed it, thanks", "yes it did"),
    "change": (
        "{follow_up}I need to change my email",
        "{follow_up}can you update the email address on my account?",
        "{follow_up}I'd like to use a different email address",
    ),
    "address": ("{address}", "It's {address}", "The new one is {address}", "Please use {address}"),
}


@dataclass(frozen=True)
class Customer:
    number: int

    @property
    def id(self) -> str:
        return f"customer-{self.number}"

    @property
    def email(self) -> str:
        return self.address(0)

    @property
    def invoice(self) -> str:
        return f"INV-{3000 + self.number}"

    def address(self, changes: int) -> str:
        return f"person{self.number}@mail{changes}.example.com"


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Message:
    topic: Topic
    text: str
    """For the topic `code`, `{code}` stands for the code that was mailed."""
    model: tuple[Call | str, ...]
    """The peers' model's replies in this turn. A message with none is an extra."""

    @property
    def extra(self) -> bool:
        return not self.model


def opening(customer: Customer) -> list[Message]:
    """The eight turns, which take the peers 15 model calls, and the two extras."""
    say, email, invoice = _Speaker(customer, 1), customer.email, customer.invoice
    return [
        say("refund", Call("transfer_to_billing"), "I'm sorry about that. What's your email address?"),
        say("email", Call("find_customer", {"email": email}), "Thank you. Which invoice is this about?"),
        say("code"),
        say("invoice", Call("get_invoice", {"invoice": invoice}), f"Shall I refund $49.00 for {invoice}?"),
        say("yes", Call("refund_invoice", {"invoice": invoice}), "Done. $49.00 is on its way back to you."),
        say("crash", Call("transfer_to_tech"), "Which device is this on?"),
        say("device", "Please update the app, then restart the device. Did that help?"),
        *_change_of_email(say),
    ]


def sequel(customer: Customer, changes: int) -> list[Message]:
    """Turns that can follow the opening any number of times, ending with the address changed `changes` times."""
    say = _Speaker(customer, changes)
    return [
        say("crash", Call("transfer_to_tech"), "Please update the app, then restart the device. Did that help?"),
        say("solved", "I'm glad that's sorted."),
        *_change_of_email(say),
    ]


class _Speaker:
    """Words each message at random, but in the same way for every side."""

    def __init__(self, customer: Customer, changes: int) -> None:
        self._choose = random.Random(f"{customer.id} {changes}").choice
        self.customer, self.address = customer, customer.address(changes)

    def __call__(self, topic: Topic, *model: Call | str) -> Message:
        text = self._choose(_WORDINGS[topic]).format(
            opening=self._choose(_OPENINGS),
            follow_up=self._choose(_FOLLOW_UPS),
            month=self._choose(_MONTHS),
            moment=self._choose(_MOMENTS),
            device=self._choose(("iPhone", "iPad", "MacBook", "Pixel", "PC")),
            email=self.customer.email,
            invoice=self.customer.invoice,
            address=self.address,
        )
        return Message(topic, text, model)


def _change_of_email(say: _Speaker) -> list[Message]:
    change = Call("change_email", {"customer": say.customer.id, "address": say.address})
    return [
        say("change", Call("transfer_to_account"), "What's the new email address?"),
        say("address", change, f"Done. Your email address is now {say.address}."),
        say("yes"),
    ]
