"""Which of the customer's words are meant for which list, when a task has several."""

from collections.abc import Sequence

from supportbot.config.flows import Flows
from supportbot.conversation.questions import Listing
from supportbot.understanding.picker.choosing import Picker
from supportbot.understanding.picker.words import wordbook


def picker_for(listing: Listing, flows: Flows) -> Picker:
    field = flows.fields[listing.field]
    label = f"{flows.label(listing.field)} {listing.field.replace('_', ' ')}"
    return Picker(listing, wordbook(field.kind.conventions), is_many=field.many, label=label)


def words_for(listing: Listing, text: str, listings: Sequence[Listing], flows: Flows) -> tuple[str, str]:
    """The part of the text that is about the item that the list is for, and the part that names no item at all.

    In "the lamp in black and the tent in green", the list of lamps gets only "the lamp in black". Each part keeps its
    place in the text, with blanks for the rest.
    """
    origins = ((each, row) for each in listings if each.key != listing.key for row in _rows_of_subject(listing, each))
    origin, row = next(origins, (None, 0))
    if origin is None:
        return "", text
    scan = picker_for(origin, flows).scan(text)
    heads = [each for each in scan.mentions(()) if each.is_head and not each.is_weak]
    own, common, start, about = [" "] * len(text), [" "] * len(text), 0, None
    for end in (at for at in range(len(scan.tokens) + 1) if scan.is_edge(at)):
        named = [each for each in heads if start <= each.start < end]
        about = any(row in each.rows for each in named[:1]) if named else about
        stretch = slice(
            scan.tokens[start].start if 0 < start < len(scan.tokens) else 0, _end_of(scan.tokens, end, text)
        )
        if about is not False and start < len(scan.tokens):
            (own if about else common)[stretch] = text[stretch]
        start = end + 1
    return "".join(own), "".join(common)


def _end_of(tokens: Sequence[tuple[str, str, int, int, bool]], at: int, text: str) -> int:
    return tokens[at][3] if at < len(tokens) else len(text)


def _rows_of_subject(listing: Listing, other: Listing) -> list[int]:
    like, subject = listing.like, listing.subject
    rows = [
        row for row, entry in enumerate(other.entries) if like and like.items() >= (entry.record or {"": 0}).items()
    ]
    return (
        []
        if other.like
        else rows or [row for row, each in enumerate(other.entries) if subject and each.value == subject]
    )
