"""What a message picks from a list. It never guesses: where several items fit, it says which."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from supportbot.config.templates import shown
from supportbot.conversation.questions import MOST_SHOWN, Listing, Selection
from supportbot.understanding.picker.catalogue import Catalogue, Facet, Rows, leaves
from supportbot.understanding.picker.mentions import Mention, Scan
from supportbot.understanding.picker.phrasing import Phrase, Phrasing, fitting, ranked
from supportbot.understanding.picker.words import Wordbook

Moment = Literal["before", "asked", "after"]
"""When a message came: before the list was shown, in answer to it, or after a pick had been made."""
_KEYS_AFTER_SAME = 5


@dataclass(frozen=True)
class Choice:
    selection: Selection
    is_missed: bool = False
    """Something was described that the list doesn't have."""
    spans: tuple[tuple[int, int], ...] = ()
    """The characters that it rests on."""


class Picker:
    def __init__(self, listing: Listing, book: Wordbook, *, is_many: bool, label: str = "") -> None:
        self.listing, self.book, self.is_many, self._nouns = listing, book, is_many, book.words(label)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.listing.entries, self.book)

    def scan(self, text: str) -> Scan:
        return Scan(text, self.catalogue, self._nouns, self._facets_of(self.listing.like))

    def pick(self, text: str, moment: Moment, so_far: Selection = Selection()) -> Choice | None:  # noqa: B008
        """None if the message says nothing about the list, or nothing new."""
        scan, is_a_replacement = self.scan(text), self.listing.like is not None
        mentions = [each for each in scan.mentions(self._numbered(moment, so_far)) if self._counts(each, scan, moment)]
        said = Phrasing(scan, mentions, is_of_things_owned=not is_a_replacement, is_opening=moment == "before")
        if is_a_replacement and not self.is_many:
            choice = self._replacement(said, moment, so_far)
        else:
            choice = self._own_things(said, moment, so_far)
        if choice is None or (moment != "asked" and choice.selection == so_far):
            return None
        spans = tuple((scan.tokens[each.start].start, scan.tokens[each.end - 1].end) for each in mentions)
        return replace(choice, spans=spans)

    def _numbered(self, moment: Moment, so_far: Selection) -> Sequence[int]:
        if moment == "asked":
            return self.listing.on_offer
        return self.listing.shown if moment == "after" else ()

    def _counts(self, mention: Mention, scan: Scan, moment: Moment) -> bool:
        """Words that were not meant for this question must be plainly about the list."""
        if moment == "asked":
            return True
        if mention.rank and self.listing.like is None:
            following = scan.word(mention.end)
            return following in self._nouns or following in self.catalogue.by_word or following in scan.nouns
        is_a_bare_number = mention.facet is None and scan.word(mention.start - 1) not in ("number", "option", "the")
        return not (mention.is_weak or is_a_bare_number)

    # Things that the customer has: orders, items, cards, addresses

    def _own_things(self, said: Phrasing, moment: Moment, so_far: Selection) -> Choice | None:
        catalogue, everything = self.catalogue, self.catalogue.everything
        focus = frozenset(so_far.open[0]) if so_far.open else everything
        ruled_out = frozenset().union(*(each.rows(catalogue, everything) for each in said.phrases(said.unwanted)))
        phrases = self._telling(said, moment)
        held = frozenset(so_far.rows)
        if not phrases and said.means_everything and (self.is_many or moment == "asked" or said.says("pick_all")):
            phrases = [Phrase(means_all=True)]
        elif not phrases and said.says("pick_other") and moment == "after" and self._is_about_another(said):
            phrases, ruled_out = [Phrase()], ruled_out or held
            focus = self._alike(held) - held or everything - held
        elif not phrases:
            return self._without(ruled_out, said, moment, so_far)

        rows, groups, is_missed = list[int](), list[Rows](), False
        for phrase in phrases:
            fits = phrase.rows(catalogue, focus - ruled_out) or phrase.rows(catalogue, everything - ruled_out)
            if moment == "after" and not phrase.means_all and not self._adds(said) and fits & held:
                fits &= held  # "Only the lamp" means the lamp that was picked.
            if not fits:
                is_missed = True
                groups.append(fitting(phrase.heads, everything) or focus)
            elif phrase.means_all or len(self._distinct(fits)) == 1:
                fresh = sorted(fits - held) if self._adds(said) else []
                rows += sorted(fits) if phrase.means_all else (fresh or sorted(fits))[:1]
            else:
                groups.append(fits)
        if is_missed and moment == "after" and all(group & held for group in groups):
            return None  # "Make the lamp black" is about another list.
        groups = [group for group in groups if is_missed or not (group & {*rows} or any(it < group for it in groups))]
        if not self.is_many and len(phrases) > 1 and not self._are_a_list(phrases, said):
            rows, groups = self._one_of(phrases, said, rows, groups)
        return Choice(self._combined(rows, groups, ruled_out, said, moment, so_far), is_missed)

    def _telling(self, said: Phrasing, moment: Moment) -> list[Phrase]:
        """Beside the names of items, what names none only narrows them down, as "from my March order" does."""
        everything, phrases = self.catalogue.everything, said.phrases(said.wanted)
        for phrase in phrases if moment == "before" else ():
            if phrase.heads and not fitting(phrase.mentions, everything):
                phrase.mentions = [
                    each for each in phrase.mentions if each.is_head or each.end <= phrase.heads[0].start
                ]
        named = [phrase for phrase in phrases if phrase.heads]
        for phrase in (phrase for phrase in phrases if named and not phrase.heads):
            first, after = phrase.mentions[0], said.scan.word(phrase.mentions[-1].end)
            narrowed = [each for each in named if fitting([*each.mentions, *phrase.mentions], everything)]
            is_an_item = after == "one" and said.scan.word(said.lead(first)) == "the"
            if is_an_item and not any(each.rows(self.catalogue, everything) > first.rows for each in narrowed):
                named += [phrase] if not narrowed and first.rows else []
            is_id = bool(first.facet and first.facet.kind == "id")
            if is_an_item or is_id or moment == "asked" or first.start < named[0].mentions[0].start:
                for each in narrowed:
                    each.mentions += [mention for mention in phrase.mentions if not (mention.rank and each.means_all)]
        phrases = named or phrases
        if moment != "asked":
            phrases = [each for each in phrases if each.heads or each.means_all or self._narrows(each)]
        for phrase in phrases if not named and said.means_everything and self.is_many else ():
            phrase.means_all = True
        return phrases

    def _narrows(self, phrase: Phrase) -> bool:
        rows = phrase.rows(self.catalogue, self.catalogue.everything)
        return bool(rows) and rows != self.catalogue.everything

    def _without(self, ruled_out: Rows, said: Phrasing, moment: Moment, so_far: Selection) -> Choice | None:
        """For a message that only says what is not meant."""
        if moment == "asked" and so_far.open and said.says("pick_none"):
            return Choice(Selection(rows=so_far.rows, open=so_far.open[1:]))
        if not ruled_out or (moment != "asked" and ruled_out.isdisjoint(so_far.rows)):
            return None
        kept = tuple(row for row in so_far.rows if row not in ruled_out)
        rest = [row for row in (self.listing.on_offer if moment == "asked" else ()) if row not in ruled_out]
        if len(rest) == 1:
            return Choice(Selection(rows=(*kept, *rest), open=so_far.open[1:]))
        return Choice(Selection(rows=kept, open=(tuple(rest), *so_far.open[1:]) if rest else ()))

    def _combined(
        self, rows: list[int], groups: list[Rows], ruled_out: Rows, said: Phrasing, moment: Moment, so_far: Selection
    ) -> Selection:
        """With what had been picked before."""
        held = [row for row in so_far.rows if row not in ruled_out]
        waiting = so_far.open[1:] if moment == "asked" else so_far.open
        waiting = tuple(group for group in waiting if not any(set(group) & each for each in [{*rows}, *groups]))
        is_only = any(
            said.scan.is_in(at, "pick_only") for each in said.wanted for at in (said.lead(each) - 1, each.end)
        )
        is_only |= moment == "after" and said.says("pick_only") and not self._adds(said) and set(rows) <= set(held)
        is_swapped = said.says("pick_instead") or said.scan.word(0) == "no"
        if moment == "asked" and not (is_only and not set(rows) & set(self.listing.on_offer)):
            pass
        elif is_only or (not self.is_many and not (moment == "after" and self._adds(said))):
            held, waiting = [], ()
        elif moment == "after" and is_swapped and not (ruled_out or self._adds(said)):
            alike = self._alike(frozenset(rows).union(*groups))
            held = [row for row in held if row not in alike] if alike & set(held) and set(rows) - set(held) else []
        open_groups = tuple(self._in_order(group) for group in dict.fromkeys(groups))
        return Selection(rows=tuple(dict.fromkeys([*held, *rows])), open=(*open_groups, *waiting))

    def _are_a_list(self, phrases: Sequence[Phrase], said: Phrasing) -> bool:
        """Whether they stand side by side, as in "the tent and the helmet"."""
        for one, other in pairwise(phrases):
            gap = range(max(each.end for each in one.mentions), said.lead(other.mentions[0]))
            if not all(said.scan.word(at) in (",", "and", "plus", "also", *said.scan.nouns) for at in gap):
                return False
        return True

    def _one_of(
        self, phrases: Sequence[Phrase], said: Phrasing, rows: list[int], groups: list[Rows]
    ) -> tuple[list[int], list[Rows]]:
        """For a field that takes one value, where several items came up."""
        everything = self.catalogue.everything
        meant = [each for each in phrases if not said.scan.is_in(said.lead(each.mentions[0]) - 1, "pick_origins")]
        each_fits = [phrase.rows(self.catalogue, frozenset(rows).union(*groups)) for phrase in meant or phrases]
        fits = everything.intersection(*each_fits) or frozenset().union(*each_fits) or everything
        return (sorted(fits)[:1], []) if len(self._distinct(fits)) == 1 else ([], [fits])

    def _adds(self, said: Phrasing) -> bool:
        scan = said.scan
        is_joined = any(scan.word(said.lead(each) - 1) in ("and", "add") for each in said.wanted[:1])
        return is_joined or said.says("additions", "closing_additions") or "add" in scan.words

    def _is_about_another(self, said: Phrasing) -> bool:
        scan = said.scan
        return any(
            scan.is_in(at, "pick_other") and scan.word(at + 1) in ("one", *self._nouns) for at in range(len(scan.words))
        )

    def _alike(self, rows: Rows) -> Rows:
        """Those that have the same name as one of these."""
        names = (facet for facet in self.catalogue.of_kind("name") if not facet.is_nested)
        return frozenset(row for facet in names for it in facet.terms.values() if it.rows & rows for row in it.rows)

    def _distinct(self, rows: Iterable[int]) -> set[str]:
        """Two lines that a customer could not tell apart are no choice."""
        entries = self.listing.entries
        return {
            entries[row].label or shown(entries[row].value) if self.is_many else repr(entries[row].value)
            for row in rows
        }

    # What a thing is to be exchanged for

    def _replacement(self, said: Phrasing, moment: Moment, so_far: Selection) -> Choice | None:
        catalogue, everything = self.catalogue, self.catalogue.everything
        like = self.listing.entries[so_far.rows[0]].record if so_far.rows and moment == "after" else self.listing.like
        same = {facet: frozenset(facet.terms[text].rows) if text in facet.terms else frozenset[int]()
                for facet, text in self._facets_of(like).items() if facet.kind == "attribute"}  # fmt: skip
        ruled_out = frozenset().union(*(each.rows for each in said.unwanted if each.rows != everything))
        wanted = self._of_the_new(said, moment)
        by_facet: dict[object, Rows] = {}
        for mention in (each for each in wanted if not each.rank and each.place is None):
            about = mention.facet or ("place" if mention.is_head else mention.start)
            by_facet[about] = by_facet.get(about, frozenset()) | mention.rows  # "silver or black"
        if not (wanted or ruled_out) or (moment == "after" and self._restates(wanted, ruled_out, so_far)):
            return None

        demands = [*by_facet.values(), everything - ruled_out]
        named, keeps_the_rest = self._kept(said)
        kept = [rows for facet, rows in same.items() if facet not in by_facet and (facet in named or keeps_the_rest)]
        kept = [rows for rows in kept if "place" not in by_facet and ruled_out.isdisjoint(rows)]
        fits = everything.intersection(*demands)
        if so_far.open and moment == "asked":
            fits = fits & frozenset(so_far.open[0]) or fits
        exact = fits.intersection(*kept)
        if moment == "after" and not any(each.rank for each in wanted):
            exact = exact.intersection(*(rows for facet, rows in same.items() if facet not in by_facet)) or exact
        if (exact := ranked(exact, wanted, catalogue)) and len(self._distinct(exact)) == 1:
            return Choice(Selection(rows=(min(exact),)))
        offered = exact or fits or everything
        scores = {row: (sum(row in it for it in demands), sum(row in it for it in same.values())) for row in offered}
        best = sorted(offered, key=lambda row: (-scores[row][0], -scores[row][1], row))
        return Choice(Selection(open=(tuple(best if exact else best[:MOST_SHOWN]),)), is_missed=not exact)

    def _of_the_new(self, said: Phrasing, moment: Moment) -> list[Mention]:
        """In "my blue helmet for a red one", blue only says which helmet it is."""
        scan, old = said.scan, self._facets_of(self.listing.like)
        telling = [each for each in said.wanted if each.rank or each.rows != self.catalogue.everything]

        def is_old(mention: Mention) -> bool:
            if mention.facet not in old or mention.facet is None or mention.rank:
                return False
            return set(scan.words[mention.start : mention.end]) <= {*self.book.words(old[mention.facet]), "$"}

        new = [each for each in telling if not is_old(each)]
        if not new:
            return telling if moment != "before" else []
        pivot = max((at for at in range(new[0].start) if scan.is_in(at, "pick_pivots")), default=0)
        changed = {each.facet for each in new if not said.says("pick_alternatives")}
        return [each for each in telling if each in new or not (each.start < pivot or each.facet in changed)]

    def _restates(self, wanted: Sequence[Mention], ruled_out: Rows, so_far: Selection) -> bool:
        held = frozenset(so_far.rows)
        return bool(held & Phrase(list(wanted)).rows(self.catalogue, self.catalogue.everything - ruled_out))

    def _kept(self, said: Phrasing) -> tuple[list[Facet], bool]:
        """The facets that are to stay, as in "the same size", and whether all the others are."""
        scan, named, keeps_the_rest = said.scan, list[Facet](), False
        for at in (at for at in range(len(scan.words)) if scan.is_in(at, "pick_same")):
            reach = range(at + 1, at + 1 + _KEYS_AFTER_SAME)
            stop = next(
                (it for it in reach if scan.word(it) in ("but", "in", "with") or scan.is_in(it, "pick_stops")),
                reach.stop,
            )
            keys = [facet for each in range(at + 1, stop) for facet in scan.keyed_at(each) if facet.kind == "attribute"]
            keys = keys or [facet for each in (at - 3, at - 2) for facet in scan.keyed_at(each) if scan.is_edge(at + 1)]
            is_of_a_value = any(at < each.start < min(stop, at + 3) and not each.is_head for each in said.wanted)
            named += keys
            keeps_the_rest |= not (keys or is_of_a_value) and scan.word(at + 1) not in ("order", "time", "card")
        return named, keeps_the_rest

    def _facets_of(self, record: object) -> dict[Facet, str]:
        found = ((self.catalogue.facets.get((key, nested)), value) for key, nested, value in leaves(record))  # type: ignore[arg-type]
        return {facet: shown(value) for facet, value in found if facet}

    def _in_order(self, rows: Rows) -> tuple[int, ...]:
        return tuple(sorted(rows))
