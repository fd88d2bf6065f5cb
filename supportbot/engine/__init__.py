"""Runs turns: the only code that lets a move take effect."""
