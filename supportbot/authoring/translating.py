"""Writes each language's catalogue, and brings it up to date with the flows."""

import io
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import write_po

from supportbot.config.catalogue import FILE, read_catalogue, texts_of
from supportbot.config.flows import Flows


def updated(flows: Flows, code: str) -> tuple[Path, Catalog]:
    path, template = flows.folder / "locales" / code / FILE, Catalog()
    for text in texts_of(flows, flows.speaking(code).locale).values():
        template.add(text.source, auto_comments=[text.about]).flags.clear()
    catalogue = read_catalogue(path) if path.exists() else Catalog(code, header_comment="", fuzzy=False)
    catalogue.update(template)
    return path, catalogue


def write(path: Path, catalogue: Catalog) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_po(buffer := io.BytesIO(), catalogue, width=120, no_location=True, include_previous=True)
    path.write_bytes(buffer.getvalue())
