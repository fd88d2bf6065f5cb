"""Yes-or-no fields, and choices, which customers pick by name, synonym, near miss or position in the list."""

from collections.abc import Iterator
from functools import cached_property
from string import digits

import regex
from pydantic import JsonValue

from supportbot.fields.kind import GUESS, Candidate, EvidenceNeeded, FieldKind, FieldSituation
from supportbot.fields.scanned import ScannedText
from supportbot.fields.vocabulary import Keys, keys, stems

_PLACE = regex.compile(r"(?:(?:option|number|choice)\s)?(?:(?P<place>[1-9])(?:st|nd|rd|th)?|last|latter)\b(?:\s1\b)?")
_SHORTEST_WITH_TWO_TYPOS = 9


class YesNoKind(FieldKind):
    """This kind finds no values itself, since it is the reader that decides whether a message agrees."""

    type = "yes_no"
    annotation = bool
    is_literal = False
    is_yes_or_no = True

    def show(self, value: JsonValue) -> str:
        return self.conventions.term("yes" if value else "no") if isinstance(value, bool) else str(value)

    def from_model(self, text: str) -> list[JsonValue]:
        return [text.lower() in ("yes", "true")] if text.lower() in ("yes", "true", "no", "false") else []


class ChoiceKind(FieldKind):
    type = "choice"
    own_keys = ("choices",)
    name_may_follow_value = True
    names_a_thing = True
    unmistakable_from = EvidenceNeeded.ANSWERING
    is_literal = False

    def show(self, value: JsonValue) -> str:
        return self.conventions.term(str(value))

    def find(self, text: ScannedText, situation: FieldSituation) -> list[Candidate]:
        named = [
            self._named(text, at, term, situation.is_asked)
            for term in self._terms
            if term[0] in text.words
            for at in range(len(text.keys))
            if text.keys[at : at + len(term)] == term
        ]
        return named if named or not situation.is_asked else [*self._by_place(text)] or [*self._nearly_named(text)]

    @cached_property
    def _terms(self) -> dict[Keys, str]:
        terms = {
            keys(regex.sub(r"[ _-]", gap, term) if gap != term else term): choice
            for choice, others in reversed(self.field.choices.items())
            for term in (choice, *others)
            for gap in (term, " ", "-", "")
        }
        return {term: choice for term, choice in (terms | {keys(each): each for each in self.options}).items() if term}

    def _named(self, text: ScannedText, at: int, term: Keys, is_asked: bool) -> Candidate:
        """Weighs a mention of a choice. A word that is only asked about, or has its everyday sense, gives no value."""
        vocabulary, start, end = self.vocabulary, text.tokens[at].start(), text.tokens[at + len(term) - 1].end()
        before, noun, is_common = text.clause_before(start), text.noun_after(end), all(map(vocabulary.is_common, term))
        if len(term) == 1 and term[0] in vocabulary.grammar:
            needs = EvidenceNeeded.ANSWERING
        elif len("".join(term)) <= 2 or term[0].isdecimal():
            needs = EvidenceNeeded.ASKING
        elif is_common and not (before and text.tokens[at][0].istitle()):
            needs = EvidenceNeeded.EXPECTING
        else:
            needs = EvidenceNeeded.NOTHING
        meant = Candidate(start, end, self._terms[term], needs)
        unmeant = Candidate(start, end, None, EvidenceNeeded.ANSWERING)
        if is_asked and vocabulary["choice_enquiries"].opening(vocabulary["value_fillers"].strip_start(before)):
            return unmeant
        is_headed = noun and (vocabulary["choice_heads"].words & stems(noun[0]) or noun[:1] in self._terms)
        if is_headed or not is_common or self.wording.is_about(noun):
            return meant
        is_all = text.fills_message(start, end, noun)
        if noun:  # "My first time" is no answer, though "the blue shirt" may well be one.
            may_answer = is_all and not vocabulary["number_units"].opening(noun)
            return meant._replace(needs=EvidenceNeeded.ASKING, confidence=GUESS) if may_answer else unmeant
        is_led = vocabulary["choice_leads"].closing(before) or self.wording.is_about(before[-2:])
        if is_all or is_led or (not before and vocabulary["value_followers"].opening(text.after(end))):
            return meant
        if vocabulary["choice_connectives"].closing(term):
            return unmeant
        stands_out = needs is not EvidenceNeeded.EXPECTING or not before or text.fills_clause(start, end)
        return meant if stands_out else meant._replace(needs=EvidenceNeeded.ASKING)  # "I want my boiler fixed"

    def _by_place(self, text: ScannedText) -> Iterator[Candidate]:
        has_figures = any(word.isdecimal() for term in self._terms for word in term)  # Then "3" is no position.
        for start, end, parts in () if has_figures else text.mentions(_PLACE):
            if (place := int(parts.get("place", 0))) <= len(self.options) and text.fills_message(start, end):
                yield Candidate(start, end, self.options[place - 1], EvidenceNeeded.ASKING)

    def _nearly_named(self, text: ScannedText) -> Iterator[Candidate]:
        """Finds a typo, a plural, or a word that only one choice has: "express" for "express delivery"."""
        for token, word in zip(text.tokens, text.keys, strict=True):
            misspelt = {choice for term, choice in self._terms.items() if self._resembles(word, "".join(term))}
            partly = {choice for term, choice in self._terms.items() if word in term}
            if len(misspelt) == 1:
                yield Candidate(*token.span(), misspelt.pop(), EvidenceNeeded.ASKING)
            elif len(partly) == 1 and word.isalnum() and word not in self.vocabulary.grammar:
                yield Candidate(*token.span(), partly.pop(), EvidenceNeeded.ANSWERING, GUESS)

    def _resembles(self, word: str, term: str) -> bool:
        is_a_form = len(term) > 2 and (word == f"{term}s" or word.rstrip(digits) == term)  # "laptops", "iphone15"
        slips = 1 if len(term) < _SHORTEST_WITH_TWO_TYPOS else 2
        return (is_a_form and word not in self.vocabulary.grammar) or self.vocabulary.misspells(word, term, slips)
