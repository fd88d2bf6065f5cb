"""Typed values in a customer's message, asked for or volunteered.

Each field's kind proposes candidates. `surroundings` reads the words around each, and `assignment` gives it to a
field, or to none: a wrong value is worse than a missing one.
"""

from supportbot.fields import GUESS
from supportbot.understanding.facts.extractor import Extraction, Extractor, FoundValue

__all__ = ["GUESS", "Extraction", "Extractor", "FoundValue"]
