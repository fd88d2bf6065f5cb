"""Cuts a message into clauses, each of which does one thing."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from supportbot.language.lexicon import Lexicon, alternation, plain

MAX_CLAUSES = 24
_MASK = re.compile(r"\[(?:secret|password|IBAN|PIN|security code)\]|(?<=\[card) ending \d+(?=\])")
_LIST_MARK = r"(?:(?<=\n)|(?<=[:.?!] )|\A) *(?:\(?[1-9][.)]|[-*•]) +(?=\w)"
_PAUSE = r"[!?;,\n…]+|:(?=\s)|\.+(?![a-z\d_])|\s[-–—]+\s"


@dataclass(frozen=True)
class Clause:
    text: str
    start: int
    end: int
    opener: str = ""
    """The joining words before it, such as "and also"."""
    starts_sentence: bool = True
    is_listed: bool = False
    """It opens an item of a numbered or bulleted list."""
    is_question: bool = False

    @property
    def words(self) -> str:
        return plain(self.text)


def joined(clauses: Sequence[Clause]) -> str:
    """Clauses as one text again."""
    later = (
        f"{f' {each.opener}' if each.opener else '.' if each.starts_sentence else ','} {each.text}"
        for each in clauses[1:]
    )
    return "".join([*(each.text for each in clauses[:1]), *later])


def without_list_marks(text: str) -> str:
    """The numbers of a list's items are no values."""
    return (
        re.sub(_LIST_MARK, lambda mark: "•".ljust(len(mark[0])), text)
        if len(re.findall(_LIST_MARK, text)) > 1
        else text
    )


def asks(words: str, lexicon: Lexicon) -> bool:
    """Whether it opens as a question does, with or without the mark."""
    return lexicon.starts(lexicon.without(words, "courtesies"), "question_openers")


class ClauseSplitter:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        joins = alternation([*lexicon.words["joins"], *lexicon.words["links"]])
        self._boundary = re.compile(rf"(?:(?:•|{_PAUSE}|(?i:{joins}))\s*)+")

    def split(self, text: str) -> list[Clause]:
        clauses = list(self._clauses(_MASK.sub(lambda mask: " " * len(mask[0]), text.replace("’", "'"))))
        if len(clauses) <= MAX_CLAUSES:
            return clauses
        # Each clause costs a pass through the encoder, and a request stands near one end of a long message.
        first, middle, last = (
            clauses[: MAX_CLAUSES // 2],
            clauses[MAX_CLAUSES // 2 : -MAX_CLAUSES // 2],
            clauses[-MAX_CLAUSES // 2 :],
        )
        return [*first, Clause(joined(middle), middle[0].start, middle[-1].end), *last]

    def _clauses(self, text: str) -> Iterator[Clause]:
        start, before = 0, "\n"
        for boundary in [*self._boundary.finditer(text), None]:
            end, closer = (boundary.start(), boundary[0]) if boundary else (len(text), "")
            words = plain(text[start:end])
            if closer[:1].isalpha() and words and self._goes_on(words, plain(closer)):
                continue
            if words:
                is_question = "?" in closer or asks(words, self._lexicon)
                starts_sentence = any(mark in before for mark in ".!?:\n•")
                own = " ".join(text[start:end].split())
                yield Clause(own, start, end, plain(before), starts_sentence, "•" in before, is_question)
                before = ""
            start, before = end + len(closer), before + " " + closer

    def _goes_on(self, words: str, join: str) -> bool:
        """In "can you also send it", the "also" begins no clause."""
        lexicon, last = self._lexicon, words.split()[-1]
        is_adverb = lexicon.starts(join, "additions")
        return is_adverb and not lexicon.substance(last) and not lexicon.has(last, "pronouns")
