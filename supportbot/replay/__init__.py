"""Runs recorded conversations through today's flows, with everything from outside taken from the recording."""
