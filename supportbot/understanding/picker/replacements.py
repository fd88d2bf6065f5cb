"""Picking what an item is to be exchanged for, which customers describe by how it differs."""

from collections.abc import Sequence

from supportbot.conversation.questions import MOST_SHOWN, Listing, Selection
from supportbot.understanding.picker.mentions import ItemMention
from supportbot.understanding.picker.phrasing import ItemPhrase, Phrasing, PickResult, ranked
from supportbot.understanding.picker.record_index import Facet, Rows

_WORDS_READ_AFTER_SAME = 5


class ReplacementPicker:
    def __init__(self, said: Phrasing, listing: Listing, so_far: Selection) -> None:
        self.said, self.listing, self.so_far = said, listing, so_far
        self.finder, self.catalogue, self.all_rows = said.finder, said.finder.catalogue, said.finder.catalogue.all_rows
        self.is_an_edit = said.moment == "after" and bool(so_far.rows)

    def choice(self) -> PickResult | None:
        ruled_out = frozenset[int]().union(*(each.rows for each in self.said.unwanted if each.rows != self.all_rows))
        wanted, allowed = self._mentions_of_the_new_item(), self.all_rows - ruled_out
        is_as_picked = self.is_an_edit and ItemPhrase(wanted).rows(self.catalogue, allowed) & {*self.so_far.rows}
        if not (wanted or ruled_out) or is_as_picked:
            return None
        demands = self._by_facet(wanted)
        fits = allowed.intersection(*demands.values())
        if self.said.moment == "asked" and self.so_far.open:
            fits = fits & frozenset(self.so_far.open[0]) or fits

        same = {
            facet: rows
            for facet, rows in self._rows_sharing_attributes().items()
            if facet not in demands and rows.isdisjoint(ruled_out)
        }
        named, keeps_the_rest = self._facets_to_keep() if None not in demands else ([], False)
        kept = [*named, *(facet for facet in same if keeps_the_rest and not self._is_settled(facet))]
        exact = fits.intersection(*(rows for facet, rows in same.items() if facet in kept))
        if self.is_an_edit and not any(each.rank for each in wanted):  # "Make it blue" changes nothing else, if it can.
            exact = exact.intersection(*same.values()) or exact
        exact = ranked(exact, wanted, self.catalogue)
        if len(exact) == 1:
            return PickResult(Selection(rows=(*exact,)))

        def nearness(row: int) -> tuple[int, ...]:
            return *(-sum(row in rows for rows in each.values()) for each in (demands, same)), row

        best = sorted(exact or fits or self.all_rows, key=nearness)
        return PickResult(Selection(open=(tuple(best if exact else best[:MOST_SHOWN]),)), is_missed=not exact)

    def _is_settled(self, facet: Facet) -> bool:
        """Whether earlier words have left one value of the facet, which a later "the same" doesn't take back."""
        offered = self.so_far.open[0] if self.so_far.open else ()
        return len(offered) > 1 and any(term.rows.issuperset(offered) for term in facet.terms.values())

    def _by_facet(self, wanted: Sequence[ItemMention]) -> dict[Facet | None, Rows]:
        """Two values of one facet are alternatives, as in "silver or black"."""
        demands: dict[Facet | None, Rows] = {}
        for mention in (each for each in wanted if not each.rank and each.place is None):
            demands[mention.facet] = demands.get(mention.facet, frozenset()) | mention.rows
        return demands

    def _rows_sharing_attributes(self) -> dict[Facet, Rows]:
        """For each attribute of the item, the rows that share it."""
        like = self.listing.entries[self.so_far.rows[0]].record if self.is_an_edit else self.listing.like
        attributes = ((it, text) for it, text in self.catalogue.facets_of(like).items() if it.kind == "attribute")
        return {facet: frozenset(facet.terms[text].rows if text in facet.terms else ()) for facet, text in attributes}

    def _mentions_of_the_new_item(self) -> list[ItemMention]:
        """In "my blue helmet for a red one", blue only says which helmet it is."""
        said, finder, old = self.said, self.finder, self.catalogue.facets_of(self.listing.like)
        narrowing = [each for each in said.wanted if each.rank or each.rows != self.all_rows]

        def is_old(mention: ItemMention) -> bool:
            own_words = finder.book.words(old[mention.facet]) if mention.facet in old and mention.facet else ()
            typed = {*filter(str.isalnum, finder.words[mention.start : mention.end])}
            return mention.fits_the_old or (not mention.rank and typed <= {*own_words})

        new = [each for each in narrowing if not is_old(each)]
        if not new:
            return narrowing if said.moment != "before" else []
        pivot = max((at for at in range(new[0].start) if finder.is_in(at, "pick_pivots")), default=0)
        changed = set() if said.says("pick_alternatives") else {each.facet for each in new}
        return [each for each in narrowing if each in new or not (each.start < pivot or each.facet in changed)]

    def _facets_to_keep(self) -> tuple[list[Facet], bool]:
        """The facets that are to stay, as in "the same size", and whether all the others are."""
        finder, named, keeps_the_rest = self.finder, list[Facet](), False
        for at in (at for at in range(len(finder.words)) if finder.is_in(at, "pick_same")):
            reach = range(at + 1, at + 1 + _WORDS_READ_AFTER_SAME)
            stop = next((it for it in reach if finder.is_in(it, "pick_after_same", "pick_stops")), reach.stop)
            places = range(at - 3, at) if finder.is_edge(at + 1) and stop == at + 1 else range(at + 1, stop)
            keys = [facet for each in places for facet in finder.keyed_at(each) if facet.kind == "attribute"]
            is_of_a_value = any(at < each.start < min(stop, at + 3) and not each.is_head for each in self.said.wanted)
            named += keys
            keeps_the_rest |= not (keys or is_of_a_value or finder.is_in(at + 1, "pick_not_the_item"))
        return named, keeps_the_rest
