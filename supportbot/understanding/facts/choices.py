"""One of a field's choices: by its name, another word for it, a near miss or its place in the list."""

from collections.abc import Iterator
from dataclasses import replace
from string import digits

import regex

from supportbot.understanding.facts.message import GUESS, REACH, Candidate, Message, Needs
from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import Keys, Phrases, Vocabulary, keys, stems

_SHORTEST_WITH_A_TYPO = 5
_SHORTEST_WITH_TWO_TYPOS = 9


class Choices:
    def __init__(self, slot: Slot, vocabulary: Vocabulary) -> None:
        choices = slot.field.choices
        self._slot = slot
        self._choices = list(choices)
        self._vocabulary = vocabulary
        self._terms: dict[Keys, str] = {}
        for choice, others in choices.items():
            for term in (choice, *others):
                spaced = regex.sub(r"[_-]", " ", term)
                for form in (term, spaced, spaced.replace(" ", "-"), spaced.replace(" ", "")):
                    self._terms.setdefault(keys(form), choice)
        self._terms |= {keys(choice): choice for choice in choices}
        self._phrases = Phrases(map(" ".join, self._terms))

    def find(self, message: Message, asked: bool) -> Iterator[Candidate]:
        named = list(self._named(message, asked))
        yield from named
        if asked and not named:
            yield from self._by_place(message) or self._nearly_named(message)

    def _named(self, message: Message, asked: bool) -> Iterator[Candidate]:
        for at, token in enumerate(message.tokens):
            length = self._phrases.opening(message.keys[at : at + REACH])
            if length and (term := message.keys[at : at + length]) in self._terms:
                end = message.tokens[at + length - 1].end()
                candidate = Candidate(token.start(), end, self._terms[term], self._needs(term, token, message))
                yield self._in_context(candidate, term, message, asked)

    def _in_context(self, candidate: Candidate, term: Keys, message: Message, asked: bool) -> Candidate:
        """Takes the value away from a word that is only asked about, or has its everyday sense."""
        vocabulary, start, end = self._vocabulary, candidate.start, candidate.end
        before, noun = message.clause_before(start), message.noun_after(end)
        unmeant = Candidate(start, end, None, Needs.ANSWERING)
        if asked and vocabulary["choice_enquiries"].opening(vocabulary["value_fillers"].strip_start(before)):
            return unmeant
        is_headed = vocabulary["choice_heads"].has_any(stems(noun[0])) if noun else False
        is_headed = is_headed or self._terms.get(tuple(noun[:1])) == candidate.value  # as in "Windows PC"
        if is_headed or message.is_about(self._slot, noun) or not all(map(vocabulary.is_common, term)):
            return candidate
        is_all = message.fills_message(start, end, noun)
        if noun:  # "my first time", though "the blue shirt" may well be an answer
            may_answer = is_all and not vocabulary["number_units"].opening(noun)
            return replace(candidate, needs=Needs.ASKING, confidence=GUESS) if may_answer else unmeant
        is_led = vocabulary["choice_leads"].closing(before) or message.is_about(self._slot, before[-2:])
        if is_all or is_led or (not before and vocabulary["value_followers"].opening(message.after(end))):
            return candidate
        if vocabulary["choice_connectives"].closing(term):
            return unmeant
        stands_out = candidate.needs is not Needs.EXPECTING or not before or message.fills_clause(start, end)
        return candidate if stands_out else replace(candidate, needs=Needs.ASKING)  # "I want my boiler fixed"

    def _needs(self, term: Keys, token: regex.Match[str], message: Message) -> Needs:
        if len(term) == 1 and term[0] in self._vocabulary.grammar:
            return Needs.ANSWERING
        if len("".join(term)) <= 2 or term[0].isdecimal():
            return Needs.ASKING
        is_proper_noun = token[0].istitle() and bool(message.clause_before(token.start()))
        is_everyday = all(map(self._vocabulary.is_common, term))
        return Needs.EXPECTING if is_everyday and not is_proper_noun else Needs.NOTHING

    def _by_place(self, message: Message) -> list[Candidate]:
        """A message that only says "the second one" or "2"."""
        if any(word.isdecimal() for term in self._terms for word in term):
            return []  # among sizes 2, 4 and 6, "3" is not the third
        padding = self._vocabulary["choice_padding"]
        said = [word for word in message.keys if word[0].isalnum() and word not in padding]
        fillers = self._vocabulary["value_fillers"]
        rest = fillers.strip_end(fillers.strip_start(tuple(said)))
        if rest[1:] not in ((), ("one",)) or not rest:
            return []
        place = int(self._vocabulary.meanings("choice_places").get(rest[0], 0))
        if not place or place > len(self._choices):
            return []
        token = message.tokens[message.keys.index(rest[0])]
        return [Candidate(*token.span(), self._choices[place - 1 if place > 0 else place], Needs.ASKING)]

    def _nearly_named(self, message: Message) -> Iterator[Candidate]:
        """A typo, a plural, or a word that only one choice has: "express" for "express delivery"."""
        for token, word in zip(message.tokens, message.keys, strict=True):
            misspelt = {choice for term, choice in self._terms.items() if self._resembles(word, "".join(term))}
            partly = {choice for term, choice in self._terms.items() if word in term}
            if len(misspelt) == 1:
                yield Candidate(*token.span(), misspelt.pop(), Needs.ASKING)
            elif len(partly) == 1 and word.isalnum() and word not in self._vocabulary.grammar:
                yield Candidate(*token.span(), partly.pop(), Needs.ANSWERING, GUESS)

    def _resembles(self, word: str, term: str) -> bool:
        from rapidfuzz.distance import OSA

        if len(term) < _SHORTEST_WITH_A_TYPO:
            return False
        if word == f"{term}s" or word.rstrip(digits) == term:  # "laptops", "iphone15"
            return True
        slips = 1 if len(term) < _SHORTEST_WITH_TWO_TYPOS else 2
        is_only_a_slip = word.isalpha() and not self._vocabulary.is_common(word)  # "plan13" is not "plan12"
        return is_only_a_slip and OSA.distance(word, term, score_cutoff=slips) <= slips
