"""Reads HTML as headings and paragraphs, without what only serves a browser."""

from collections.abc import Iterator
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

Block = tuple[Literal["title", "heading", "text", "comment"], str]

_NOT_CONTENT = """script, style, noscript, template, svg, iframe, nav, aside:not(article aside, main aside), footer,
    form, button, select, body > header:not(:has(h1)), [hidden], [aria-hidden=true], [role=navigation],
    [role=banner], [role=contentinfo], [role=search], .breadcrumb, .breadcrumbs, .sidebar, .toc, #toc, .pagination,
    .table-of-contents, .navbar, .nav, .menu, .footer, #footer, #sidebar, .skip-link, .headerlink, .hash-link,
    .related-articles"""
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "summary", "dt"}
_INLINE = {
    *("-text", "a", "abbr", "b", "br", "cite", "code", "del", "em", "font", "i", "img", "ins", "kbd", "label", "mark"),
    *("q", "s", "samp", "small", "span", "strong", "sub", "sup", "time", "tt", "u", "var", "wbr"),
}
_MOST_NESTING = 100


def read_page(html: str) -> tuple[dict[str, str], list[Block]]:
    """Returns a whole page's title and URL, and the blocks of its main content."""
    page = LexborHTMLParser(html)
    title, link = page.css_first("title"), page.css_first("link[rel=canonical], meta[property='og:url']")
    about = {"title": title.text() if title and not page.css_first("h1") else ""}
    about["url"] = (link.attributes.get("href") or link.attributes.get("content") or "") if link else ""
    while unwanted := page.css_first(f"body :is({_NOT_CONTENT}):not(:has(article, main, h1))"):
        unwanted.decompose()
    articles = page.css("article")
    main = articles[0] if len(articles) == 1 else page.css_first("main, [role=main]") or page.body
    return about, [*_blocks(main, 0)] if main else []


def read_fragment(html: str) -> list[Block]:
    page = LexborHTMLParser(f"<body>{html}")
    while unwanted := page.css_first("body :is(script, style, nav, svg, iframe)"):
        unwanted.decompose()
    return [*_blocks(page.body, 0)] if page.body else []


def as_text(html: str) -> str:
    return "\n".join(text for kind, text in read_fragment(html) if kind != "comment")


def _blocks(parent: LexborNode, depth: int) -> Iterator[Block]:
    if depth > _MOST_NESTING:
        raise ValueError(f"its tags are nested over {_MOST_NESTING} deep")
    run: list[LexborNode] = []
    for node in [*parent.iter(include_text=True), None]:
        if node and node.tag in _INLINE:
            run.append(node)
            continue
        if node and node.tag == "-comment":
            yield "comment", (node.html or "").removeprefix("<!--").removesuffix("-->")
            continue
        if text := _line(run):
            yield "text", text
        run = []
        if node:
            yield from (block for block in _block(node, depth + 1) if block[1])


def _block(node: LexborNode, depth: int) -> Iterator[Block]:
    if node.tag in _HEADINGS:
        yield "title" if node.tag == "h1" else "heading", " ".join(node.text().replace("\u200b", "").split())
    elif node.tag in ("ul", "ol"):
        items = [item for item in node.iter() if item.tag == "li"]
        start = int(given) if (given := node.attributes.get("start") or "").isdecimal() else 1
        is_contents = all(
            (link := item.css_first("a[href^='#']")) and item.text().strip().startswith(link.text()) for item in items
        )
        texts = ["\n".join(text for kind, text in _blocks(item, depth) if kind != "comment") for item in items]
        marks = (f"{number}." if node.tag == "ol" else "-" for number in range(start, start + len(items)))
        yield (
            "text",
            "" if is_contents else "\n".join(f"{mark} {it}" for mark, it in zip(marks, texts, strict=True) if it),
        )
    elif node.tag == "table" and node.css_first("th") and not node.css_first("table table"):
        titles, *rows = ([_line([cell]) for cell in row.iter()] for row in node.css("tr"))
        cells = (zip(titles, row, strict=False) for row in rows)
        yield "text", "\n".join("- " + ", ".join(": ".join(filter(None, it)) for it in row if it[1]) for row in cells)
    elif node.tag == "pre":
        yield "text", node.text().strip()
    else:
        yield from _blocks(node, depth)


def _line(nodes: list[LexborNode]) -> str:
    """The text of inline nodes. A web link's address is spelled out, but any other would lead nowhere from a chat."""
    pieces = []
    for node in (
        inner for each in nodes for inner in ([each] if each.tag == "-text" else each.traverse(include_text=True))
    ):
        pieces.append("\0" if node.tag == "br" else node.text() if node.tag == "-text" else "")
        link = node.parent if node.tag == "-text" else None
        while link and link.tag in _INLINE - {"a"}:
            link = link.parent
        address = link.attributes.get("href") or "" if link and link.tag == "a" else ""
        if link and address.startswith("http") and link.text().endswith(node.text()) and address not in link.text():
            pieces.append(f" ({address})")
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(pieces).split("\0"))))
