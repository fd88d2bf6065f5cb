"""Typed values in a customer's message, asked for or volunteered.

One module for each type proposes candidates, which `offers` gathers. `setting` reads the words around each, and
`assignment` gives it to a field, or to none: a wrong value is worse than a missing one.
"""

from supportbot.understanding.facts.extractor import Extraction, Extractor, Found
from supportbot.understanding.facts.message import GUESS
from supportbot.understanding.facts.slot import is_identifier

__all__ = ["GUESS", "Extraction", "Extractor", "Found", "is_identifier"]
