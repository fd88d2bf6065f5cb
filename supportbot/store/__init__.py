"""Where conversations are kept."""

from supportbot.store.protocol import Conversation, Message, Store

__all__ = ["Conversation", "Message", "Store"]
