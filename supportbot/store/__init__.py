"""Where conversations are kept."""

from supportbot.store.protocol import Conversation, Escalation, Message, Store

__all__ = ["Conversation", "Escalation", "Message", "Store"]
