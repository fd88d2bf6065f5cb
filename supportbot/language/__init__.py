"""A language is a folder of data: word lists, examples of what customers say, and the bot's own phrases.

What a folder lacks is taken from English. `bot.yaml` and a bot's own folders can add to each list, or replace it.
"""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

ENGLISH = "en"
WORD_FILES = ("facts", "figures", "words", "picking")
EXAMPLE_FILES = ("talk", "forms", "outcomes", "waiting")
Words = Mapping[str, Sequence[str]]


@cache
def built_in(code: str, *names: str) -> dict[str, Any]:
    paths = (Path(__file__).parent / code / f"{name}.toml" for name in names)
    files = (tomllib.loads(path.read_text(encoding="utf-8")) for path in paths if path.exists())
    return {key: value for file in files for key, value in file.items()}


def words() -> Words:
    """The word lists that the rules use to mark values, point at items and veto a yes."""
    return built_in(ENGLISH, *WORD_FILES)


def talk() -> Words:
    """Examples of what customers say to any bot: yes, no, thanks, asking for a person, off-topic talk."""
    return built_in(ENGLISH, "talk")


def forms() -> Words:
    """Examples of how a clause about the bot's own business can be meant: as a request, a doubt, a denial."""
    return built_in(ENGLISH, "forms")


def outcomes() -> Words:
    """Examples of replies to "Did that help?"."""
    return built_in(ENGLISH, "outcomes")


def waiting() -> Words:
    """Examples of what customers write while they wait for a person."""
    return built_in(ENGLISH, "waiting")


def examples() -> Words:
    return built_in(ENGLISH, *EXAMPLE_FILES)


def phrases() -> Mapping[str, str]:
    """The bot's built-in replies, by name."""
    return built_in(ENGLISH, "phrases")


def retired(kind: str) -> Mapping[str, str]:
    """The `words` or `phrases` that an earlier release had, each with the name of its successor or with none."""
    successors: Mapping[str, str] = built_in(ENGLISH, "retired")[kind]
    return successors


def language_of_tag(tag: str) -> str:
    """The language code in a tag: zh for zh-TW."""
    return tag.strip().lower().replace("_", "-").partition("-")[0]


def checked_code(code: str) -> str:
    if code.lower() != ENGLISH:
        from babel.localedata import exists

        if code.lower() != language_of_tag(code) or not (code.isalpha() and exists(code.lower())):
            advice = (
                f"use '{language_of_tag(code)}'"
                if exists(language_of_tag(code))
                else "use its ISO 639 code, such as vi or de"
            )
            raise ValueError(f"'{code}' is not the code of a language; {advice}")
    return code.lower()


def name_of(code: str, within: str = ENGLISH) -> str:
    if code == within == ENGLISH:
        return "English"
    from babel import Locale

    return str(Locale(within).languages.get(code, code))
