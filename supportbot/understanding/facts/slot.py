"""A field, with the words by which customers point at it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self

import regex

from supportbot import language
from supportbot.config.fields import Field
from supportbot.language import Words
from supportbot.understanding.facts.vocabulary import Keys, Phrases, Vocabulary, keys, stems


def is_identifier(name: str, field: Field, words: Words | None = None) -> bool:
    """Whether a free-text field holds one token, such as an account number, rather than a sentence."""
    kinds = Vocabulary(words or language.words())["identifier_kinds"]
    return field.free_text and any(kinds.closing(keys(title)) for title in _titles(name, field))


def _titles(name: str, field: Field) -> list[str]:
    spaced = regex.sub(r"[_-]|(?<=\p{Ll})(?=\p{Lu})", " ", name)
    return [spaced, field.label] if field.label else [spaced]


Side = Literal["start", "end"]


def _side(words: set[str], previous: Side | None, vocabulary: Vocabulary) -> Side | None:
    starts, ends = (vocabulary[f"field_{side}_words"].has_any(words) for side in ("start", "end"))
    if starts != ends:
        return "start" if starts else "end"
    if vocabulary["field_either_end_words"].has_any(words):  # one departs first on a trip, and last from a hotel
        return "end" if previous == "start" else "start"
    return None


def _question_cues(question: Keys, vocabulary: Vocabulary) -> set[str]:
    """Its telling words, and the preposition that ends "Where from?"."""
    idle = vocabulary.grammar, vocabulary["value_fillers"], vocabulary["field_question_words"]
    words = [word for word in question if word.isalpha()]
    stranded = {word for word in words[-1:] if _side({word}, None, vocabulary)}
    return stranded | {word for word in words if not any(word in each for each in idle)}


@dataclass(frozen=True, eq=False)
class Slot:
    name: str
    field: Field
    labels: Phrases
    """What names it outright: "order number"."""
    subjects: Phrases
    """What it is about: "order"."""
    cues: Phrases
    qualifiers: frozenset[str]
    """The words that tell it from others of its type, with their synonyms."""
    words: frozenset[str]
    """Every word of its name, label, cues and question, with their stems."""
    side: Side | None
    """Which end of a period or a journey it is."""
    specificity: int
    is_new: bool
    is_old: bool
    is_someone_elses: bool

    @classmethod
    def of(cls, name: str, field: Field, vocabulary: Vocabulary, earlier: Sequence["Slot"] = ()) -> Self:
        titles = _titles(name, field)
        type_labels = vocabulary.words.get(f"{field.type}_labels", ())
        generic = {*keys(" ".join([*type_labels, *vocabulary.words["field_generic_words"]]))}
        subjects = [" ".join(word for word in keys(title) if word not in generic) for title in titles]
        labels = [*titles, *type_labels]
        if field.type == "text":
            suffixes = vocabulary.words["identifier_suffixes"]
            labels += [f"{subject} {suffix}" for subject in subjects if subject for suffix in suffixes]

        titled = keys(" ".join(titles))
        own = {*keys(" ".join(subjects))}
        question = keys(field.ask or "")
        named = {stem for word in (*own, *map("".join, pairwise(titled))) for stem in stems(word)}
        asked: set[str] = set()
        side = None
        if field.type in ("date", "choice", "number"):
            listed = keys(" ".join(word for choice in field.choices.items() for word in (choice[0], *choice[1])))
            cues = _question_cues(question, vocabulary).difference(generic, listed)
            asked = {stem for word in cues for stem in stems(word)}
        if field.type in ("date", "choice", "number", "text"):
            previous = next((slot.side for slot in reversed(earlier) if slot.field.type == field.type), None)
            side = _side(named, previous, vocabulary) or _side(asked, previous, vocabulary)
        qualifiers = named | asked | {*keys(" ".join(field.cues))} - generic
        qualifiers.update(vocabulary[f"field_{side}_words"] if side else ())
        for synonyms in map(keys, vocabulary.words["field_synonyms"]):
            if (named | asked).intersection(synonyms):
                qualifiers.update(synonyms)

        asks_for_new = any(
            word in vocabulary["field_new_words"] and Phrases(titles).opening(question[at + 1 :])
            for at, word in enumerate(question)
        )
        return cls(
            name,
            field,
            labels=Phrases(labels),
            subjects=Phrases(form for subject in subjects for form in (subject, subject.removesuffix("s"))),
            cues=Phrases(field.cues),
            qualifiers=frozenset(qualifiers),
            words=frozenset(stem for word in (*titled, *question, *keys(" ".join(field.cues))) for stem in stems(word)),
            side=side,
            specificity=sum(word not in generic for word in keys(titles[0])),
            is_new=asks_for_new or vocabulary["field_new_words"].has_any(titled),
            is_old=vocabulary["field_old_words"].has_any(titled),
            is_someone_elses=vocabulary["value_other_people"].has_any(own),
        )

    @property
    def name_part(self) -> str | None:
        parts = self.qualifiers & {"first", "last"} if self.field.type == "name" else ()
        return min(parts, default=None)

    @property
    def is_personal(self) -> bool:
        return self.field.type in ("name", "email", "phone")
