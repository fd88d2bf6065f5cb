"""The English that is built in, as a folder of data. `bot.yaml` can add to each list in it, or replace it."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

ENGLISH = "en"
Words = Mapping[str, Sequence[str]]


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "en" / f"{name}.toml").read_text(encoding="utf-8"))


def words() -> Words:
    """The words that rules go by: those that mark values, point at items, and those that veto a yes."""
    return _read("facts") | _read("figures") | _read("words") | _read("picking")


def talk() -> Words:
    """Examples of what customers say to any bot: yes, no, thanks, asking for a person, off-topic talk."""
    return _read("talk")


def forms() -> Words:
    """Examples of how a clause about the bot's own business can be meant: as a request, a doubt, a denial."""
    return _read("forms")


def outcomes() -> Words:
    """Examples of replies to "Did that help?"."""
    return _read("outcomes")


def waiting() -> Words:
    """Examples of what customers write while they wait for a person."""
    return _read("waiting")


def examples() -> Words:
    return {**talk(), **forms(), **outcomes(), **waiting()}


def phrases() -> Mapping[str, str]:
    """What the bot says by itself."""
    return _read("phrases")


def retired(kind: str) -> Mapping[str, str]:
    """The `words` or `phrases` that an earlier release had, each with the name of its successor or with none."""
    successors: Mapping[str, str] = _read("retired")[kind]
    return successors


def code_of(x: str) -> str:
    return x
