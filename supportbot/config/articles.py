"""Help articles: a tree of Markdown, MDX, HTML and text files in `knowledge/`."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from supportbot.config.source import read_text
from supportbot.errors import ConfigError
from supportbot.system.cache import cached

FOLDER = "knowledge"
SUFFIXES = (".md", ".markdown", ".mdx", ".html", ".htm", ".txt")
MAX_ARTICLE_BYTES = 5_000_000
MAX_PASSAGE_CHARACTERS = 900
METHOD_VERSION = 1  # Part of the cache key: raise it when a change here or in `formats` alters the passages.
Parsed = tuple[str, str, str, str | None, tuple[str, ...]]  # A passage's article, heading, text, url and examples.


class Section(NamedTuple):
    """Identifies the text under one heading of an article."""

    article: str
    heading: str
    agent: str | None

    def __str__(self) -> str:
        return f"article:{self.heading}"


@dataclass(frozen=True)
class Passage:
    """A piece of a section that is short enough to quote."""

    article: str
    heading: str
    text: str
    agent: str | None
    url: str | None = None
    examples: tuple[str, ...] = ()
    """Questions that its section answers."""
    translated: tuple[str, str] | None = None
    """The title and the heading as translated, if the passage is from a translation."""

    @property
    def shown_title(self) -> str:
        return self.translated[0] if self.translated else self.article

    @property
    def shown_heading(self) -> str:
        return self.translated[1] if self.translated else self.heading

    @property
    def section(self) -> Section:
        return Section(self.article, self.heading, self.agent)


@dataclass
class HelpCentre:
    passages: list[Passage] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """Remarks for `supportbot check` on what is left out or is probably not meant."""
    by_file: dict[Path, list[Passage]] = field(default_factory=dict)


def read_articles(folder: Path, agents: Collection[str]) -> HelpCentre:
    centre, top = HelpCentre(), folder / FOLDER
    for path in _files_in(top):
        parts = path.relative_to(top).parts
        if path.name.startswith(("_", ".")):
            centre.notices.append(f"{path}:1: it is left out, as its name starts with {path.name[0]}")
        elif path.suffix.lower() not in SUFFIXES:
            centre.notices.append(f"{path}:1: it is left out, as it is no Markdown, MDX, HTML or text")
        else:
            _add(centre, path, parts[0].lower() if parts[1:] and parts[0].lower() in agents else None)
    for path in sorted(top.glob("*/")):
        if path.name.lower() not in agents and (close := get_close_matches(path.name.lower(), agents, 1, 0.8)):
            centre.notices.append(f"{path}:1: any agent may quote this folder; to keep it to {close[0]}, name it so")
    return centre


def with_examples(passages: Sequence[Passage], examples: Mapping[str, Mapping[str, Sequence[str]]]) -> list[Passage]:
    """Adds the examples for each section to that section's last passage."""
    last = {passage.section: passage for passage in passages}
    return [
        replace(it, examples=(*it.examples, *own))
        if (own := examples.get(it.article, {}).get(it.heading)) and last[it.section] is it
        else it
        for it in passages
    ]


def _files_in(folder: Path) -> Iterator[Path]:
    """Every file below `folder`. A hidden folder or a looping link is yielded itself, and is not entered."""
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        is_a_loop = path.is_symlink() and folder.resolve().is_relative_to(path.resolve())
        yield from _files_in(path) if path.is_dir() and not (path.name.startswith(("_", ".")) or is_a_loop) else [path]


def _add(centre: HelpCentre, path: Path, agent: str | None) -> None:
    name, suffix = path.parent.name if path.stem.lower() in ("index", "readme") else path.stem, path.suffix.lower()
    try:
        # Editors leave no-break spaces, after which "#" would start no heading.
        source = normalize("NFC", read_text(path, "split it", MAX_ARTICLE_BYTES)).replace("\xa0", " ")
        parsed = cached((METHOD_VERSION, name, suffix, source), lambda: [*_passages(source, name, suffix)])
    except ConfigError as error:
        centre.problems += error.problems
    except ValueError as error:
        centre.notices.append(f"{path}:1: it is left out, as {error}")
    else:
        centre.by_file[path] = [Passage(*it[:3], agent, *it[3:]) for it in parsed]
        centre.passages += centre.by_file[path]
        if not parsed:
            centre.notices.append(f"{path}:1: it is left out, as it has no text or is a draft")


def _passages(source: str, name: str, suffix: str) -> Iterator[Parsed]:
    from supportbot.formats.html import read_page
    from supportbot.formats.markdown import read_markdown

    about, blocks = read_page(source) if ".htm" in suffix else read_markdown(source, is_mdx=suffix == ".mdx")
    titles = [about.get("title", ""), *(text for kind, text in blocks if kind == "title")]
    title = " ".join(next(filter(None, titles), re.sub("[-_]", " ", name).capitalize()).split())
    sections: list[tuple[str, list[str], list[str]]] = [(title, [], [])]
    for kind, text in [] if about.get("draft", "").lower() == "true" else blocks:
        if kind == "text":
            sections[-1][1].append(text)
        elif kind != "comment":
            sections.append((text, [], []))
        elif re.match(r"\s*examples:?[ \t]*\n", text, re.IGNORECASE):  # Any other comment is a note for staff.
            sections[-1][2].extend(filter(None, (line.strip(" \t-*#") for line in text.strip().splitlines()[1:])))
    for heading, paragraphs, examples in sections:
        parts = _packed(paragraphs, ["\n", r"(?<=[.!?]) |(?<=[。！？])", " "])
        for number, part in enumerate(parts, 1):
            yield title, heading, part, about.get("url") or None, tuple(examples) if number == len(parts) else ()


def _packed(pieces: Sequence[str], finer: Sequence[str], gap: str = "\n") -> list[str]:
    """Joins the pieces into as few passages as fit. A piece that is too long is cut at each `finer` pattern in turn."""
    passages: list[str] = []
    for piece in pieces:
        is_long = len(piece) > MAX_PASSAGE_CHARACTERS and finer
        for part in (
            _packed(re.split(finer[0], piece), finer[1:], "\n" if finer[0] == "\n" else " ") if is_long else [piece]
        ):
            leads_in = passages and passages[-1].endswith(":") and len(passages[-1]) <= MAX_PASSAGE_CHARACTERS
            if passages and (leads_in or len(passages[-1]) + len(part) <= MAX_PASSAGE_CHARACTERS):
                passages[-1] += gap + part
            else:
                passages.append(part)
    return passages
