"""The backend of Larkspur, the demo company. The bot reaches it only through `flows/`."""

from supportbot.demo.hints import hint_after
from supportbot.demo.mail import Mail, Mailbox
from supportbot.demo.records import addresses, reset

__all__ = ["Mail", "Mailbox", "addresses", "hint_after", "reset"]
