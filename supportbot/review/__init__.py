"""Finds what the bot misses, groups it, and changes the flows when their owner says so."""
