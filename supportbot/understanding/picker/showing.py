"""How a list is put to the customer: its labels, the question that narrows a long one, and answers about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from supportbot.config.templates import shown
from supportbot.conversation.questions import MOST_SHOWN, Entry
from supportbot.understanding.picker.choosing import Picker
from supportbot.understanding.picker.mentions import MentionFinder
from supportbot.understanding.picker.phrasing import ItemPhrase, Phrasing
from supportbot.understanding.picker.record_index import VALUE, Facet, RecordIndex, leaves

_DETAILS_IN_A_LABEL = 4
_LONGEST_DETAIL = 40


@dataclass(frozen=True)
class ListQuestion:
    """What a question asks of a list."""

    rows: tuple[int, ...]
    lines: tuple[str, ...]
    """The answer for each row."""
    is_news: bool
    """Whether the lines say more than the labels do."""
    is_particular: bool
    """Whether the question names an item or asks for a detail, and is no mere "what else is there?"."""


def labelled(catalogue: RecordIndex, *, shows_value: bool) -> list[Entry]:
    """For a step with no `show`: each record's name, and a few words and a price that tell it from the others."""
    names = catalogue.of_kind("name")
    own_name = next((facet for facet in names if facet.key != VALUE and not facet.is_nested), None)
    distinguishing = [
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
        details = [texts[it][0] for it in distinguishing if it in texts and len(texts[it][0]) <= _LONGEST_DETAIL]
        parts = [*texts.get(own_name, [])[: bool(own_name)], *details[:_DETAILS_IN_A_LABEL]]
        parts += [text for facet in prices[:1] for text in texts.get(facet, [])]
        within = [text for facet in contents[:1] for text in dict.fromkeys(texts.get(facet, []))]
        more = ", …" if within[_DETAILS_IN_A_LABEL:] else ""
        described = ", ".join(parts) + (f" ({', '.join(within[:_DETAILS_IN_A_LABEL])}{more})" if within else "")
        is_named = own_name in texts and own_name is not None and not shows_value
        return described if is_named else ": ".join(filter(None, [shown(entry.value), described.strip()]))

    return [entry if entry.label else entry.model_copy(update={"label": label(entry)}) for entry in catalogue.entries]


def narrowing(catalogue: RecordIndex, rows: Sequence[int]) -> tuple[str, dict[str, tuple[int, ...]]]:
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
    return _key_in_words(facet), {} if has_too_many else groups


def enquiry(picker: Picker, question: str, about: Sequence[int]) -> ListQuestion | None:
    """Answers a question about the rows `about`, or others that it describes. None if it is not about the list."""
    finder, catalogue, at_hand = picker.mention_finder(question), picker.catalogue, frozenset(about)
    mentions = [each for each in finder.mentions(about) if not each.is_weak]
    said = Phrasing(finder, mentions, "asked", is_of_belongings=False)
    asked = [facet for at in range(len(finder.words)) for facet in finder.keyed_at(at)]
    asked += catalogue.of_kind("price")[:1] if said.says("pick_price_questions") or _asks_how_much(finder) else []
    asked += catalogue.of_kind("date")[:1] if said.says("pick_date_questions") else []
    facets = [it for it in dict.fromkeys(asked) if all(it is not each.facet or each.rank for each in mentions)]
    facets += [each.facet for each in mentions if each.rank and each.facet and each.facet not in facets]
    if not (facets or mentions or said.says("pick_list_questions")):
        return None
    is_one_description = picker.listing.like is not None and not said.says("pick_alternatives")
    phrases = [ItemPhrase(said.wanted)] if is_one_description and said.wanted else said.phrases(said.wanted)
    found = [phrase.rows(catalogue, at_hand) or phrase.rows(catalogue, catalogue.all_rows) for phrase in phrases]
    among = frozenset[int]().union(*found) if found else at_hand if facets or said.unwanted else catalogue.all_rows
    rows = tuple(sorted(among.difference(*(each.rows for each in said.unwanted))))

    def answer(row: int) -> str:
        name = catalogue.entries[row].name
        untold = ((facet, [text for text in facet.texts_of(row) if text not in name]) for facet in facets)
        values = [f"{_key_in_words(facet)} {', '.join(texts)}" for facet, texts in untold if texts]
        return f"{name}: {'; '.join(values)}" if values else name

    lines = tuple(map(answer, rows[:MOST_SHOWN]))
    is_news = any(line != catalogue.entries[row].name for row, line in zip(rows, lines, strict=False))
    return ListQuestion(rows, lines, is_news, bool(facets or any(each.is_head for each in mentions)))


def _asks_how_much(finder: MentionFinder) -> bool:
    """With a noun after it, as in "how much storage", that is no question about the price."""
    ends = (at for at in range(len(finder.words) + 1) if finder.ends_with(at, "pick_how_much"))
    return any(finder.is_edge(at) or finder.word(at) in finder.book.grammar for at in ends)


def _key_in_words(facet: Facet) -> str:
    return re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", facet.key).lower()
