"""The desk: the queue of escalations, and the one that a staff member is working on."""

from supportbot.tui.desk.screen import DeskApp, DeskScreen

__all__ = ["DeskApp", "DeskScreen"]
