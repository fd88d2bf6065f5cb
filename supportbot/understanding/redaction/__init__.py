"""Masks private data before a message is stored, logged or sent to a model."""

from supportbot.understanding.redaction.redactor import real_cards, redact

__all__ = ["real_cards", "redact"]
