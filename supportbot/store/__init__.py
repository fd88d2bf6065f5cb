"""Where conversations are kept: one set of queries, on SQLite or PostgreSQL."""

from supportbot.store.opening import existing_store, open_store
from supportbot.store.protocol import Conversation, Escalation, Message, NoStore, Store

__all__ = ["Conversation", "Escalation", "Message", "NoStore", "Store", "existing_store", "open_store"]
