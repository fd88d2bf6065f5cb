"""Picking among the things that a customer has: orders, items, cards, addresses."""

from collections.abc import Sequence
from itertools import pairwise

from supportbot.conversation.questions import Listing, Selection
from supportbot.understanding.picker.mentions import ItemMention
from supportbot.understanding.picker.phrasing import ItemPhrase, Phrasing, PickResult, fitting
from supportbot.understanding.picker.record_index import Facet, Rows


class OwnedItemPicker:
    def __init__(self, said: Phrasing, listing: Listing, so_far: Selection, is_many: bool) -> None:
        self.said, self.listing, self.so_far, self.is_many = said, listing, so_far, is_many
        self.finder, self.catalogue, self.moment = said.finder, said.finder.catalogue, said.moment
        self.all_rows, self.held = self.catalogue.all_rows, frozenset(so_far.rows)
        self.focus = frozenset(so_far.open[0]) if so_far.open else self.all_rows
        self.ruled_out = frozenset[int]().union(
            *(self._fits(each, self.all_rows) for each in said.phrases(said.unwanted))
        )
        is_joined = any(self.finder.is_in(said.start_of(each) - 1, "pick_adding") for each in said.wanted[:1])
        self.adds = is_joined or said.says("additions", "closing_additions")

    def choice(self) -> PickResult | None:
        phrases = [it for it in self._describing_phrases() if not self._is_taken_back(it)] or self._pointing_phrases()
        if not phrases:
            return self._only_ruling_out()
        rows, groups, is_missed = list[int](), list[Rows](), False
        for phrase in phrases:
            fits = self._fits(phrase, self.focus - self.ruled_out) or self._fits(phrase, self._left)
            if self.moment == "after" and fits & self.held and not (self.adds or (phrase.means_all and phrase.heads)):
                rows += sorted(fits & self.held)  # "Only the lamp" means the lamp that was picked.
            elif not fits:
                groups, is_missed = [*groups, fitting(phrase.heads, self.all_rows) or self.focus], True
            elif phrase.means_all:
                rows += sorted(fits)
            else:
                fits = fits - self.held or fits if self.adds else fits
                rows, groups = ([*rows, min(fits)], groups) if self._is_one_value(fits) else (rows, [*groups, fits])
        if is_missed and self.moment == "after" and all(group & self.held for group in groups):
            return None  # "Make the lamp black" is about another list.
        narrowed = [self._narrowed_by_shared(group, {*rows, *self.held}) for group in groups]
        rows += [min(group) for group in narrowed if self._is_one_value(group) and not is_missed]
        groups = [group for group in narrowed if is_missed or not self._is_one_value(group)]
        # "The headlamp, the orange one" is one item.
        groups = [group for group in groups if is_missed or not (group & {*rows} or any(it < group for it in groups))]
        if phrases[1:] and not (self._stand_side_by_side(phrases) or (self.is_many and self._are_all_items(phrases))):
            among = frozenset(rows).union(*groups)
            fits = among if is_missed else self._narrowed_to_one(phrases, among)
            rows, groups = ([min(fits)], []) if self._is_one_value(fits) and not is_missed else ([], [fits])
        return PickResult(self._merged_with_earlier(rows, groups), is_missed)

    def _is_taken_back(self, phrase: ItemPhrase) -> bool:
        """In "the tent is nice, don't change the tent", naming it was no way of asking for it."""
        fits = self._fits(phrase, self.held if self.moment == "after" else self.all_rows)
        return bool(phrase.heads and fits) and fits <= self.ruled_out and not self._fits(phrase, self._left)

    @property
    def _left(self) -> Rows:
        return self.all_rows - self.ruled_out

    def _are_all_items(self, phrases: Sequence[ItemPhrase]) -> bool:
        """Whether each phrase is about an item of its own. "It is green, but I like blue" may well be about one."""
        return self.adds or all(phrase.heads or phrase.means_all or self._has_a_noun(phrase) for phrase in phrases)

    def _has_a_noun(self, phrase: ItemPhrase) -> bool:
        """As "the green one" and "the one by Reyes" have. An id needs none."""
        finder, first = self.finder, phrase.mentions[0]
        start = self.said.start_of(first)
        is_named = not finder.nouns.isdisjoint(map(finder.word, (start - 2, phrase.mentions[-1].end)))
        is_an_id = first.facet is not None and first.facet.kind == "id"
        return is_an_id or (is_named and not finder.is_in(start, "pick_indefinite"))

    def _narrowed_by_shared(self, group: Rows, picked: set[int]) -> Rows:
        """What "in the same order" leaves of a group: those that share that value with what is picked."""
        for facet in self._shared_facets:
            terms = (term.rows for term in facet.terms.values() if term.rows & picked)
            group = group & frozenset[int]().union(*terms) or group
        return group

    @property
    def _shared_facets(self) -> list[Facet]:
        finder = self.finder
        keys = (finder.keyed_at(at + 1) for at in range(len(finder.words)) if finder.is_in(at, "pick_shared"))
        return [facet for facets in keys for facet in facets if facet.kind == "id"]

    def _fits(self, phrase: ItemPhrase, among: Rows) -> Rows:
        is_named = any(it.is_head or (it.facet and it.facet.kind == "id") for it in phrase.mentions)
        offered = phrase.rows(self.catalogue, frozenset(self.catalogue.offered([*among])))
        return phrase.rows(self.catalogue, among) if is_named and not offered else offered

    def _describing_phrases(self) -> list[ItemPhrase]:
        """Beside the names of items, what names none only narrows them down, as "from my March order" does."""
        phrases = self.said.phrases(self.said.wanted)
        named = [phrase for phrase in phrases if phrase.heads]
        may_describe_more = self.moment == "before" or (self.moment == "after" and self.adds)
        for phrase in (each for each in named if may_describe_more and not self._fits(each, self.all_rows)):
            phrase.mentions = [it for it in phrase.mentions if it.is_head or it.end <= phrase.heads[0].start]
        for phrase in [each for each in phrases if named and not each.heads]:
            self._attach(phrase, named)
        if named:
            return named
        if self.moment == "asked" and phrases and self._is_one_value(self._fits(phrases[0], self.focus)):
            end = phrases[0].mentions[-1].end  # What later sentences add may be about what it is to become.
            stop = next((at for at in range(end, len(self.finder.words)) if self.finder.is_in(at, "pick_stops")), None)
            phrases = [it for it in phrases if stop is None or it.mentions[0].start < stop or self.adds]
        if self.moment != "asked":
            phrases = [
                it for it in phrases if it.means_all or frozenset() < self._fits(it, self.all_rows) < self.all_rows
            ]
        for phrase in phrases:
            phrase.means_all |= self.is_many and self.said.means_everything
        return phrases

    def _attach(self, phrase: ItemPhrase, named: list[ItemPhrase]) -> None:
        first, finder = phrase.mentions[0], self.finder
        is_an_item = (
            finder.is_in(self.said.start_of(first), "pick_definite")
            and finder.word(phrase.mentions[-1].end) in finder.nouns
        )
        fitted = [each for each in named if fitting([*each.mentions, *phrase.mentions], self.all_rows)]
        is_about_them = is_an_item or self.moment == "asked" or first.start < named[0].mentions[0].start
        is_about_them |= finder.is_in(phrase.mentions[-1].end, "pick_pivots") and finder.is_edge(first.start - 1)
        is_a_passing_day = first.is_weak and first.facet is not None and first.facet.kind == "date"
        # Where one item is wanted, "my PayPal" is a rival to any other that is named, and is not to be passed over.
        is_pointed_at = finder.is_in(first.start - 1, "pick_definite", "pick_pivots")
        is_a_rival = not self.is_many and is_pointed_at and self._is_in_a_name(first)
        if (
            not fitted
            and first.rows
            and (is_an_item or is_a_rival or (self.moment == "asked" and not is_a_passing_day))
        ):
            named.append(phrase)  # "the black headlamp and the orange one"
        elif not fitted:
            for each in (it for it in named if fitting([*it.heads, *phrase.mentions], self.all_rows) and it.heads):
                # "The blanket came in grey, and mine is red" leaves open which of the two the customer has.
                name = each.heads[0]
                each.mentions = [it for it in each.mentions if it.start <= name.start or it.facet is not first.facet]
        for each in fitted if is_about_them or (first.facet and first.facet.kind == "id") else ():
            each.mentions += phrase.mentions
            each.means_all &= not is_an_item or phrase.means_all  # "I got two lamps, and the dearer one can go"

    def _is_in_a_name(self, mention: ItemMention) -> bool:
        terms = self.catalogue.by_word.get(self.finder.words[mention.start], ())
        return any(term.facet.kind == "name" for term in terms)

    def _pointing_phrases(self) -> list[ItemPhrase]:
        """The phrases for "all of them" and "the other one", which point at items without describing them."""
        said, finder = self.said, self.finder
        agrees = self.moment == "after" and said.says("answer_words") and not self.ruled_out
        if said.means_everything and not agrees and (self.is_many or self.moment == "asked"):
            self.adds |= self.moment == "after"
            return [ItemPhrase(means_all=True)]
        is_the_only_one = len(self.focus) == 1 and said.says("pick_that_one") and not said.says("pick_negations")
        if self.moment == "asked" and (is_the_only_one or (self.so_far.open and self.held and self._shared_facets)):
            return [ItemPhrase()]
        ends = (
            at + length
            for at in range(len(finder.words))
            if (length := finder.book.phrase_at(finder.words, at, "pick_other"))
        )
        if self.moment == "after" and self.held and any(finder.word(end) in finder.nouns for end in ends):
            self.focus = self._with_the_same_name(self.held) - self.held or self.all_rows - self.held
            self.held, self.ruled_out = frozenset(), frozenset() if self.adds else self.held
            return [ItemPhrase()] if self.focus else []
        return []

    def _only_ruling_out(self) -> PickResult | None:
        so_far, is_asked = self.so_far, self.moment == "asked"
        if is_asked and so_far.open and self.said.says("pick_none"):
            return PickResult(Selection(rows=so_far.rows, open=so_far.open[1:]))
        if self.ruled_out.isdisjoint(self.all_rows if is_asked else self.held):
            return None
        kept = tuple(row for row in so_far.rows if row not in self.ruled_out)
        rest = tuple(
            row for row in self.catalogue.offered(self.listing.on_offer) if is_asked and row not in self.ruled_out
        )
        if len(rest) == 1:
            return PickResult(Selection(rows=(*kept, *rest), open=so_far.open[1:]))
        return PickResult(Selection(rows=kept, open=(rest, *so_far.open[1:]) if rest else ()))

    def _merged_with_earlier(self, rows: Sequence[int], groups: Sequence[Rows]) -> Selection:
        said, moment = self.said, self.moment
        held, meant = [row for row in self.so_far.rows if row not in self.ruled_out], frozenset(rows).union(*groups)
        waiting = [group for group in self.so_far.open[moment == "asked" :] if meant.isdisjoint(group)]
        is_only = any(
            self.finder.is_in(at, "pick_only") for it in said.wanted for at in (said.start_of(it) - 1, it.end)
        )
        if moment == "asked":  # "Only the orange one" answers which headlamp, and drops nothing else.
            starts_afresh = is_only and meant.isdisjoint(self.listing.on_offer)
        else:
            is_only |= moment == "after" and said.says("pick_only") and not self.adds and meant <= self.held
            starts_afresh = is_only or not (self.is_many or (moment == "after" and self.adds))
        # "No, the tent" names what is meant. "No, the tent should be green" says something about it.
        only_names = bool(meant - self.held) or all(self.finder.is_edge(it.end) for it in said.wanted if it.is_head)
        is_swapped = said.says("pick_instead") or (self.finder.is_in(0, "pick_false") and only_names)
        if starts_afresh:
            held, waiting = [], []
        elif moment == "after" and is_swapped and not (self.ruled_out or self.adds):
            # "The orange one instead" takes the black one's place, and not the tent's.
            alike = self._with_the_same_name(meant)
            held = [row for row in held if row not in alike] if alike & self.held and meant - self.held else []
        asked = [tuple(sorted(group)) for group in dict.fromkeys(groups)]
        return Selection(rows=tuple(dict.fromkeys([*held, *rows])), open=(*asked, *waiting))

    def _stand_side_by_side(self, phrases: Sequence[ItemPhrase]) -> bool:
        """Whether the phrases are simply listed, as in "the tent and the helmet", which asks for both."""
        gaps = (range(one.mentions[-1].end, self.said.start_of(other.mentions[0])) for one, other in pairwise(phrases))
        return all(
            self.finder.is_in(at, "pick_listing") or self.finder.word(at) in self.finder.nouns
            for gap in gaps
            for at in gap
        )

    def _narrowed_to_one(self, phrases: Sequence[ItemPhrase], among: Rows) -> Rows:
        """The rows meant when several items come up for a one-value field. An item to change "from" is not meant."""
        meant = [it for it in phrases if not self.finder.is_in(self.said.start_of(it.mentions[0]) - 1, "pick_origins")]
        each_fits = [self._fits(phrase, among) for phrase in meant or phrases]
        return among.intersection(*each_fits) or frozenset[int]().union(*each_fits) or among

    def _with_the_same_name(self, rows: Rows) -> Rows:
        """The rows that have the same name as any of `rows`."""
        names = (facet for facet in self.catalogue.of_kind("name") if not facet.is_nested)
        return frozenset(row for facet in names for it in facet.terms.values() if it.rows & rows for row in it.rows)

    def _is_one_value(self, rows: Rows) -> bool:
        """Whether the rows all hold the same value, which leaves nothing to choose between."""
        return len({repr(self.listing.entries[row].value) for row in rows}) == 1
