"""Help articles: Markdown files in `knowledge/`, or in a folder there that is named after a specialist."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from supportbot.config.base import unknown
from supportbot.config.source import read_text
from supportbot.errors import ConfigError

FOLDER = "knowledge"
MAX_PASSAGE_CHARACTERS = 900
_EXAMPLE = "\0"  # marks the lines of an examples comment, so that they stay with their section


class Section(NamedTuple):
    """Names what stands under one heading of an article."""

    article: str
    heading: str
    agent: str | None

    def __str__(self) -> str:
        return f"article:{self.heading}"


@dataclass(frozen=True)
class Passage:
    article: str
    heading: str
    text: str
    agent: str | None
    url: str | None = None
    examples: tuple[str, ...] = ()
    """Questions that its section answers."""

    @property
    def section(self) -> Section:
        return Section(self.article, self.heading, self.agent)


def read_articles(folder: Path, agents: Collection[str] | None) -> tuple[list[Passage], list[str]]:
    """The passages of every article, and the problems met. `agents` is None if they are not all known."""
    passages: list[Passage] = []
    problems: list[str] = []
    for path in sorted((folder / FOLDER).rglob("*")):
        parts = path.relative_to(folder / FOLDER).parts
        is_hidden = any(part.startswith(("_", ".")) for part in parts)
        if is_hidden or path.suffix.lower() not in (".md", ".markdown", ".txt"):
            continue
        agent = parts[0].lower() if parts[1:] else None
        if agent and agents is not None and agent not in agents:
            problems.append(f"{path}:1: its folder must name a specialist: {unknown('specialist', agent, agents)}")
            continue
        try:
            passages += _passages(read_text(path, "split it"), path.stem, agent)
        except ConfigError as error:
            problems += error.problems
    return passages, problems


def _passages(markdown: str, name: str, agent: str | None) -> Iterator[Passage]:
    """Each section, cut between paragraphs where it is long."""
    front_matter = re.match(r"---\n(.*?\n)---\n", markdown, re.S)
    front, body = (front_matter[1], markdown[front_matter.end() :]) if front_matter else ("", markdown)
    body = re.sub(r"<!--(\s*examples:?[ \t]*\n)?(.*?)(?:-->|\Z)", _without_notes, body, flags=re.S | re.I)
    body = re.sub(r"^(\S.*)\n(?:(=)=+|--+) *$", lambda line: f"{'#' if line[2] else '##'} {line[1]}", body, flags=re.M)
    titles = re.findall(r"^title:[ '\"]*(.*?)['\" ]*$", front, re.M) + re.findall(r"^# +(.+)", body, re.M)
    title = titles[0].strip() if titles else name.replace("-", " ").replace("_", " ").capitalize()
    url = next(iter(re.findall(r"^url:[ '\"]*(\S+?)['\" ]*$", front, re.M)), None)
    sections = re.split(r"^#{1,6} +(.+)", body, flags=re.M)
    for heading, section in zip([title, *sections[1::2]], sections[::2], strict=True):
        prose, examples = section.split(_EXAMPLE)[::2], section.split(_EXAMPLE)[1::2]
        text = ""
        for paragraph in filter(None, map(_plain, re.split(r"\n[ \t]*\n", "".join(prose)))):
            if text and len(text) + len(paragraph) > MAX_PASSAGE_CHARACTERS:
                yield Passage(title, heading.strip(), text, agent, url)
                text = ""
            text = f"{text}\n{paragraph}".strip()
        if text:
            yield Passage(title, heading.strip(), text, agent, url, tuple(examples))


def _without_notes(comment: re.Match[str]) -> str:
    """A comment is a note for staff, unless it opens with the word "examples"."""
    lines = [line.strip(" \t-*#") for line in comment[2].splitlines()] if comment[1] else []
    return "".join(f"{_EXAMPLE}{line}{_EXAMPLE}" for line in lines if line)


def _plain(paragraph: str) -> str:
    """A chat shows text as text, so links are spelled out, marks go, and lines that were only wrapped are joined."""
    text = re.sub(r"!\[[^][]*\]\([^()]*\)|\*\*|`+", "", paragraph)
    text = re.sub(r"\[([^][]*)\]\(([^()]*)\)", r"\1 (\2)", text)
    lines = [line.strip() for line in text.strip().split("\n")]
    if lines[1:] and "|" in lines[0] and re.fullmatch(r"[-|: ]+", lines[1]):
        titles, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in (lines[0], *lines[2:]))
        lines = ["- " + ", ".join(map(": ".join, zip(titles, row, strict=False))) for row in rows]
    return "".join(("\n" if re.match(r"[-*•|] |\d+[.)] ", line) else " ") + line for line in lines).strip()
