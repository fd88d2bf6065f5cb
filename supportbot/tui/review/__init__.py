"""The screen of `supportbot review`."""

from supportbot.tui.review.app import ReviewApp

__all__ = ["ReviewApp"]
