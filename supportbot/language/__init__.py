"""The English that is built in. Each list in these files can be replaced from `bot.yaml`."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from supportbot.cache import cached

Words = Mapping[str, Sequence[str]]


def _read(name: str) -> dict[str, Any]:
    text = (Path(__file__).parent / "en" / f"{name}.toml").read_text(encoding="utf-8")
    return cached(("toml", text), lambda: tomllib.loads(text))


@cache
def words() -> Words:
    """Words that mark facts and steer the dialogue."""
    return _read("facts") | _read("dialogue")


@cache
def examples() -> Words:
    """Examples of what customers say to any bot: thanks, asking for a person, off-topic talk."""
    return _read("examples")


@cache
def phrases() -> Mapping[str, str]:
    """What the bot says by itself."""
    return _read("phrases")
