"""Help articles: Markdown files in `knowledge/`, or in a folder there that is named after a specialist."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from supportbot.config.base import unknown
from supportbot.config.source import read_text
from supportbot.errors import ConfigError

FOLDER = "knowledge"
MAX_PASSAGE_CHARACTERS = 900


@dataclass(frozen=True)
class Passage:
    article: str
    heading: str
    text: str
    agent: str | None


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
    body = re.sub(r"<!--.*?(?:-->|\Z)", "", body, flags=re.S)  # notes for staff
    body = re.sub(r"^(\S.*)\n(?:(=)=+|--+) *$", lambda line: f"{'#' if line[2] else '##'} {line[1]}", body, flags=re.M)
    titles = re.findall(r"^title:[ '\"]*(.*?)['\" ]*$", front, re.M) + re.findall(r"^# +(.+)", body, re.M)
    title = titles[0].strip() if titles else name.replace("-", " ").replace("_", " ").capitalize()
    sections = re.split(r"^#{1,6} +(.+)", body, flags=re.M)
    for heading, section in zip([title, *sections[1::2]], sections[::2], strict=True):
        text = ""
        for paragraph in filter(None, map(_plain, re.split(r"\n[ \t]*\n", section))):
            if text and len(text) + len(paragraph) > MAX_PASSAGE_CHARACTERS:
                yield Passage(title, heading.strip(), text, agent)
                text = ""
            text = f"{text}\n{paragraph}".strip()
        if text:
            yield Passage(title, heading.strip(), text, agent)


def _plain(paragraph: str) -> str:
    """A chat shows text as text, so links are spelled out, marks go, and lines that were only wrapped are joined."""
    text = re.sub(r"!\[[^][]*\]\([^()]*\)|\*\*|`+", "", paragraph)
    text = re.sub(r"\[([^][]*)\]\(([^()]*)\)", r"\1 (\2)", text)
    lines = [line.strip() for line in text.strip().split("\n")]
    if lines[1:] and "|" in lines[0] and re.fullmatch(r"[-|: ]+", lines[1]):
        titles, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in (lines[0], *lines[2:]))
        lines = ["- " + ", ".join(map(": ".join, zip(titles, row, strict=False))) for row in rows]
    return "".join(("\n" if re.match(r"[-*•|] |\d+[.)] ", line) else " ") + line for line in lines).strip()
