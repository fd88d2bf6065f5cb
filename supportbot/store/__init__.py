"""Where conversations are kept: one set of queries, on SQLite or PostgreSQL."""

from supportbot.store.conversations import Store
from supportbot.store.opening import existing_store, open_store
from supportbot.store.records import Conversation, Escalation, InboxMessage, NoStore, OutboxLetter, Overtaken

__all__ = [
    "Conversation",
    "Escalation",
    "InboxMessage",
    "NoStore",
    "OutboxLetter",
    "Overtaken",
    "Store",
    "existing_store",
    "open_store",
]
