"""What someone who tries the demo is told, in the terminal and in the browser alike."""

from supportbot import Turn
from supportbot.demo.records import addresses


def hint_after(turn: Turn) -> str | None:
    """Someone who gives their own address would wait for a code that never comes."""
    if turn.asking == "code" and (known := addresses()) and turn.facts.get("email") not in known:
        return f"No demo customer has that address, so no code will come. Type {known[0]} instead."
    return None
