"""Typed values in a customer's message, asked for or volunteered."""

from supportbot.understanding.facts.extractor import Extraction, Extractor, Found, is_identifier

__all__ = ["Extraction", "Extractor", "Found", "is_identifier"]
