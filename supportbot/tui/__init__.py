"""The terminal UI."""

from supportbot.tui.app import ChatApp
from supportbot.tui.desk import DeskApp
from supportbot.tui.notices import Notices

__all__ = ["ChatApp", "DeskApp", "Notices"]
