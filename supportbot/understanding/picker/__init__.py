"""The record picker: from a customer's words to the items of a list."""

from supportbot.understanding.picker.choosing import Choice, Picker
from supportbot.understanding.picker.context import picker_for, words_for

__all__ = ["Choice", "Picker", "picker_for", "words_for"]
