"""Cuts a message into clauses, each of which does one thing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from supportbot.language.lexicon import Lexicon, alternation, plain
from supportbot.understanding.reading.forms import FILLER, ClauseForm

MAX_CLAUSES = 24
_UNREAD = ClauseForm.exactly(FILLER)
_MASK = re.compile(r"\[(?:secret|password|IBAN|PIN|security code)\]|(?<=\[card) ending \d+(?=\])")
_LIST_MARK = r"(?:(?<=\n)|(?<=[:.?!] )|\A) *(?:\(?[1-9][.)]|[-*•]) +(?=\w)"
_PAUSE = r"[!?¡¿;,\n…]+|:(?=\s)|\.+(?![a-z\d_])|\s[-–—]+\s"


@dataclass(frozen=True)
class Clause:
    text: str
    start: int
    end: int
    opener: str = ""
    """The joining words before the clause, such as "and also"."""
    starts_sentence: bool = True
    is_listed: bool = False
    """The clause opens an item of a numbered or bulleted list."""
    is_question: bool = False
    form: ClauseForm = _UNREAD
    talk: str | None = None
    """The kind of talk, such as "thanks", if the clause says nothing about the bot's business."""

    @cached_property
    def words(self) -> str:
        return plain(self.text)

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def kind(self) -> str:
        return self.talk or self.form.kind


def joined(clauses: Sequence[Clause]) -> str:
    """Joins clauses into one text again."""
    later = (
        f"{f' {each.opener}' if each.opener else '.' if each.starts_sentence else ','} {each.text}"
        for each in clauses[1:]
    )
    return "".join([*(each.text for each in clauses[:1]), *later])


def without_list_marks(text: str) -> str:
    """Replaces the numbers of a list's items with bullets, so that they are not read as values."""
    is_a_list = len(re.findall(_LIST_MARK, text)) > 1
    return re.sub(_LIST_MARK, lambda mark: "•".ljust(len(mark[0])), text) if is_a_list else text


def opens_a_question(words: str, lexicon: Lexicon) -> bool:
    """Whether the words open as a question does, with or without a question mark."""
    return lexicon.starts(lexicon.without(words, "courtesies", "before_a_question"), "question_openers")


class ClauseSplitter:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._question_endings = tuple(f" {ending}" for ending in lexicon.phrases("question_endings"))
        joins = alternation([*lexicon.words["joins"], *lexicon.words["links"]])
        self._boundary = re.compile(rf"(?:(?:•|{_PAUSE}|(?i:{joins}))\s*)+")

    def split(self, text: str) -> list[Clause]:
        clauses = list(self._clauses(_MASK.sub(lambda mask: " " * len(mask[0]), text.replace("’", "'"))))
        if len(clauses) <= MAX_CLAUSES:
            return clauses
        # Each clause costs a pass through the encoder, and a request stands near one end of a long message.
        kept = MAX_CLAUSES // 2
        middle = clauses[kept:-kept]
        return [*clauses[:kept], Clause(joined(middle), middle[0].start, middle[-1].end), *clauses[-kept:]]

    def _clauses(self, text: str) -> Iterator[Clause]:
        start, before = 0, "\n"
        for boundary in [*self._boundary.finditer(text), None]:
            end, closer = (boundary.start(), boundary[0]) if boundary else (len(text), "")
            words = plain(text[start:end])
            if closer[:1].isalpha() and words and self._continues_the_clause(words, plain(closer)):
                continue
            if words:
                is_question = "?" in closer or opens_a_question(words, self._lexicon) or self._ends_as_a_question(words)
                starts_sentence = any(mark in before for mark in ".!?:\n•")
                own = " ".join(text[start:end].split())
                yield Clause(own, start, end, plain(before), starts_sentence, "•" in before, is_question)
                before = ""
            start, before = end + len(closer), before + " " + closer

    def _ends_as_a_question(self, words: str) -> bool:
        return words.endswith(self._question_endings)

    def _continues_the_clause(self, words: str, join: str) -> bool:
        """In "can you also send it", the "also" begins no clause."""
        lexicon, last = self._lexicon, words.split()[-1]
        is_adverb = lexicon.starts(join, "additions")
        is_a_subject = len(words.split()) == 2 and opens_a_question(words, lexicon)  # "Will this also stop it?"
        return is_adverb and not lexicon.substance(last) and (is_a_subject or not lexicon.has(last, "pronouns"))
