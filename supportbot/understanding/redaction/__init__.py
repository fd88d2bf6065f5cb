"""Masks private data before a message is stored, logged or sent to a model."""

from supportbot.understanding.redaction.redactor import redact

__all__ = ["redact"]
