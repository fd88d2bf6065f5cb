"""The record picker: from a customer's words to the items of a list."""

from supportbot.understanding.picker.choosing import Picker
from supportbot.understanding.picker.context import picker_for, request_words, text_for_list
from supportbot.understanding.picker.phrasing import PickResult

__all__ = ["PickResult", "Picker", "picker_for", "request_words", "text_for_list"]
