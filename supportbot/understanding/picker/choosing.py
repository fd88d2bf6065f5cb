"""What a message picks from a list. It never guesses: where several items fit, it says which."""

from dataclasses import replace
from functools import cached_property

from supportbot.conversation.questions import Listing, Selection
from supportbot.understanding.picker.mentions import ItemMention, MentionFinder
from supportbot.understanding.picker.owned_items import OwnedItemPicker
from supportbot.understanding.picker.phrasing import Moment, Phrasing, PickResult
from supportbot.understanding.picker.record_index import RecordIndex
from supportbot.understanding.picker.replacements import ReplacementPicker
from supportbot.understanding.picker.unlisted import RequestWords, UnlistedName, UnlistedNameFinder
from supportbot.understanding.picker.words import Wordbook

_NOTHING_YET = Selection()


class Picker:
    """Reads messages against one list. The choosing is left to `OwnedItemPicker` or `ReplacementPicker`."""

    def __init__(self, listing: Listing, book: Wordbook, *, is_many: bool, label: str = "") -> None:
        self.listing, self.book, self.is_many, self._nouns = listing, book, is_many, book.words(label)

    @cached_property
    def catalogue(self) -> RecordIndex:
        return RecordIndex(self.listing.entries, self.book, self._nouns if self.listing.like is None else ())

    def mention_finder(self, text: str) -> MentionFinder:
        return MentionFinder(text, self.catalogue, self._nouns, self.catalogue.facets_of(self.listing.like))

    def pick(
        self, text: str, moment: Moment, so_far: Selection = _NOTHING_YET, request: RequestWords | None = None
    ) -> PickResult | None:
        """None if the message says nothing about the list, or nothing new. `request` finds unlisted names too."""
        listing, finder = self.listing, self.mention_finder(text)
        numbered = {"before": (), "asked": self.catalogue.offered(listing.on_offer), "after": listing.shown}[moment]
        found = finder.mentions(numbered)
        unlisted = self._unlisted(finder, found, request)
        mentions = [
            each
            for each in found
            if (moment == "asked" or self._is_plain(each, finder))
            and all(each.start not in it.tokens for it in unlisted)
        ]
        is_a_replacement = listing.like is not None and not self.is_many
        said = Phrasing(finder, mentions, moment, is_of_belongings=not is_a_replacement, is_many=self.is_many)
        choice = (
            ReplacementPicker(said, listing, so_far)
            if is_a_replacement
            else OwnedItemPicker(said, listing, so_far, self.is_many)
        ).choice()
        names = tuple(dict.fromkeys(each.text for each in unlisted if each.is_sure))
        if unlisted and not (choice and any(each.is_head for each in mentions)):
            return PickResult(so_far, is_missed=bool(names), unlisted=names)
        if choice is None or (moment != "asked" and choice.selection == so_far):
            return None
        if moment == "asked" and self._alters_the_value(finder, mentions):
            return PickResult(so_far, is_missed=True)
        return replace(choice, spans=tuple(map(finder.span_of, mentions)), unlisted=names)

    def is_an_unlisted_name(self, text: str) -> bool:
        """Whether the text is one word, which may be the name of something that the list lacks."""
        finder = self.mention_finder(text)
        words = [at for at in range(len(finder.words)) if not finder.is_edge(at)]
        return len(words) == 1 and UnlistedNameFinder(finder, (), RequestWords()).is_unknown(words[0])

    def _unlisted(
        self, finder: MentionFinder, mentions: list[ItemMention], request: RequestWords | None
    ) -> list[UnlistedName]:
        if request is None or self.listing.like is not None:
            return []
        return UnlistedNameFinder(finder, mentions, request).names()

    def _alters_the_value(self, finder: MentionFinder, mentions: list[ItemMention]) -> bool:
        """An address is taken as it is on file, so "home, but it's 14 now" is not the one in the list."""
        is_of_records = any(isinstance(entry.value, dict) for entry in self.listing.entries)
        figures = (
            at
            for at, token in enumerate(finder.tokens)
            if token.typed.isdecimal() and not finder.is_in(at - 1, "pick_before_an_hour")
        )
        return is_of_records and any(all(not it.start <= at < it.end for it in mentions) for at in figures)

    def _is_plain(self, mention: ItemMention, finder: MentionFinder) -> bool:
        """Words that were no answer to this question have to be plainly about the list."""
        if mention.facet is None:
            return not mention.is_weak and finder.is_in(mention.start - 1, "pick_announcing", "pick_definite")
        if self.listing.like is not None:
            is_a_size = finder.is_in(mention.start - 1, "pick_before_a_size") and finder.is_edge(mention.end)
            return not mention.is_weak or is_a_size or finder.words[mention.start].isalpha()
        if (
            mention.end == mention.start + 1
            and not mention.is_whole
            and finder.is_in(mention.start, "pick_not_the_item")
        ):
            return False  # "The wrong card" is not the gift card, even if that is the only card to choose from.
        following = finder.word(mention.end)
        return following in finder.nouns or following in self.catalogue.by_word if mention.rank else not mention.is_weak
