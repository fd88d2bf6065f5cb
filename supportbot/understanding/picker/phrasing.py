"""How the mentions in a message hang together: which describe one item, which are ruled out, and which are asides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from supportbot.understanding.picker.catalogue import Catalogue, Rows
from supportbot.understanding.picker.mentions import Mention, Scan

_LEAD_IN = 4  # How many words can stand between a negation or an "all" and what it is about.


@dataclass
class Phrase:
    """The mentions that describe one item, or one kind of item."""

    mentions: list[Mention] = field(default_factory=list)
    means_all: bool = False

    @property
    def heads(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.is_head]

    def rows(self, catalogue: Catalogue, among: Rows) -> Rows:
        return ranked(fitting(self.mentions, among), self.mentions, catalogue)


def fitting(mentions: Iterable[Mention], among: Rows) -> Rows:
    return among.intersection(*(mention.rows for mention in mentions))


def ranked(rows: Rows, mentions: Iterable[Mention], catalogue: Catalogue) -> Rows:
    """What "the cheapest" or "the second" leaves of the rows. Those that tie all stay."""
    for mention in mentions:
        if mention.place is not None:
            rows = frozenset(sorted(rows)[mention.place :][:1])
        elif mention.rank and mention.facet:
            scores = {row: it * mention.rank for row, it in catalogue.measures(mention.facet).items() if row in rows}
            best = max(scores.values(), default=None)
            rows = frozenset(row for row, score in scores.items() if score == best) or rows
    return rows


class Phrasing:
    def __init__(self, scan: Scan, mentions: Sequence[Mention], *, is_of_things_owned: bool, is_opening: bool) -> None:
        """In a list of things that the customer has, "keep the tent" rules it out. In any other it asks for it."""
        self.scan, self._is_owned, self._is_opening = scan, is_of_things_owned, is_opening
        self.wanted: list[Mention] = []
        self.unwanted: list[Mention] = []
        self._covered = {at for mention in mentions for at in range(mention.start, mention.end)}
        for mention in self._without_asides(mentions) if is_of_things_owned else mentions:
            (self.unwanted if self._is_ruled_out(mention) else self.wanted).append(mention)

    def between(self, one: Mention, other: Mention, *names: str) -> bool:
        return any(self.scan.is_in(at, *names) for at in range(one.end, other.start))

    def says(self, *names: str) -> bool:
        return any(self.scan.is_in(at, *names) for at in range(len(self.scan.words)) if at not in self._covered)

    def lead(self, mention: Mention) -> int:
        """Where its article stands, or else its first word."""
        at = mention.start
        while self.scan.is_in(at - 1, "pick_determiners") or at - 1 in self._covered or self.scan.word(at - 1) == "#":
            at -= 1
        return at

    def phrases(self, mentions: Sequence[Mention]) -> list[Phrase]:
        everything, parts = self.scan.catalogue.everything, list[list[Mention]]()
        for previous, mention in zip([None, *mentions], mentions, strict=False):
            is_broken = previous is None or self.between(previous, mention, "pick_breaks", "pick_stops")
            if is_broken or (mention.is_head and not fitting([*Phrase(parts[-1]).heads, mention], everything)):
                parts.append([])
            parts[-1].append(mention)
        phrases: list[Phrase] = []
        for part in map(Phrase, parts):
            last, first = phrases[-1] if phrases else None, part.mentions[0]
            is_new = self.scan.is_in(self.lead(first), "pick_determiners") or (last and last.heads and part.heads)
            goes_on = last and not is_new and not self.between(last.mentions[-1], first, "pick_stops")
            if last and goes_on and fitting([*last.mentions, *part.mentions], everything):
                last.mentions += part.mentions  # "large, in blue"
            else:
                phrases.append(part)
        for phrase in phrases:
            phrase.means_all = self._means_all(phrase)
        return phrases

    @property
    def means_everything(self) -> bool:
        """Whether it says "all of them" or the like, which "that's all" and "first of all" don't."""
        scan = self.scan
        for at in (at for at in range(len(scan.words)) if at not in self._covered):
            if scan.is_in(at - 1, "pick_negations") or (self._is_opening and scan.word(at + 1) == "else"):
                continue
            if scan.is_in(at, "pick_everything"):
                return True
            if scan.is_in(at, "pick_all"):
                noun = next((each for each in scan.words[at + 1 :] if each not in ("of", "my", "the", "our")), "")
                is_bare = scan.word(at - 1) not in ("of", "at", "is", "thats", "be") and not self._is_opening
                ends = scan.is_edge(at + 1) or scan.is_in(at + 1, "pick_exceptions", "courtesies")
                if noun in scan.nouns or scan.word(at - 1) == "them" or (is_bare and (ends or noun.isdecimal())):
                    return True
        return False

    def _means_all(self, phrase: Phrase) -> bool:
        scan, first, last = self.scan, phrase.mentions[0], phrase.mentions[-1]
        if any(mention.rank or mention.place is not None for mention in phrase.mentions):
            return False
        lead = range(first.start - 1, max(first.start - 1 - _LEAD_IN, -1), -1)
        nearest = next((at for at in lead if scan.is_edge(at) or scan.is_in(at, "pick_all", "pick_everything")), -1)
        is_plural_noun = scan.word(last.end) in scan.nouns and scan.tokens[last.end].is_plural
        is_counted = scan.word(first.start - 1) == str(len(fitting(phrase.mentions, scan.catalogue.everything)))
        is_all = nearest >= 0 and not scan.is_edge(nearest)
        return is_all or is_counted or is_plural_noun or any(mention.is_plural for mention in phrase.mentions)

    def _is_ruled_out(self, mention: Mention) -> bool:
        scan, book, at = self.scan, self.scan.book, self.lead(mention)
        if book.closing(scan.words, at, "pick_negations") and (at > 1 or scan.word(0) != "no" or at == mention.start):
            return scan.word(at - 1) != "no" or not mention.is_head
        lists = ("pick_exceptions", "pick_removals") if self._is_owned else ("pick_exceptions",)
        if any(book.closing(scan.words, at, name) for name in lists):
            return not book.among(scan.words[max(at - _LEAD_IN, 0) : at], "pick_negations")  # "I don't want to keep"
        if scan.word(at - 1) == "but" and book.among(scan.words[:at][-2 - _LEAD_IN :], "pick_all", "pick_everything"):
            return True
        previous = self.unwanted[-1] if self.unwanted else None
        if previous and all(self._is_idle(each) for each in range(previous.end, at)):  # "except the tent and the lamp"
            return "," not in scan.words[previous.end : at] or self._is_excepted(previous)
        return self._is_refused(at)

    def _is_excepted(self, mention: Mention) -> bool:
        return self.scan.book.among(self.scan.words[: mention.start], "pick_exceptions")

    def _is_idle(self, at: int) -> bool:
        return self.scan.word(at) in (",", "and", "or", "nor", *self.scan.nouns)

    def _is_refused(self, at: int) -> bool:
        """As in "don't return the tent". "I don't want the tent" opens a return, but later on it takes one back."""
        scan = self.scan
        for start in range(at - 2, max(at - 2 - _LEAD_IN, -1), -1):
            if scan.is_edge(start + 1):
                break
            if scan.word(start) in ("dont", "not"):
                only_wants = scan.is_in(start + 1, "pick_wants") and start + 2 == at
                is_a_verb = scan.word(at - 1) not in scan.book.grammar
                return is_a_verb and not (only_wants and self._is_opening and self._is_owned)
        return False

    def _without_asides(self, mentions: Sequence[Mention]) -> list[Mention]:
        """Leaves out what an item is to be exchanged for, and the item in "the order with the tent"."""
        scan, kept, is_replacement = self.scan, list[Mention](), False
        for previous, mention in zip([None, *mentions], mentions, strict=False):
            at, is_nested = self.lead(mention), bool(mention.facet and mention.facet.is_nested)
            is_an_id = bool(mention.facet and mention.facet.kind == "id")
            if previous and self.between(previous, mention, "pick_breaks", "pick_stops"):
                is_definite = scan.word(at) in ("the", "my") or not self.between(previous, mention, "pick_breaks")
                is_replacement &= not (mention.is_head or (is_definite and scan.is_edge(at - 1)))
            elif previous and Phrase(kept).heads and not is_replacement:
                is_replacement = any(self._is_a_pivot(each) for each in range(previous.end, mention.start))
            if not is_replacement and Phrase(kept).heads and previous and not mention.is_head:
                is_replacement = any(self._is_a_pivot(each) for each in range(previous.end, mention.start))
            length = scan.book.closing(scan.words, at, "pick_beside")
            is_beside = length > 1 or (length and (at - 2 in self._covered or scan.word(at - 2) in ("one", "order")))
            if is_an_id or not (
                is_replacement or (is_beside and mention.is_head and not is_nested and self._is_opening)
            ):
                kept.append(mention)
        return kept

    def _is_a_pivot(self, at: int) -> bool:
        scan = self.scan
        if scan.word(at) == "with":
            return scan.word(at + 1) in ("a", "an", "another", "one")
        return scan.is_in(at, "pick_pivots") and (scan.is_in(at + 1, "pick_indefinite") or at + 1 in self._covered)
