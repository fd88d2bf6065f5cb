"""Reads Markdown and MDX by way of HTML. What a site's generator would have run is left out."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from mdit_py_plugins.front_matter import front_matter_plugin
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from supportbot.formats.html import Block, read_fragment

_HTML_TAGS = {
    *block_names,
    *("a", "b", "br", "code", "del", "em", "i", "img", "kbd", "mark", "pre", "s", "script", "small"),
    *("span", "strong", "style", "sub", "sup", "svg", "u", "video"),
}
# The group `kept` is code, a comment or an escape. The rest is generators' syntax, which Markdown would take for text.
_GENERATOR_SYNTAX = re.compile(
    r"(?P<kept>^[ \t]*(?P<fence>```+|~~~+).*?(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`|<!--.*?(?:-->|\Z)|\\.)"
    r"|^(?:import (?:[^\n]*['\"];?[ \t]*$|\{)|export (?:const|default|function) ).*?(?=\n[ \t]*\n|\Z)"
    r"|^[ \t]*(?::::+|!!! |\?\?\? )[^\n]*|\[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]|^\[\[?(?i:toc)\]\]?$"
    r"|\{%[^\n]{0,500}?%\}|\{\{[<%][^\n]{0,500}?[>%]\}\}|\{[#:][^}\n]{0,100}\}"
    r"|</?(?P<tag>[A-Za-z][\w.-]*)(?=[\s/>])|</?>|(?P<expression>\{)",
    re.MULTILINE | re.DOTALL,
)
_LONGEST_TAG = 20_000


def read_markdown(source: str, *, is_mdx: bool = False) -> tuple[dict[str, str], list[Block]]:
    """Returns the document's front matter and its blocks."""
    parser = _parser()
    head = next(iter(parser.parse(source) if source.startswith("---") else ()), None)
    front = head.content if head and head.type == "front_matter" else ""
    body = source.split("\n", head.map[1])[-1] if head and head.map and head.type == "front_matter" else source
    return _front_matter(front), read_fragment(parser.render("".join(_without_components(body, is_mdx))))


@cache
def _parser() -> MarkdownIt:
    # Indented code is turned off, since the text inside a component is often indented.
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code").use(front_matter_plugin)


def _front_matter(front: str) -> dict[str, str]:
    try:
        data = YAML(typ="base").load(front) if front else {}
    except (YAMLError, RecursionError):  # People leave a title with a colon in it unquoted.
        data = {key: value.strip(" '\"") for key, _, value in (line.partition(":") for line in front.splitlines())}
    return {str(key).lower(): it for key, it in data.items() if isinstance(it, str)} if isinstance(data, dict) else {}


def _without_components(source: str, is_mdx: bool) -> Iterator[str]:
    """Drops components' tags but keeps their children, and any title, such as that of a step or an accordion."""
    at = 0
    while found := _GENERATOR_SYNTAX.search(source, at):
        yield source[at : found.start()]
        at, tag = found.end(), found["tag"] or ""
        is_code = found["expression"] and (is_mdx or source.startswith("/*", at))
        if is_code or (tag and (is_mdx or tag[0].isupper()) and tag.lower() != tag):
            at = _end_of(source, found.start())
            if title := tag and re.search(r"""\b(?:title|label|question)=(["'])(.*?)\1""", source[found.start() : at]):
                yield f"\n\n{'### ' if title[2].endswith('?') or 'Accordion' in tag else ''}{title[2]}\n\n"
        elif tag and is_mdx and not found[0].startswith("</"):
            at = _end_of(source, found.start())
            link = re.search(r'href="[^"]*"', source[found.start() : at])
            yield f"<{tag} {link[0] if link else ''}>" if tag in ("a", "br", "summary", "li", "script", "style") else ""
        elif tag and tag.lower() not in _HTML_TAGS:
            yield escape(found[0])  # It is a placeholder, as in "<your name>".
        elif found["kept"] or tag or found["expression"]:
            yield found[0]
    yield source[at:]


def _end_of(source: str, start: int) -> int:
    """Where the tag or expression at `start` ends. Either may hold braces, and a tag may hold quotes too."""
    depth, quote = 0, ""
    for at in range(start, min(len(source), start + _LONGEST_TAG)):
        character = source[at]
        if quote or (character in "\"'" and not depth):
            quote = "" if character == quote else quote or character
            continue
        depth += (character == "{") - (character == "}")
        if not depth and character == ("}" if source[start] == "{" else ">"):
            return at + 1
    raise ValueError(f"the {source[start]} on line {source.count(chr(10), 0, start) + 1} of its body is never closed")
