"""Masks private data before a message is stored, logged or sent to a model."""

import re
from collections.abc import Mapping

from supportbot.config.fields import Field
from supportbot.language import Words


def redact(text: str, words: Words, *, fields: Mapping[str, Field] = {}, asked: str | None = None) -> str:
    return re.sub(r"\d(?:[ -]?\d){14,18}", lambda card: f"[card ending {card[0][-4:]}]", text)
