"""The backend of Larkspur, the demo company. The bot reaches it through `flows/`, and front ends through `guide`."""

from supportbot.demo.mail import Mail, Mailbox
from supportbot.demo.records import addresses, reset

__all__ = ["Mail", "Mailbox", "addresses", "reset"]
