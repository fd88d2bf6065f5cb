"""Masks private data before a message is stored, logged or sent to a model."""

from supportbot.understanding.redaction.redactor import genuine_card_numbers, redact

__all__ = ["genuine_card_numbers", "redact"]
