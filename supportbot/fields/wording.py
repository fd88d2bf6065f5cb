"""The words by which customers point at a field, taken from its name, label, cues and question."""

from itertools import pairwise
from typing import TYPE_CHECKING, Literal

import regex

from supportbot.fields.vocabulary import Keys, Phrases, Vocabulary, keys, stems

if TYPE_CHECKING:
    from supportbot.config.fields import Field

Side = Literal["start", "end"]


class FieldWording:
    def __init__(
        self, name: str, field: "Field", vocabulary: Vocabulary, *, is_measured: bool, follows_start: bool
    ) -> None:
        """With `is_measured`, as for a date or a choice, the question's words also help to tell the field apart."""
        self._vocabulary, lists = vocabulary, vocabulary.words
        titles = [regex.sub(r"[_-]|(?<=\p{Ll})(?=\p{Lu})", " ", name), *filter(None, [field.label])]
        self.titles, self.question, cues = list(map(keys, titles)), keys(field.ask or ""), keys(" ".join(field.cues))
        type_labels, titled = lists.get(f"{field.type}_labels", ()), keys(" ".join(titles))
        generic = {*keys(" ".join([*type_labels, *lists["field_generic_words"]]))}
        subjects = [" ".join(word for word in title if word not in generic) for title in self.titles]
        suffixes = () if type_labels or is_measured else lists["identifier_suffixes"]
        self.labels = Phrases([*titles, *type_labels, *(f"{s} {end}" for s in subjects if s for end in suffixes)])
        """The phrases that name the field outright, such as "order number"."""
        self.subjects = Phrases(form for subject in subjects for form in (subject, subject.removesuffix("s")))
        """The thing that the field is about, such as "order"."""
        self.cues = Phrases(field.cues)
        phrases = self.labels.texts | self.subjects.texts | self.cues.texts
        self.pointers = {*keys(" ".join(phrases))} - {"of", "the", "on", "my"}
        """A message with none of these words does not point at the field."""
        self.words = _stemmed((*titled, *self.question, *cues))
        self.specificity = len(subjects[0].split())

        named = _stemmed((*keys(" ".join(subjects)), *map("".join, pairwise(titled))))
        asking = [word for word in self.question if word.isalpha() and is_measured]
        listed = keys(" ".join(word for choice, others in field.choices.items() for word in (choice, *others)))
        idle = {*generic, *listed, *vocabulary.grammar, *vocabulary["value_fillers", "value_wishes"].words}
        stranded = [word for word in asking[-1:] if word in vocabulary["field_start_words", "field_end_words"]]
        asked = _stemmed((*(word for word in asking if word not in idle), *stranded))  # "Where from?"
        self.side = self._side(named, follows_start) or self._side(asked, follows_start)
        """Which end of a period or a journey the field is."""
        synonyms = [line for line in map(str.split, lists["field_synonyms"]) if (named | asked).intersection(line)]
        self.qualifiers = named.union(asked, {*cues} - generic, vocabulary[f"field_{self.side}_words"].words, *synonyms)
        """The words that tell the field from others of its type."""

        new = vocabulary["field_new_words"]
        called_new = (self.question[at + 1 :] for at, word in enumerate(self.question) if word in new)
        self.is_new = new.among(titled) or any(map(Phrases(titles).opening, called_new))
        self.is_old = vocabulary["field_old_words"].among(titled)
        self.is_someone_elses = bool(named & vocabulary["value_other_people"].words - vocabulary["field_roles"].words)

    def is_about(self, words: Keys) -> bool:
        forms = _stemmed(tuple(word for word in words if word not in self._vocabulary.grammar))
        return not (forms.isdisjoint(self.words) and forms.isdisjoint(self.qualifiers))

    def _side(self, words: frozenset[str], follows_start: bool) -> Side | None:
        starts, ends, either = (
            bool(words & self._vocabulary[f"field_{side}_words"].words) for side in ("start", "end", "either_end")
        )
        if starts == ends:  # One departs first on a trip, and last from a hotel.
            starts, ends = either and not follows_start, either and follows_start
        return "start" if starts else "end" if ends else None


def _stemmed(words: Keys) -> frozenset[str]:
    return frozenset(stem for word in words for stem in stems(word))
