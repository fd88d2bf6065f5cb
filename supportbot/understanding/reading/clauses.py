"""Cuts a message into clauses, without the facts and pleasantries that would mislead the router."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from supportbot.language.lexicon import Lexicon, alternation, plain
from supportbot.understanding.facts import Found

MAX_CLAUSES = 24
_MASK = re.compile(r"\[(?:secret|password|IBAN|PIN|security code)\]|(?<=\[card) ending \d+(?=\])")
_PAUSE = r"[!?;,\n…]+|\.+(?!\w)|\s[-–—]+\s"


@dataclass(frozen=True)
class Clause:
    text: str
    words: str
    """The text made `plain`."""
    start: int
    end: int
    opener: str
    """The joining words before it, such as "and also"."""
    starts_sentence: bool
    is_question: bool


def words_of(clauses: Sequence[Clause]) -> str:
    return " ".join(f"{clause.opener} {clause.words}".strip() for clause in clauses)


class ClauseSplitter:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        joins = alternation([*lexicon.words["joins"], *lexicon.words["links"]])
        self._boundary = re.compile(rf"(?:(?:{_PAUSE}|{joins})\s*)+", re.IGNORECASE)
        pleasantries = alternation(each for name in ("greeting", "thanks", "preambles") for each in lexicon.words[name])
        self._leading_pleasantries = re.compile(rf"^(?:\s*{pleasantries}(?: there| team)?)+", re.IGNORECASE)

    def split(self, text: str, facts: Sequence[Found], stand_ins: Mapping[int, str] = {}) -> list[Clause]:
        """The clauses in order. Blanks stand in for what is taken out, so positions still match the facts'."""
        text = _MASK.sub(lambda mask: " " * len(mask[0]), text.replace("’", "'"))
        for fact in facts:
            text = text[: fact.lead] + stand_ins.get(fact.lead, "").ljust(fact.end - fact.lead) + text[fact.end :]
        clauses: list[Clause] = []
        start, opener, stopped = 0, "", True
        for boundary in [*self._boundary.finditer(text), None]:
            end, closer = (boundary.start(), boundary[0]) if boundary else (len(text), "")
            if plain(closer) == "and" and self._is_one_subject(text[start:end], text[end + len(closer) :]):
                continue
            if words := plain(text[start:end]):
                clauses.append(
                    Clause(" ".join(text[start:end].split()), words, start, end, opener, stopped, "?" in closer)
                )
                opener, stopped = "", False
            stopped = stopped or any(mark in closer for mark in ".!?\n")
            start, opener = end + len(closer), f"{opener} {plain(closer)}".strip()
        # A request stands near one end of a long message, and each clause costs a pass through the encoder.
        return clauses if len(clauses) <= MAX_CLAUSES else clauses[: MAX_CLAUSES // 2] + clauses[-MAX_CLAUSES // 2 :]

    def _is_one_subject(self, before: str, after: str) -> bool:
        """Whether the "and" between them is as in "my phone and my laptop are out of sync"."""
        lexicon, first = self.lexicon, self.lexicon.without(plain(before[-100:]), "noun_openers", "greeting")
        second = lexicon.without(plain(after[:60]), "noun_openers")
        if len(first.split()) != 1 or lexicon.starts(second, "clause_openers", "plural_verbs"):
            return False
        return lexicon.has(" ".join(second.split()[1:3]), "plural_verbs")

    def for_routing(self, clauses: Sequence[Clause]) -> str:
        """Clauses as one text again, without an opening "hi" or "I was wondering if"."""
        parts = [clauses[0].text, *(f"{clause.opener or ','} {clause.text}" for clause in clauses[1:])]
        text = " ".join(parts).replace(" ,", ",")
        return self._leading_pleasantries.sub("", text).strip() or text
