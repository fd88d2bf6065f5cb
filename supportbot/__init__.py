"""A customer-support bot whose specialists hand off without asking anything twice.

The names here are the public API. Everything below this package is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from supportbot.errors import Claimed, ConfigError, Declined, MessageRefused, StoreError, SupportbotError

if TYPE_CHECKING:
    from supportbot.bot import Bot
    from supportbot.conversation.events import ModelCall, Reading
    from supportbot.conversation.handoff import Context, Fact, Handoff
    from supportbot.conversation.questions import Option
    from supportbot.conversation.turn import ActionRun, Article, Reply, Turn
    from supportbot.engine.desk import Desk
    from supportbot.replay.comparison import Difference
    from supportbot.replay.player import Replayed
    from supportbot.store import Conversation, Escalation
    from supportbot.store.privacy import forget, prune

__all__ = [
    "ActionRun",
    "Article",
    "Bot",
    "Claimed",
    "ConfigError",
    "Context",
    "Conversation",
    "Declined",
    "Desk",
    "Difference",
    "Escalation",
    "Fact",
    "Handoff",
    "MessageRefused",
    "ModelCall",
    "Option",
    "Reading",
    "Replayed",
    "Reply",
    "StoreError",
    "SupportbotError",
    "Turn",
    "forget",
    "prune",
]


def __getattr__(name: str) -> object:
    """Imports on first use, so that `supportbot --help` and an action's `import supportbot` stay quick."""
    if name in __all__:
        for home in (
            "conversation.events",
            "conversation.handoff",
            "conversation.turn",
            "store",
            "store.privacy",
            "engine.desk",
            "bot",
            "replay.player",
        ):
            if hasattr(module := import_module(f"supportbot.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'supportbot' has no attribute '{name}'")
