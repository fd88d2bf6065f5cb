"""Which of the customer's words are meant for which list, when a task has several."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from supportbot.config.flows import Flows, Target
from supportbot.conversation.questions import Listing
from supportbot.understanding.picker.choosing import Picker
from supportbot.understanding.picker.unlisted import RequestWords
from supportbot.understanding.picker.words import wordbook

# An example names an item of its own with a capital letter or with "the".
_NAMED_IN_AN_EXAMPLE = re.compile(r"(?<=\bthe )\w+|(?<= )[A-Z]\w+")
_BEFORE_AN_ITEM = re.compile(r"\w+(?= (?:the|my)\b)")


class MessageShare(NamedTuple):
    """A list's share of a message. Each part keeps its place in the text, with blanks for the rest."""

    named: str
    """What is said of the item that the list is for."""
    possible: str
    """What is said of that item, together with what is said of no item at all."""


def picker_for(listing: Listing, flows: Flows) -> Picker:
    field = flows.fields[listing.field]
    label = f"{flows.label(listing.field)} {listing.field.replace('_', ' ')}"
    return Picker(listing, wordbook(field.kind.conventions), is_many=field.many, label=label)


def request_words(target: Target, listing: Listing, flows: Flows) -> RequestWords:
    field, intent = flows.fields[listing.field], flows.intent(target)
    book = wordbook(field.kind.conventions)
    description, examples = (intent.description, "\n".join(intent.examples)) if intent else ("", "")
    verbs = {*book.words(description)[:1], *book.words(" ".join(_BEFORE_AN_ITEM.findall(examples)))}
    nouns = {*book.words(f"{description} {flows.label(listing.field)} {listing.field}")} - verbs
    general = {*book.words(examples)}.difference(book.words(" ".join(_NAMED_IN_AN_EXAMPLE.findall(examples))))
    return RequestWords(verbs - book.grammar, nouns - book.grammar, general.union(book.words(field.ask or "")))


def text_for_list(text: str, listing: Listing, listings: Sequence[Listing], flows: Flows) -> MessageShare:
    """Of "the lamp in black and the tent in green", the list of lamps gets only "the lamp in black"."""
    origins = ((each, row) for each in listings if each.key != listing.key for row in _rows_of_subject(listing, each))
    origin, row = next(origins, (None, 0))
    if origin is None:
        return MessageShare(" " * len(text), text)
    finder = picker_for(origin, flows).mention_finder(text)
    heads = [
        it for it in finder.mentions(()) if not it.is_weak and (it.is_head or (it.facet and it.facet.kind == "id"))
    ]
    edges = [at for at in range(len(finder.tokens)) if finder.is_edge(at)]
    named, possible, is_about_it = "", "", None
    for start, end in zip([0, *edges], [*edges, len(finder.tokens)], strict=True):
        inside = sorted((each for each in heads if start <= each.start < end), key=lambda each: not each.is_head)
        # In "the lamp and the tent for cheaper ones", what follows the last name is about both.
        pivots = (at for at in range(start, end) if finder.is_in(at, "pick_pivots"))
        is_joined = is_about_it and finder.is_in(start, "pick_listing") and any(it.end == start for it in heads)
        is_about_it = row in inside[0].rows if inside else is_about_it
        if is_joined and not is_about_it and (pivot := next(pivots, None)) and finder.tokens[end - 1].is_plural:
            named, possible = (each.ljust(finder.tokens[pivot].start) for each in (named, possible))
            is_about_it = True
        stretch = text[len(named) : finder.tokens[end].start if end < len(finder.tokens) else None]
        named += stretch if is_about_it else " " * len(stretch)
        possible += stretch if is_about_it is not False else " " * len(stretch)
    return MessageShare(named, possible)


def _rows_of_subject(listing: Listing, other: Listing) -> list[int]:
    """The rows of `other` that hold the item which `listing` is for."""
    if other.like is not None:
        return []
    like, rows = listing.like or {}, list(enumerate(other.entries))
    alike = [row for row, entry in rows if entry.record and like.items() >= entry.record.items()]
    return alike or [row for row, entry in rows if entry.value == listing.subject]
