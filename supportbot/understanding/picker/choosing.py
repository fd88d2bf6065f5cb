"""What a message picks from a list. It never guesses: where several items fit, it says which."""

from dataclasses import replace
from functools import cached_property

from supportbot.conversation.questions import Listing, Selection
from supportbot.understanding.picker.mentions import ItemMention, MentionFinder
from supportbot.understanding.picker.owned_items import OwnedItemPicker
from supportbot.understanding.picker.phrasing import Moment, Phrasing, PickResult
from supportbot.understanding.picker.record_index import RecordIndex
from supportbot.understanding.picker.replacements import ReplacementPicker
from supportbot.understanding.picker.words import Wordbook

_NOTHING_YET = Selection()


class Picker:
    """Reads messages against one list. The choosing is left to `OwnedItemPicker` or `ReplacementPicker`."""

    def __init__(self, listing: Listing, book: Wordbook, *, is_many: bool, label: str = "") -> None:
        self.listing, self.book, self.is_many, self._nouns = listing, book, is_many, book.words(label)

    @cached_property
    def catalogue(self) -> RecordIndex:
        return RecordIndex(self.listing.entries, self.book)

    def mention_finder(self, text: str) -> MentionFinder:
        return MentionFinder(text, self.catalogue, self._nouns, self.catalogue.facets_of(self.listing.like))

    def pick(self, text: str, moment: Moment, so_far: Selection = _NOTHING_YET) -> PickResult | None:
        """None if the message says nothing about the list, or nothing new."""
        listing, finder = self.listing, self.mention_finder(text)
        numbered = {"before": (), "asked": listing.on_offer, "after": listing.shown}[moment]
        mentions = [each for each in finder.mentions(numbered) if moment == "asked" or self._is_plain(each, finder)]
        is_a_replacement = listing.like is not None and not self.is_many
        said = Phrasing(finder, mentions, moment, is_of_belongings=not is_a_replacement)
        choice = (
            ReplacementPicker(said, listing, so_far)
            if is_a_replacement
            else OwnedItemPicker(said, listing, so_far, self.is_many)
        ).choice()
        if choice is None or (moment != "asked" and choice.selection == so_far):
            return None
        return replace(choice, spans=tuple(map(finder.span_of, mentions)))

    def _is_plain(self, mention: ItemMention, finder: MentionFinder) -> bool:
        """Words that were no answer to this question have to be plainly about the list."""
        if mention.facet is None:
            return not mention.is_weak and finder.is_in(mention.start - 1, "pick_announcing", "pick_definite")
        if self.listing.like is not None:
            return not mention.is_weak or finder.words[mention.start].isalpha()
        following = finder.word(mention.end)
        return following in finder.nouns or following in self.catalogue.by_word if mention.rank else not mention.is_weak
