"""A field, with the words by which customers point at it."""

from dataclasses import dataclass
from typing import Self

import regex

from supportbot import language
from supportbot.config.fields import Field
from supportbot.language import Words
from supportbot.understanding.facts.vocabulary import Phrases, Vocabulary, keys, stems


def is_identifier(name: str, field: Field, words: Words | None = None) -> bool:
    """Whether a free-text field holds one token, such as an account number, rather than a sentence."""
    kinds = Phrases((words or language.words())["identifier_kinds"])
    return field.free_text and any(kinds.closing(keys(title)) for title in _titles(name, field))


def _titles(name: str, field: Field) -> list[str]:
    spaced = regex.sub(r"[_-]|(?<=\p{Ll})(?=\p{Lu})", " ", name)
    return [spaced, field.label] if field.label else [spaced]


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
    specificity: int
    is_new: bool
    is_old: bool
    is_someone_elses: bool

    @classmethod
    def of(cls, name: str, field: Field, vocabulary: Vocabulary) -> Self:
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
        qualifiers = own | {*keys(" ".join(field.cues))} - generic
        for synonyms in map(keys, vocabulary.words["field_synonyms"]):
            if own.intersection(synonyms):
                qualifiers.update(synonyms)

        question = keys(field.ask or "")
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
            specificity=sum(word not in generic for word in keys(titles[0])),
            is_new=asks_for_new or vocabulary["field_new_words"].has_any(titled),
            is_old=vocabulary["field_old_words"].has_any(titled),
            is_someone_elses=vocabulary["value_other_people"].has_any(own),
        )

    @property
    def is_personal(self) -> bool:
        return self.field.type in ("name", "email", "phone")
