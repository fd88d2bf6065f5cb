"""The one hook by which a front end shows notes that are no part of the conversation. Only the demo has any."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol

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
    identity = flows.settings.identity
    is_demo = identity is not None and (identity.find.python or "").startswith(f"{_DEMO}.")
    return import_module(f"{_DEMO}.guide").DemoGuide() if is_demo else None
