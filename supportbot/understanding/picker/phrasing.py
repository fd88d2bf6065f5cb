"""How the mentions in a message hang together: which describe one item, which are ruled out, and which are asides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from supportbot.conversation.questions import Selection
from supportbot.understanding.picker.mentions import ItemMention, MentionFinder
from supportbot.understanding.picker.record_index import Facet, RecordIndex, Rows, Term

Moment = Literal["before", "asked", "after"]
"""When a message came: before the list was shown, in answer to it, or after a pick had been made."""
_LEAD_IN_WORDS = 4  # How many words can stand between a negation or an "all" and what it is about.


@dataclass(frozen=True)
class PickResult:
    selection: Selection
    is_missed: bool = False
    """The customer described something that the list doesn't have."""
    spans: tuple[tuple[int, int], ...] = ()
    """The stretches of the message that the pick was read from."""
    unlisted: tuple[str, ...] = ()
    """The things that the customer named and the list lacks, as they were typed."""


@dataclass
class ItemPhrase:
    """The mentions that describe one item, or one kind of item."""

    mentions: list[ItemMention] = field(default_factory=list)
    means_all: bool = False

    @property
    def heads(self) -> list[ItemMention]:
        return [mention for mention in self.mentions if mention.is_head]

    def rows(self, catalogue: RecordIndex, among: Rows) -> Rows:
        return ranked(fitting(self.mentions, among), self.mentions, catalogue)


def fitting(mentions: Iterable[ItemMention], among: Rows) -> Rows:
    return among.intersection(*(mention.rows for mention in mentions))


