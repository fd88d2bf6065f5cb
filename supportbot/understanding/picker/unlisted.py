"""Finds the names of things that a list lacks, so that no other item is taken in their place."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from supportbot.language import ENGLISH
from supportbot.understanding.picker.mentions import ItemMention, MentionFinder

_SHORTEST_NAME = 3


class RequestWords(NamedTuple):
    """How the flow speaks of the request that a list is for."""

    verbs: Set[str] = frozenset()
    nouns: Set[str] = frozenset()
    general: Set[str] = frozenset()
    """The words of its examples that name no one item, such as "pills"."""

    def may_lead(self, word: str) -> bool:
        """Whether an item's name may follow the word, as it may "renew" or "prescription"."""
        return word in self.verbs or word in self.nouns


class UnlistedName(NamedTuple):
    text: str
    tokens: range
    """The name, together with what is said of it: "Aspirin for Rex"."""
    is_sure: bool
    """If not, it is only a reason to ask: "a visit for neutering" is worded as "a visit for rex" is."""


class UnlistedNameFinder:
    """Most words that the records lack name nothing, so one counts only where an item's name would stand."""

    def __init__(self, finder: MentionFinder, mentions: Sequence[ItemMention], request: RequestWords) -> None:
        self.finder, self.mentions, self.request = finder, mentions, request
        self._covered = {at for mention in mentions for at in range(mention.start, mention.end)}
        self._names_an_item = any(mention.is_head for mention in mentions)

    def names(self) -> list[UnlistedName]:
        finder, found = self.finder, []
        for at in (at for at in range(len(finder.words)) if self.is_unknown(at) and self._ends_a_name(at + 1)):
            has_two_words = self._is_free(at - 1) and finder.is_in(at - 2, "pick_determiners")
            start = lead = at - has_two_words
            while finder.is_in(lead - 1, "pick_determiners", "pick_portions"):
                lead -= 1
            owner = next((it for it in self.mentions if it.end == start and self._is_possessive(it)), None)
            purpose = next((it for it in self.mentions if self._is_what_it_is_for(it, at)), None)
            tokens = range(owner.start if owner else lead, purpose.end if purpose else at + 1)
            stands_for_the_item = owner or self._is_asked_for(lead, start) or (purpose and finder.is_edge(lead - 1))
            if self._is_listed_with_an_item(tokens) if self._names_an_item else stands_for_the_item:
                text = " ".join(it.typed for it in finder.tokens[start : at + 1])
                found.append(UnlistedName(text, tokens, text.istitle() or not finder.is_in(start - 1, "pick_purposes")))
        return found

    def is_unknown(self, at: int) -> bool:
        finder, word, book = self.finder, self.finder.word(at), self.finder.book
        # Only English has enough common words listed for the rest to be taken for names.
        if book.conventions.language != ENGLISH or len(word) < _SHORTEST_NAME or not self._is_free(at):
            return False
        is_common = any(map(book.vocabulary.is_common, (word, finder.tokens[at].typed.lower())))
        is_known = word in finder.catalogue.by_word or finder.keyed_at(at) or finder.catalogue.rows_labelled(word)
        is_talk = finder.is_in(at, "courtesies", "fillers", "value_fillers", "answer_words", "relatives")
        is_talk |= finder.is_in(at, "pick_after_a_name")
        return not (is_common or is_known or is_talk or word in self.request.general or word in finder.nouns)

    def _is_free(self, at: int) -> bool:
        word = self.finder.word(at)
        is_taken = at in self._covered or word in self.finder.book.grammar or self.request.may_lead(word)
        return word.isalpha() and not is_taken

    def _ends_a_name(self, at: int) -> bool:
        finder = self.finder
        return finder.is_edge(at) or finder.is_in(at, "courtesies", "pick_after_a_name")

    def _is_possessive(self, mention: ItemMention) -> bool:
        return not mention.is_head and self.finder.tokens[mention.end - 1].typed.endswith(("'s", "’s"))

    def _is_what_it_is_for(self, mention: ItemMention, name: int) -> bool:
        finder = self.finder
        is_next = mention.start == name + 2 + finder.is_in(name + 2, "pick_determiners")
        return is_next and not mention.is_head and finder.is_in(name + 1, "pick_purposes")

    def _is_asked_for(self, lead: int, start: int) -> bool:
        """Whether the words from `lead` on are what the request is about: "renew the ...", "a visit for ..."."""
        finder, is_capitalised = self.finder, self.finder.tokens[start].typed.istitle()
        if lead == start and finder.is_in(lead - 1, "pick_purposes"):  # "Exchange for canvas" names no item.
            before = finder.word(lead - 2)
            return before in self.request.nouns or (is_capitalised and before in self.request.verbs)
        return self.request.may_lead(finder.word(lead - 1)) or (is_capitalised and finder.is_in(lead - 1, "pick_wants"))

    def _is_listed_with_an_item(self, tokens: range) -> bool:
        finder = self.finder
        follows = finder.is_in(tokens.start - 1, "pick_listing") and any(
            it.end + (finder.word(it.end) in finder.nouns) == tokens.start - 1 for it in self.mentions
        )
        goes_on = finder.is_in(tokens.stop, "pick_listing")
        following = tokens.stop + 1 + finder.is_in(tokens.stop + 1, "pick_determiners")
        precedes = goes_on and any(it.start == following for it in self.mentions)
        if follows:  # A comma alone may as well lead to a remark: "the tent, obvs".
            return precedes or finder.word(tokens.start - 1) != ","
        opens_the_list = not tokens.start or self.request.may_lead(finder.word(tokens.start - 1))
        return precedes and finder.word(tokens.stop) != "," and opens_the_list
