"""How a list is put to the customer: its labels, the question that narrows a long one, and answers about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from supportbot.config.templates import shown
from supportbot.conversation.questions import MOST_SHOWN, Entry
from supportbot.understanding.picker.catalogue import VALUE, Catalogue, Facet, leaves
from supportbot.understanding.picker.choosing import Picker
from supportbot.understanding.picker.phrasing import Phrasing

_DETAILS_IN_A_LABEL = 4
_LONGEST_DETAIL = 40


@dataclass(frozen=True)
class Enquiry:
    """What a question asks of a list."""

    rows: tuple[int, ...]
    lines: tuple[str, ...]
    """The answer for each row, if it asks for more than which there are."""


def labelled(catalogue: Catalogue, *, shows_value: bool) -> list[Entry]:
    """For a step with no `show`: each record's name, and a few words and a price that tell it from the others."""
    names = catalogue.of_kind("name")
    own_name = next((facet for facet in names if facet.key != VALUE and not facet.is_nested), None)
    telling = [
        facet
        for facet in catalogue.facets.values()
        if facet.kind in ("attribute", "date") and not facet.is_nested and len(facet.terms) > 1
    ]
    prices = [facet for facet in catalogue.of_kind("price") if not facet.is_nested]
    contents = [facet for facet in names if facet.is_nested]

    def label(entry: Entry) -> str:
        texts: dict[Facet | None, list[str]] = {}
        for key, is_nested, value in leaves(entry.record):
            facet = catalogue.facets.get((key, is_nested))
            if value != entry.value and (isinstance(value, str) or facet in prices):
                texts.setdefault(facet, []).append(shown(value))
        details = [texts[it][0] for it in telling if it in texts and len(texts[it][0]) <= _LONGEST_DETAIL]
        parts = [*texts.get(own_name, [])[: bool(own_name)], *details[:_DETAILS_IN_A_LABEL]]
        parts += [text for facet in prices[:1] for text in texts.get(facet, [])]
        within = [text for facet in contents[:1] for text in dict.fromkeys(texts.get(facet, []))]
        more = ", …" if within[_DETAILS_IN_A_LABEL:] else ""
        described = ", ".join(parts) + (f" ({', '.join(within[:_DETAILS_IN_A_LABEL])}{more})" if within else "")
        is_named = own_name in texts and own_name is not None and not shows_value
        return described if is_named else ": ".join(filter(None, [shown(entry.value), described.strip()]))

    return [entry if entry.label else entry.model_copy(update={"label": label(entry)}) for entry in catalogue.entries]


def narrowing(catalogue: Catalogue, rows: Sequence[int]) -> tuple[str, dict[str, tuple[int, ...]]]:
    """What best tells many rows apart, and the rows that each answer leaves. With too many answers, there are none."""
    offered, splits = set(rows), []
    for facet in catalogue.facets.values():
        groups = {text: tuple(sorted(it.rows & offered)) for text, it in facet.terms.items() if it.rows & offered}
        covers_all = offered == set().union(*groups.values())
        if facet.kind in ("name", "attribute") and len(groups) > 1 and covers_all and facet.key != VALUE:
            largest = max(map(len, groups.values()))
            splits += [(len(groups) > MOST_SHOWN, facet.kind != "name", largest, facet, groups)] * (largest < len(rows))
    if not splits:
        return "", {}
    has_too_many, _, _, facet, groups = min(splits, key=lambda split: split[:3])
    return _spoken(facet), {} if has_too_many else groups


def enquiry(picker: Picker, question: str, about: Sequence[int]) -> Enquiry | None:
    """`about` are the rows that it is about unless it describes others. None if it is not about the list."""
    scan, catalogue = picker.scan(question), picker.catalogue
    mentions = [each for each in scan.mentions(about) if not each.is_weak]
    said = Phrasing(scan, mentions, is_of_things_owned=False, is_opening=False)
    described = {at for each in mentions for at in (each.start - 1, each.end) if each.facet in scan.keyed_at(at)}
    facets = [facet for at in range(len(scan.words)) if at not in described for facet in scan.keyed_at(at)]
    facets += catalogue.of_kind("price")[:1] if said.says("pick_price_questions") else []
    facets += catalogue.of_kind("date")[:1] if said.says("pick_date_questions") else []
    facets += [each.facet for each in mentions if each.rank and each.facet]
    if not (facets or mentions or said.says("pick_list_questions")):
        return None
    among = catalogue.everything if mentions or not facets else frozenset(about)
    found = [
        phrase.rows(catalogue, frozenset(about)) or phrase.rows(catalogue, among)
        for phrase in said.phrases(said.wanted)
    ]
    rows = sorted((frozenset().union(*found) if found else among).difference(*(each.rows for each in said.unwanted)))

    def answer(row: int) -> str:
        values = (f"{_spoken(it)} {', '.join(it.texts_of(row))}" for it in dict.fromkeys(facets) if it.texts_of(row))
        return f"{catalogue.entries[row].name}: {'; '.join(values)}".removesuffix(": ")

    is_in_the_labels = all(
        text in catalogue.entries[row].name for row in rows[:MOST_SHOWN] for it in facets for text in it.texts_of(row)
    )
    lines = [catalogue.entries[row].name if is_in_the_labels else answer(row) for row in rows[:MOST_SHOWN]]
    return Enquiry(tuple(rows), tuple(lines) if facets else ())


def _spoken(facet: Facet) -> str:
    return re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", facet.key).lower()
