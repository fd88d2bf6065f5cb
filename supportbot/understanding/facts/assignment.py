"""Which field a candidate belongs to, if any."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pydantic import JsonValue

from supportbot.fields import GUESS, FieldKind
from supportbot.fields.kind import Candidate, EvidenceNeeded
from supportbot.fields.scanned import ScannedText
from supportbot.fields.vocabulary import Phrases
from supportbot.understanding.facts.surroundings import Surroundings

_SHORTEST_UNLABELLED_ID = 4  # In "order 2 more", 2 is no order number.


class Assigned(NamedTuple):
    around: Surroundings
    kind: FieldKind
    candidate: Candidate


@dataclass
class Assigner:
    """Gives out the stretches of one message, so that no character serves two fields."""

    text: ScannedText
    stretches: Sequence[Surroundings]
    labels: Phrases
    """The labels of every field, and of things for which the bot has none."""
    asked: str | None
    wanted: Sequence[str]
    known: Mapping[str, JsonValue]
    filled: set[str] = field(default_factory=set)
    """The fields that this message has given a value so far."""

    def assign(self) -> list[Assigned]:
        assigned: list[Assigned] = []
        taken: set[int] = set()
        # A value that two fields tie for may be settled once the others have found theirs, so there are two rounds.
        for around in [*self.stretches] * 2:
            if taken.isdisjoint(range(around.start, around.end)) and (choice := self._choose(around)):
                assigned.append(choice)
                taken.update(range(around.start, around.end))
                if choice.candidate.value is not None and not around.is_denied:
                    self.filled.add(choice.kind.name)
        return sorted(assigned, key=lambda each: each.candidate.start)

    def _choose(self, around: Surroundings) -> Assigned | None:
        evident = {kind for kind in around.candidates if self._is_evident(around, kind)}
        possible = [kind for kind in around.candidates if kind in evident or self._is_expected(around, kind)]
        possible = [kind for kind in possible if self._may_take(around, kind)]
        ranks = {kind: self._rank(around, kind) if possible[1:] else () for kind in possible}
        best = max(ranks.values(), default=None)
        if len(winners := [kind for kind in possible if ranks[kind] == best]) != 1:
            return None
        kind, candidate = winners[0], around.candidates[winners[0]]
        if kind in evident or around.nearness(kind) or around.is_denied or around.range_place is not None:
            return Assigned(around, kind, candidate)
        # Only the task speaks for the field, so winning on the rank's last part, a plainer name, is not enough.
        if any(ranks[other][:-1] == ranks[kind][:-1] for other in possible if other is not kind):
            return None
        is_alone = all(other is kind or not self._is_sought(other) for other in around.candidates)
        is_sure = is_alone and (around.is_new or (around.is_wished and _is_unmistakable(around, kind)))
        return Assigned(around, kind, candidate if is_sure else candidate._replace(confidence=GUESS))

    def _may_take(self, around: Surroundings, kind: FieldKind) -> bool:
        wording = kind.wording
        if wording.is_new and (around.is_old or not (kind.is_personal or self._is_sought(kind) or not self.wanted)):
            return False
        if kind.is_personal:
            is_misowned = around.owner == ("own" if wording.is_someone_elses and kind.name != self.asked else "other")
            is_misowned = is_misowned and not (wording.is_someone_elses and around.owner == "other")
            if (is_misowned and not around.nearness(kind)) or (around.is_new and not wording.is_new):
                return False
        return not (around.is_aside(kind) or self._is_labelled_otherwise(around, kind))

    def _is_labelled_otherwise(self, around: Surroundings, kind: FieldKind) -> bool:
        """Whether the customer calls the value something else: a zip code is not the code that was asked for."""
        if _is_unmistakable(around, kind) or around.names_after(kind):
            return False
        label, generic = around.label(self.labels), kind.vocabulary["field_generic_words"]
        is_longer = len(label) > len(around.label(kind.wording.labels))
        return is_longer and kind.wording.words.isdisjoint(word for word in label if word not in generic)

    def _is_evident(self, around: Surroundings, kind: FieldKind) -> bool:
        """Whether the question or the customer's own words speak for the field."""
        wording, is_asked = kind.wording, kind.name == self.asked
        start, end, value, needs, _ = around.candidates[kind]
        if wording.is_new and not (is_asked or around.is_new):
            return False
        if wording.is_someone_elses and not (is_asked or around.owner == "other" or around.nearness(kind)):
            return False
        if needs is EvidenceNeeded.SILENCE:
            return self.asked is None and kind.name not in self.known
        if (
            needs is EvidenceNeeded.NOTHING
            or around.names(kind)
            or (needs < EvidenceNeeded.LABEL and around.label(wording.cues))
        ):
            return True
        is_about_it = (not kind.is_literal or end - start >= _SHORTEST_UNLABELLED_ID) and around.label(wording.subjects)
        if needs >= EvidenceNeeded.ANSWERING:
            is_answer = is_asked and needs is EvidenceNeeded.ANSWERING and self.text.fills_clause(start, end)
            return is_answer or bool(is_about_it and value is not None and self._is_sought(kind))
        return is_asked or bool(is_about_it) or (needs is EvidenceNeeded.EXPECTING and around.cues(kind))

    def _is_expected(self, around: Surroundings, kind: FieldKind) -> bool:
        """Whether the task in hand speaks for the field, though the customer's words do not."""
        needs, text, name = around.candidates[kind].needs, self.text, kind.name
        if needs > EvidenceNeeded.EXPECTING or not (
            name in self.wanted or (name in self.known and needs is EvidenceNeeded.NOTHING)
        ):
            return False
        if text.corrects or around.is_new:
            return True
        if name not in self.known:  # A value beside a request for a change is as likely the old one.
            return not kind.wording.is_new or text.fills_clause(around.start, around.end)
        if around.is_denied or name in self._disputed or (kind.wording.side and around.nearness(kind)):
            return True
        is_put_forward = kind.is_ordered and (around.is_wished or self._says_only_values)
        return is_put_forward or text.fills_message(around.start, around.end)

    def _rank(self, around: Surroundings, kind: FieldKind) -> tuple[float, ...]:
        """The customer's own words count most, then the question, then the task."""
        candidate, name, wording, nearness = around.candidates[kind], kind.name, kind.wording, around.nearness(kind)
        # Qualifiers only tell fields of one type apart. "The code for my account" is no account number.
        alike = [it for it in around.candidates if it.type == kind.type and (it.is_personal or not it.is_literal)]
        pair = sorted(filter(self._is_sought, alike), key=lambda other: other.wording.side == "end")
        continues_a_list = (around.is_listed or around.range_place == 1) and not pair[1:]
        is_open = name not in self.filled or around.is_correction or continues_a_list
        is_repeated = candidate.value is not None and self.known.get(name) == candidate.value
        is_distinctive = candidate.needs is EvidenceNeeded.NOTHING
        return (
            candidate.value is not None or (name == self.asked and bool(alike[1:])),
            # What the customer says
            around.is_denied and is_repeated,
            (wording.is_new and around.is_new) or (wording.is_old and around.is_old),
            len(pair) == 2 and around.range_place is not None and pair[around.range_place] is kind,
            around.names(kind),
            is_distinctive and kind.field.pattern is not None,
            kind.is_personal or kind in pair or not pair,
            nearness if alike[1:] else 0,
            name in self._disputed,
            # What was asked
            name == self.asked and is_open,
            is_distinctive,
            nearness,
            # What is known and wanted
            is_repeated,
            -candidate.needs,
            list(self.known).index(name) if self.text.corrects and name in self.known else -1,
            not wording.is_new,
            is_open and name in self.wanted and name not in self.known,
            is_open and nearness > 0,
            kind.part == "first" and name in self.wanted,
            -wording.specificity,
        )

    def _is_sought(self, kind: FieldKind) -> bool:
        return kind.name == self.asked or kind.name in self.wanted

    @cached_property
    def _disputed(self) -> set[str]:
        """The fields whose known value this message denies."""
        denied = (pair for around in self.stretches if around.is_denied for pair in around.candidates.items())
        return {kind.name for kind, each in denied if kind.name in self.known and self.known[kind.name] == each.value}

    @cached_property
    def _says_only_values(self) -> bool:
        """Whether the message holds nothing but values, as "Friday at 7 for 4 people" does."""
        text, rest = self.text, dict(enumerate(self.text.keys))
        for each in self.stretches:
            if any(candidate.needs <= EvidenceNeeded.EXPECTING for candidate in each.candidates.values()):
                for at in range(text.index(each.start), text.index(each.end) + bool(text.noun_after(each.end))):
                    rest.pop(at, None)
        return text.is_filler(tuple(word for word in rest.values() if word not in text.vocabulary.grammar))


def _is_unmistakable(around: Surroundings, kind: FieldKind) -> bool:
    return around.candidates[kind].needs <= (kind.unmistakable_from or 0)