def ranked(rows: Rows, mentions: Iterable[ItemMention], catalogue: RecordIndex) -> Rows:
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
    """Sorts a message's mentions into wanted and unwanted, and groups those that describe one item."""

    def __init__(
        self,
        finder: MentionFinder,
        mentions: Sequence[ItemMention],
        moment: Moment,
        *,
        is_of_belongings: bool,
        is_many: bool = False,
    ) -> None:
        """Among the customer's belongings, "keep the tent" rules it out. In any other list it asks for it."""
        self.finder, self.moment, self._is_of_belongings = finder, moment, is_of_belongings
        self._is_many = is_many
        self.wanted: list[ItemMention] = []
        self.unwanted: list[ItemMention] = []
        self._covered = {at for mention in mentions for at in range(mention.start, mention.end)}
        self._heads = [mention for mention in mentions if mention.is_head]
        self._is_scope_in_doubt = is_of_belongings and self._points_at_no_one_group(mentions)
        for mention in self._without_asides(mentions) if is_of_belongings else mentions:
            if finder.ends_with(self.start_of(mention), "pick_indifference"):
                continue
            if is_many or not self._refers_back(mention):
                is_unwanted = self._is_ruled_out(mention) or (is_many and self._is_left_alone(mention))
                (self.unwanted if is_unwanted else self.wanted).append(mention)

    def says(self, *names: str) -> bool:
        """Whether a phrase of these lists stands outside of what describes an item."""
        return any(self.finder.is_in(at, *names) for at in range(len(self.finder.words)) if at not in self._covered)

    def start_of(self, mention: ItemMention) -> int:
        """The token at which the description around a mention starts, including its article."""
        at, finder = mention.start, self.finder
        is_unknown = finder.word(at - 1).isalpha() and finder.word(at - 1) not in finder.book.grammar
        if mention.is_head and is_unknown and finder.is_in(at - 2, "pick_determiners"):
            at -= 1  # The "coffee" of "the coffee machine", where the records call it something else.
        while (
            self.finder.is_in(at - 1, "pick_determiners")
            or at - 1 in self._covered
            or self._is_its_key(at - 1, mention)
        ):
            at -= 1
        return at

    def _is_its_key(self, at: int, mention: ItemMention) -> bool:
        return mention.facet in self.finder.keyed_at(at) and mention.facet is not None and mention.facet.kind != "id"

    def phrases(self, mentions: Sequence[ItemMention]) -> list[ItemPhrase]:
        all_rows, parts = self.finder.catalogue.all_rows, list[ItemPhrase]()
        for previous, mention in zip([None, *mentions], mentions, strict=False):
            is_broken = previous is None or self._between(previous, mention, "pick_breaks", "pick_stops")
            is_a_name = mention.is_head or self._is_a_destination(mention, ())
            if is_broken or (is_a_name and not fitting([*parts[-1].heads, mention], all_rows)):
                parts.append(ItemPhrase())
            parts[-1].mentions.append(mention)
        phrases = parts[:1]
        for part in parts[1:]:
            last, first = phrases[-1], part.mentions[0]
            is_new = self.finder.is_in(self.start_of(first), "pick_determiners") or (last.heads and part.heads)
            continues = not (is_new or self._between(last.mentions[-1], first, "pick_stops"))
            if continues and fitting([*last.mentions, *part.mentions], all_rows):
                last.mentions += part.mentions  # "large, in blue"
            else:
                phrases.append(part)
        for phrase in phrases:
            phrase.means_all = self._means_all(phrase)
        return phrases

    @property
    def means_everything(self) -> bool:
        """Whether the message says "all of them" or the like, which "that's all" and "first of all" don't."""
        finder, is_an_answer = self.finder, self.moment != "before"
        if self._is_scope_in_doubt:
            return False
        for at in (at for at in range(len(finder.words)) if at not in self._covered):
            if finder.is_in(at - 1, "pick_negations", "pick_before_an_idle_all"):
                continue
            noun = next((each for each in range(at + 1, len(finder.words)) if not finder.is_in(each, "pick_of")), -1)
            stands_alone = finder.is_edge(at + 1) or finder.is_in(at + 1, "pick_exceptions", "courtesies")
            is_of_items = finder.word(noun) in finder.nouns or (
                is_an_answer and (stands_alone or finder.word(noun).isdecimal())
            )
            if finder.is_in(at, "pick_everything") or (
                finder.is_in(at, "pick_all") and is_of_items and not (finder.is_in(at, "pick_whole") and noun >= 0)
            ):
                return True
        return False

    def _between(self, one: ItemMention, other: ItemMention, *names: str) -> bool:
        return any(self.finder.is_in(at, *names) for at in range(one.end, other.start))

    def _means_all(self, phrase: ItemPhrase) -> bool:
        finder, first, last = self.finder, phrase.mentions[0], phrase.mentions[-1]
        if any(mention.rank or mention.place is not None for mention in phrase.mentions):
            return False
        if self._is_scope_in_doubt and not phrase.heads:
            return False
        words_before = range(first.start - 1, max(first.start - 2 - _LEAD_IN_WORDS, -1), -1)
        nearest = next(
            (at for at in words_before if finder.is_edge(at) or finder.is_in(at, "pick_all", "pick_everything")), -1
        )
        is_plural_noun = finder.word(last.end) in finder.nouns and finder.tokens[last.end].is_plural
        is_plural = is_plural_noun or any(mention.is_plural for mention in phrase.mentions)
        if finder.is_in((at := self.start_of(first)) - 1, "pick_with") and finder.word(at - 2) in finder.nouns:
            is_plural = finder.tokens[at - 2].is_plural  # "The one with the skateboards" is one.
        if finder.word(first.start - 1).isdecimal() or finder.word(self.start_of(first) - 1) == "of":
            count = (
                finder.word(first.start - 1)
                if finder.word(first.start - 1).isdecimal()
                else finder.word(self.start_of(first) - 2)
            )
            if count.isdecimal() or count == "one":  # "Two of the lamps" leaves open which, unless there are just two.
                return count == str(len(fitting(phrase.mentions, finder.catalogue.all_rows)))
        return is_plural or not finder.is_edge(nearest)

    def _is_ruled_out(self, mention: ItemMention) -> bool:
        finder, at = self.finder, self.start_of(mention)
        if finder.is_in(at - 1, "pick_false") and finder.is_edge(at - 2) and finder.word(self._next_edge(at)) == "?":
            return False  # "No leather?" asks for it.
        if self._is_negated_state(mention, at) or self._is_retained(mention, at):
            return True
        if finder.ends_with(at, "pick_negations"):  # After a bare "no" comes what is meant instead, as a rule.
            return not finder.is_in(at - 1, "pick_false") or (at == mention.start and not mention.is_head)
        if finder.ends_with(at, "pick_exceptions", *["pick_removals"] * self._is_of_belongings):
            # "I don't want to keep the tent" does not rule it out.
            return not any(finder.is_in(each, "pick_denials") for each in range(at - _LEAD_IN_WORDS, at))
        if finder.is_in(at - 1, "pick_but"):
            start = max((each for each in range(at - 2) if finder.is_edge(each)), default=0)
            return any(finder.is_in(each, "pick_all", "pick_everything") for each in range(start, at))
        previous = self.unwanted[-1] if self.unwanted else None
        if previous and all(map(self._is_a_list_joiner, range(previous.end, at))):  # "but the tent and the lamp"
            is_excepted = any(finder.is_in(each, "pick_exceptions", "pick_but") for each in range(previous.start))
            return is_excepted or "," not in finder.words[previous.end : at]
        return self._is_refused(at)

    def _is_negated_state(self, mention: ItemMention, at: int) -> bool:
        """As in "the one that has not yet been paid"."""
        start = at
        while self.finder.is_in(start - 1, "pick_auxiliaries"):
            start -= 1
        is_a_no = self.finder.is_in(start - 1, "pick_false")
        return start < at and not (mention.is_head or is_a_no) and self.finder.ends_with(start, "pick_negations")

    def _is_retained(self, mention: ItemMention, at: int) -> bool:
        """Alone, "I still need the atlas" may ask for it. It doesn't where just another item is asked for."""
        has_a_rival = any(
            head.rows.isdisjoint(mention.rows) and not self.finder.ends_with(self.start_of(head), "pick_retaining")
            for head in self._heads
        )
        is_contrasted = has_a_rival and self.says("pick_only", "pick_instead")
        return self._is_of_belongings and self.finder.ends_with(at, "pick_retaining") and is_contrasted

    def _next_edge(self, at: int) -> int:
        return next(each for each in range(at, len(self.finder.words) + 1) if self.finder.is_edge(each))

    def _refers_back(self, mention: ItemMention) -> bool:
        """In "not the Visa. That card is full", the card is the one just spoken of, even if the list lacks it."""
        finder, at = self.finder, mention.start - 1
        opens_a_later_clause = at > 1 and finder.is_edge(at - 1) and finder.is_in(at, "pick_shared")
        return opens_a_later_clause and mention.is_head and not mention.is_whole and not finder.is_edge(mention.end)

    def _is_left_alone(self, mention: ItemMention) -> bool:
        """Whether what follows an item's name takes it out: "the tent is lovely, leave that be"."""
        finder, words = self.finder, self.finder.words
        end = mention.end
        while end in self._covered or finder.word(end) in finder.nouns:
            end += 1
        if not any(mention.start <= head.start < end for head in self._heads):
            return False
        if self.moment == "after" and finder.is_in(0, "pick_false") and finder.is_in(end, "pick_approvals"):
            return not finder.is_in(self._next_edge(end), "pick_but")
        next_name = min((head.start for head in self._heads if head.start >= end), default=len(words))
        leavings = ((at, finder.book.phrase_at(words, at, "pick_leavings")) for at in range(end, next_name))
        return self.moment != "before" and any(
            (finder.is_edge(at + length) or finder.is_in(at + length, "pick_after_leaving", "courtesies"))
            and (at == end or finder.is_edge(at - 1) or finder.is_in(at - 1, "courtesies", "pick_only"))
            for at, length in leavings
            if length
        )

    def _is_a_list_joiner(self, at: int) -> bool:
        return self.finder.is_in(at, "pick_listing", "pick_either") or self.finder.word(at) in self.finder.nouns

    def _is_refused(self, at: int) -> bool:
        """Whether a verb is denied: "don't return the tent". "I don't want it" opens a return, but later undoes one."""
        finder = self.finder
        for start in range(at - 2, max(at - 2 - _LEAD_IN_WORDS, -1), -1):
            if finder.is_edge(start + 1):
                break
            if finder.is_in(start, "pick_denials"):
                gives_the_reason = (
                    finder.is_in(at - 1, "pick_wants") and self.moment == "before" and self._is_of_belongings
                )
                return finder.word(at - 1) not in finder.book.grammar and not gives_the_reason
        return False

    def _without_asides(self, mentions: Sequence[ItemMention]) -> list[ItemMention]:
        """Leaves out what an item is to be exchanged for. The tent of "the order with the tent" means its order."""
        finder, kept, is_replacement = self.finder, list[ItemMention](), False
        for previous, mention in zip([None, *mentions], mentions, strict=False):
            at, facet = self.start_of(mention), mention.facet
            gap = range(previous.end, mention.start) if previous else range(0)
            edge = max((each for each in gap if finder.is_edge(each)), default=None)
            starts_an_item = edge is not None and (
                mention.is_head or (finder.is_in(at, "pick_definite") and at == edge + 1)
            )
            is_replacement &= not starts_an_item
            if any(each.is_head for each in kept) and not (starts_an_item and self._leads_to_a_name(mention)):
                is_replacement |= any(self._introduces_a_replacement(each) for each in gap)
                is_replacement |= finder.ends_with(mention.start, "pick_wishes") and not self._leads_to_a_name(mention)
            if mention.rank and self.moment == "before" and finder.is_in(mention.start - 1, "pick_indefinite"):
                continue  # "A brighter lamp" is not the brighter of those that the customer has.
            if mention.rank and finder.is_in(at - 1, "pick_pivots") and not finder.nouns.isdisjoint(finder.words[:at]):
                is_replacement = True  # "all my items to the cheapest versions"
            is_replacement &= not self._is_a_destination(mention, kept)
            is_of_all = any(finder.is_in(each, "pick_everything", "pick_all") for each in range(at))
            has_named_another = any(each.is_head for each in kept) or "same" in finder.words[:at] or is_of_all
            is_beside = finder.ends_with(at, "pick_beside") and (self.moment == "before" or has_named_another)
            is_beside |= self.moment == "before" and finder.is_in(at - 1, "pick_with") and at - 2 in self._covered
            if not (is_replacement or (is_beside and mention.is_head and facet and not facet.is_nested)):
                kept.append(mention)
            elif facet and facet.kind == "id" and not mention.is_head:
                kept.append(mention)  # "the lamp for a black one, from order 1001"
            elif is_beside and (groups := self._groups_holding(mention)):
                rows = frozenset(row for term in groups for row in term.rows)
                kept.append(ItemMention(mention.start, mention.end, rows, groups[0].facet))
        return kept

    def _is_a_destination(self, mention: ItemMention, earlier: Sequence[ItemMention]) -> bool:
        """Where one item is wanted, another's name is a rival and no replacement: "from the voucher to PayPal"."""
        names = (it.facet for it in self.finder.catalogue.by_word.get(self.finder.words[mention.start], ()))
        is_named = any(facet.kind == "name" and not facet.is_nested for facet in names)
        is_named &= self.finder.is_in(self.start_of(mention) - 1, "pick_pivots")
        is_another = all(each.rows.isdisjoint(mention.rows) for each in earlier if each.is_head)
        return is_named and is_another and not self._is_many

    def _group_keys_before(self, at: int) -> list[Facet]:
        """The ids that items share, if the words before token `at` name one, as "the order with" does."""
        length = self.finder.book.phrase_before(self.finder.words, at, "pick_beside")
        keys = (facet for each in range(at - length, at) for facet in self.finder.keyed_at(each))
        return [facet for facet in keys if facet.kind == "id"]

    def _groups_holding(self, mention: ItemMention) -> list[Term]:
        keys = self._group_keys_before(self.start_of(mention))[:1]
        return [term for facet in keys for term in facet.terms.values() if term.rows & mention.rows]

    def _points_at_no_one_group(self, mentions: Sequence[ItemMention]) -> bool:
        """Whether "the order with the tent" fits no order or several, so that "everything" in it is unknown."""
        for at in (at for at in range(len(self.finder.words)) if self._group_keys_before(at)):
            described = [it for it in mentions if self.start_of(it) == at]
            rows = fitting(described, self.finder.catalogue.all_rows)
            if sum(bool(term.rows & rows) for term in self._group_keys_before(at)[0].terms.values()) != 1:
                return True
        return False

    def _leads_to_a_name(self, mention: ItemMention) -> bool:
        return any(self.start_of(head) <= mention.start <= head.start for head in self._heads)

    def _introduces_a_replacement(self, at: int) -> bool:
        finder = self.finder
        if finder.is_in(at, "pick_with"):
            return finder.is_in(at + 1, "pick_indefinite")
        is_followed = finder.is_in(at + 1, "pick_indefinite", "pick_determiners") or at + 1 in self._covered
        return finder.is_in(at, "pick_pivots") and is_followed
