"""The one hook by which a front end shows notes that are no part of the conversation. Only the demo has any."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol

from supportbot.config.calls import Call
from supportbot.config.flows import Flows
from supportbot.conversation.turn import Turn

_DEMO = "supportbot.demo"


class Note(NamedTuple):
    title: str
    text: str
    is_mail: bool = False


class Welcome(NamedTuple):
    heading: str
    introduction: str
    suggestions: Sequence[str]
    advice: str


Notes = Callable[[Sequence[Turn]], list[Note]]
"""Given the turns that have been shown since it was last called, the notes to show after them."""


class Guide(Protocol):
    warning: str
    """The warning to show to whoever serves the bot."""
    after_an_escalation: Sequence[Note]
    """The notes that a browser shows after an escalation, since it has no desk beside it."""

    def welcome(self, language: str, *, is_signed_in: bool) -> Welcome: ...

    def follow(self) -> Notes: ...

    def reset(self) -> list[str]:
        """Puts the company's records back, and returns its customers' ids."""


def guide_for(flows: Flows) -> Guide | None:
    """Flows are the demo's as long as its backend finds their customers."""
    return import_module(f"{_DEMO}.guide").DemoGuide() if _has_demo_customers(flows) else None


def leftover_demo_warning(flows: Flows) -> str | None:
    """A copy of the demo that has real customers would tell them of refunds that were never made."""
    left = [name for name, call in flows.calls.items() if _calls_the_demo(call)]
    if not left or _has_demo_customers(flows):
        return None
    return (
        f"{flows.folder}: real customers would be told of things that never happened, as these still call the demo's "
        f"pretend backend: {', '.join(left)}; replace or remove each, and the demo's help articles"
    )


def _has_demo_customers(flows: Flows) -> bool:
    return flows.settings.identity is not None and _calls_the_demo(flows.settings.identity.find)


def _calls_the_demo(call: Call) -> bool:
    return (call.python or "").startswith(f"{_DEMO}.")
