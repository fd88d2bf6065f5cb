"""Agents: they read the state and propose moves, and can change nothing themselves."""
