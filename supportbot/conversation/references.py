"""What is too large to travel goes as a summary and a reference, which its receiver can open a page at a time."""

import json
from collections.abc import Mapping

from pydantic import JsonValue

from supportbot.config.base import unknown
from supportbot.conversation.moves import Refused

PAGE_CHARACTERS = 16_000
MOST_CHARACTERS_IN_VIEW = 48_000
SUMMARY_CHARACTERS = 600
_TEXT_KEPT, _ITEMS_KEPT = 100, 2


def as_json(value: JsonValue) -> str:
    return json.dumps(value, ensure_ascii=False)


def reference(ref: str, value: JsonValue) -> dict[str, JsonValue]:
    return {"summary": as_json(_abridged(value))[:SUMMARY_CHARACTERS], "ref": ref}


def capped(results: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """Replaces the results that don't fit with references. The latest, which come last, get the room first."""
    shown, room = dict(results), MOST_CHARACTERS_IN_VIEW
    for name, result in reversed(shown.copy().items()):
        if (size := len(as_json(result))) <= min(PAGE_CHARACTERS, max(room, SUMMARY_CHARACTERS)):
            room -= size
        else:
            shown[name] = reference(f"results/{name}", result)
    return shown


def page_of(ref: str, page: int, values: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """Opens one page of a reference. `values` holds only what the asking agent may see."""
    name = ref if ref in values else ref.partition("/")[2]
    if name not in values:
        raise Refused(unknown("reference", name, values))
    text = as_json(values[name])
    pages = [text[start : start + PAGE_CHARACTERS] for start in range(0, len(text), PAGE_CHARACTERS)]
    if not 1 <= page <= len(pages):
        raise Refused(f"{ref} has the pages 1 to {len(pages)}")
    return {"ref": ref, "page": page, "pages": len(pages), "text": pages[page - 1]}


def _abridged(value: JsonValue) -> JsonValue:
    if isinstance(value, dict):
        # The short values come first, so that a status is not lost behind a list.
        return dict(sorted(((k, _abridged(v)) for k, v in value.items()), key=lambda item: len(as_json(item[1]))))
    if isinstance(value, list):
        more = len(value) - _ITEMS_KEPT
        return [*map(_abridged, value[:_ITEMS_KEPT]), *([f"… and {more} more"] if more > 0 else [])]
    return f"{value[:_TEXT_KEPT]}…" if isinstance(value, str) and len(value) > _TEXT_KEPT else value
