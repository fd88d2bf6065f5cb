"""Finds the stretches of a message that say something about a list's items."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from supportbot.understanding.picker.record_index import VALUE, Facet, RecordIndex, Rows, Term

_MOST_TOKENS = 400
_SHORTEST_ENDING = _SHORTEST_WITH_A_TYPO = 4
_SHORTEST_WITH_TWO_TYPOS = 9
_DIGITS_OF_A_QUANTITY = 2  # A longer figure is no position and no count.
_DEGREE = re.compile(r"(?P<quality>\w{4,}?)e(?:(?P<most>st)|r)")


@dataclass
class ItemMention:
    start: int
    end: int
    """`start` and `end` count tokens, not characters."""
    rows: Rows
    facet: Facet | None = None
    is_head: bool = False
    """The mention names an item, and does not only describe one."""
    is_plural: bool = False
    is_weak: bool = False
    """The words may match by chance, so they count only in an answer to the question."""
    rank: int = 0
    """The end of the facet's scale that is meant: -1 for "the cheapest", 1 for "the dearest", or 0 for neither."""
    place: int | None = None
    """The position that is meant among the rows which the other words leave: 1 for "the second"."""
    is_whole: bool = True
    """The words are all of a value, which the "card" of "gift card" is not."""
    fits_the_old: bool = False
    """The words are true of the item to be exchanged, though its record lacks them, as "big" is of 2 litres."""


class MentionFinder:
    """Holds the tokens of one message, and matches them against the records of one list."""

    def __init__(self, text: str, catalogue: RecordIndex, nouns: Sequence[str], like: dict[Facet, str]) -> None:
        """`nouns` are what the items are called, and `like` is the item that comparisons start from."""
        self.catalogue, self.book, self._like = catalogue, catalogue.book, like
        self.tokens = self.book.tokens(text, catalogue.by_word)[:_MOST_TOKENS]
        self.words = [token.word for token in self.tokens]
        self.nouns = {*nouns, *(phrase[0] for phrase in self.book.phrases("pick_nouns"))}

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def is_in(self, at: int, *names: str) -> bool:
        """Whether a phrase of these word lists starts at token `at`."""
        return at >= 0 and any(self.book.phrase_at(self.words, at, name) for name in names)

    def ends_with(self, at: int, *names: str) -> bool:
        """Whether a phrase of these lists ends just before token `at`."""
        return any(self.book.phrase_before(self.words, at, name) for name in names)

    def span_of(self, mention: ItemMention) -> tuple[int, int]:
        return self.tokens[mention.start].start, self.tokens[mention.end - 1].end

    def is_edge(self, at: int) -> bool:
        return not self.word(at) or self.is_in(at, "pick_breaks", "pick_stops")

    def mentions(self, shown: Sequence[int]) -> list[ItemMention]:
        """The mentions in text order. `shown` are the rows that the customer has seen numbered."""
        found: list[ItemMention] = []
        at = 0
        while at < len(self.words):
            readings = (
                *self._price_mentions(at),
                *self._value_mentions(at),
                *(self._day_mentions(at, shown) or self._position_mentions(at, shown)),
                *self._rank_mentions(at),
                *self._plain_size_mentions(at),
            )
            best = max(readings, key=lambda each: (each.end, not each.is_weak), default=None)
            best = best or next(self._key_mentions(at, found), None) or next(self._absent_value_mentions(at), None)
            if best and best.is_head and found and found[-1].end == at and found[-1].rows & best.rows:
                best.is_weak &= found[-1].is_weak  # Half a name will do after a description that fits it.
            found += [best] if best and not self._is_in_another_name(best, found) else []
            at = best.end if best else at + 1
        return found

    def _is_in_another_name(self, mention: ItemMention, earlier: Sequence[ItemMention]) -> bool:
        """Whether a word from the middle of a name follows one that the name lacks: "store credit" is no Visa."""
        at = mention.start
        if not (mention.is_head and mention.is_weak) or (earlier and earlier[-1].end == at):
            return False
        names = [it for it in self.catalogue.by_word.get(self.words[at], ()) if it.facet.kind == "name"]
        is_qualified = self.word(at - 1).isalpha() and not self._is_generic(self.word(at - 1))
        is_asked_for = self.ends_with(at, "pick_wants", "pick_numbering", "value_wishes", "value_fillers")
        return is_qualified and not is_asked_for and bool(names) and all(it.words[0] != self.words[at] for it in names)

    def keyed_at(self, at: int) -> list[Facet]:
        """The facets whose key has the word at token `at`."""
        return self._by_key.get(self.word(at), [])

    @cached_property
    def _by_key(self) -> dict[str, list[Facet]]:
        index: dict[str, list[Facet]] = {}
        for facet in self.catalogue.facets.values():
            for word in set(facet.words) - self.book.grammar if facet.kind != "name" else ():
                index.setdefault(word, []).append(facet)
        if self._like and len(self._measured) == 1:  # A capacity or a length is the size, where nothing else can be.
            for phrase in self.book.phrases("pick_size_keys"):
                index.setdefault(phrase[0], self._measured)
        return index

    @cached_property
    def _measured(self) -> list[Facet]:
        return [facet for facet in self.catalogue.of_kind("attribute") if self.catalogue.measures(facet)]

    def _keys_beside(self, start: int, end: int) -> list[Facet]:
        before = start - 1 - (self.word(start - 1) in self.book.grammar)  # "size of 8"
        return [*self.keyed_at(before), *self.keyed_at(end)]

    def _value_mentions(self, at: int) -> Iterator[ItemMention]:
        """The longest run of words that one of the records' values holds."""
        by_word, word, token = self.catalogue.by_word, self.words[at], self.tokens[at]
        if (joined := word + self.word(at + 1)) != word and joined.isalpha() and joined in by_word:
            yield self._mention(at, at + 2, by_word[joined], is_whole=True)
        word = word if word in by_word else self._respelt(at)
        terms, end = by_word.get(word, []), at + 1
        whole, said = [term for term in terms if term.words == (word,)], [word]
        if any(term.facet in self.keyed_at(end) for term in terms) and self._terms_with_word(terms, said, end + 1):
            end += not self._terms_with_word(terms, said, end)  # "Not water resistant" has its key in the middle.
        while (following := self.word(end)) and (further := self._terms_with_word(terms, said, end)):
            terms, end, said = further, end + 1, [*said, following if following in by_word else self._respelt(end)]
        longer = [term for term in terms if len(term.words) <= len(said) or "".join(term.words) == word]
        if whole and not longer and word.isalpha():
            terms, end, said, longer = whole, at + 1, [word], whole
        while end > at + 1 and said[-1] in self.book.grammar and not longer:
            end, said = end - 1, said[:-1]
        names = [term for term in terms if term.facet.kind == "name" and term.words[-1] == said[-1]]
        terms = [*longer, *names] if longer else [*terms, *self._ending_in(word, at, end)]
        beside = self._keys_beside(at, end)
        terms = [term for term in terms if term.facet in beside] or terms
        is_keyed = any(term.facet in beside for term in terms)
        if not terms or not (is_keyed or self._stands_alone(at, end, bool(longer))):
            return
        mention = self._mention(at, end, terms, is_whole=bool(longer) or is_keyed)
        mention.is_weak |= token.number is not None and end == at + 1 and not is_keyed and self._is_short_figure(at)
        yield mention

    def _terms_with_word(self, terms: Sequence[Term], said: Sequence[str], at: int) -> list[Term]:
        word = self._respelt(at) if self.word(at) else ""
        return [term for term in terms if term.words.count(word) > said.count(word)]

    def _stands_alone(self, start: int, end: int, is_whole: bool) -> bool:
        """Whether the words mean something with no key beside them, as "a", "no" and "8" hardly do."""
        token = self.tokens[start]
        if end > start + 1:
            return not self.book.grammar.issuperset(self.words[start:end])
        if token.number is not None:
            return not token.is_ordinal and (is_whole or not self._is_short_figure(start))
        if self.is_in(start, "pick_true", "pick_false") or (token.word in self.nouns and not is_whole):
            return False  # "The address" is not the one that is labelled "home address".
        is_slight = token.word in self.book.grammar or len(token.typed) == 1
        return not is_slight or (
            is_whole and (len(self.words) == 1 or (token.typed.isupper() and token.typed not in "AI"))
        )

    def _is_short_figure(self, at: int) -> bool:
        return len(self.words[at]) <= _DIGITS_OF_A_QUANTITY

    def _mention(self, start: int, end: int, terms: Sequence[Term], *, is_whole: bool) -> ItemMention:
        heads = [term for term in terms if term.facet.kind == "name" or term.facet.key == VALUE]
        terms = heads if heads and not is_whole else terms
        last, rows = self.tokens[end - 1], frozenset(row for term in terms for row in term.rows)
        is_noun = any(term.words[-1].endswith(self._respelt(end - 1)) for term in heads)
        # The start of an alias says too little: "the store" is not "store credit".
        is_a_name = any(not self.book.among(term.facet.words, "pick_alias_keys") for term in heads)
        is_led = self.is_in(start - 1, "pick_determiners") and is_a_name
        is_weak = not (
            is_whole or is_noun or is_led or end > start + 1 or (len(last.word) > 3 and last.word.isdecimal())
        )
        is_weak |= self.is_in(start - 1, "pick_doers") and not heads
        is_plural = last.is_plural and not any(term.text.lower().endswith("s") for term in terms)
        facet = (heads or terms)[0].facet
        return ItemMention(start, end, rows, facet, bool(heads), is_plural, is_weak, is_whole=is_whole)

    def _ending_in(self, word: str, start: int, end: int) -> list[Term]:
        """The names that end in the word, since a customer may call a headlamp a lamp."""
        if end > start + 1 or len(word) < _SHORTEST_ENDING or not word.isalpha() or self._is_generic(word):
            return []
        names = (term for facet in self.catalogue.of_kind("name") for term in facet.terms.values() if term.words)
        return [term for term in names if term.words[-1].endswith(word) and len(term.words[-1]) > len(word) + 2]

    def _is_generic(self, word: str) -> bool:
        return word in self.nouns or word in self.book.grammar

    def _respelt(self, at: int) -> str:
        """The one word of the records that the token may be a typo for, or else the token's own word."""
        word = self.words[at]
        if word in self.catalogue.by_word or len(word) < _SHORTEST_WITH_A_TYPO or not word.isalpha():
            return word
        if self._is_generic(word) or self.book.vocabulary.is_common(word) or self._family_of(word) or self.keyed_at(at):
            return word
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        slips = 1 + (len(word) >= _SHORTEST_WITH_TWO_TYPOS)
        near = process.extract(word, self._by_letter.get(word[0], []), scorer=OSA.distance, score_cutoff=slips, limit=2)
        is_clear = len(near) == 1 or (near and near[0][1] < near[1][1])
        return near[0][0] if is_clear and len(near[0][0]) >= _SHORTEST_WITH_A_TYPO else word

    @cached_property
    def _by_letter(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for word in self.catalogue.by_word:
            index.setdefault(word[0], []).append(word)
        return index

    def _family_of(self, word: str) -> tuple[str, ...]:
        return next((family for family in self.book.phrases("pick_families") if word in family), ())

    def _key_mentions(self, at: int, found: Sequence[ItemMention]) -> Iterator[ItemMention]:
        """A key can stand for its value: "waterproof", "no backlight"."""
        if found and found[-1].end == at and found[-1].facet in self.keyed_at(at):
            return
        for facet in self.keyed_at(at):
            is_set = [term for term in facet.terms.values() if not self.book.among(term.words[:1], "pick_false")]
            is_a_flag = all(self.book.among(term.words, "pick_true") for term in is_set)
            is_unset = self.is_in(at + 1, "pick_false") and self.is_edge(at + 2)  # "backlight: none"
            if is_a_flag or (len(is_set) < len(facet.terms) and (is_unset or self.is_in(at - 1, "pick_negations"))):
                rows = frozenset(row for term in is_set for row in term.rows)
                yield ItemMention(at, at + 1 + is_unset, self.catalogue.all_rows - rows if is_unset else rows, facet)
        if not self._is_generic(word := self.words[at]) and word.isalpha() and not self.keyed_at(at) and len(word) > 2:
            rows = self.catalogue.rows_labelled(word)
            if rows and rows != self.catalogue.all_rows:
                yield ItemMention(at, at + 1, rows, is_weak=True)

    def _absent_value_mentions(self, at: int) -> Iterator[ItemMention]:
        """A colour or a size that no record has."""
        by_word, token = self.catalogue.by_word, self.tokens[at]
        alike = [term for word in self._family_of(token.word) for term in by_word.get(word, ()) if len(token.typed) > 1]
        facets = [term.facet for term in alike if term.facet.kind == "attribute"]
        if token.number is not None and not token.is_ordinal:
            in_units = (term.facet for term in by_word.get(self.word(at + 1), ()) if term.words[0][0].isdecimal())
            facets = [facet for facet in (*in_units, *self._keys_beside(at, at + 1)) if facet.kind == "attribute"]
        has_unit = token.number is not None and self.word(at + 1) in by_word
        yield from (ItemMention(at, at + 1 + has_unit, frozenset(), facet) for facet in facets[:1])

    def _price_mentions(self, at: int) -> Iterator[ItemMention]:
        meant = self.book.meanings("pick_bounds")
        length, side = next(
            ((len(it), side) for it, side in meant if tuple(self.words[at : at + len(it)]) == it), (0, "")
        )
        figure = at + length + self.is_in(at + length, "pick_currencies")
        facets = self.catalogue.of_kind("price")
        if not (facets and self.word(figure)) or (amount := self.tokens[figure].number) is None:
            return
        end = figure + 1 + self.is_in(figure + 1, "pick_currencies")
        is_marked = end - at - length > 1
        if side and is_marked:
            prices = self.catalogue.measures(facets[0]).items()
            rows = frozenset(row for row, it in prices if (it <= amount if side == "-" else it >= amount))
            yield ItemMention(at, end, rows, facets[0])
        elif not side and not self.tokens[figure].is_ordinal:
            terms = [(self.catalogue.measure(facet, text), it) for facet in facets for text, it in facet.terms.items()]
            fits = [term for price, term in terms if price == amount]
            fits = fits or [term for price, term in terms if price and amount in (int(price), round(price))]
            fits = [term for term in fits if term.facet is fits[0].facet]
            if fits or is_marked:
                is_weak = not fits or not (is_marked or "." in self.words[figure])
                yield ItemMention(
                    at, end, frozenset(row for term in fits for row in term.rows), facets[0], is_weak=is_weak
                )

    def _day_mentions(self, at: int, shown: Sequence[int]) -> list[ItemMention]:
        """A weekday, or a day of the month. Days come up for many reasons, so one is weak unless tied to an item."""
        token, facets = self.tokens[at], self.catalogue.of_kind("date")
        if not facets:
            return []
        link = at - 1 - self.is_in(at - 1, "pick_definite")
        is_linked = self.is_in(link, "pick_before_a_day")
        is_weak = not (self.word(at + 1) in self.nouns or (is_linked and self.word(link - 1) in self.nouns))
        weekday = next((int(it) for phrase, it in self.book.meanings("date_weekdays") if phrase == (token.word,)), None)
        if weekday and not self.is_in(at, "date_lookalikes"):
            rows = self.catalogue.rows_dated(lambda day: day.isoweekday() == weekday)
            return [ItemMention(at, at + 1, rows, facets[0], is_weak=is_weak)]
        if not (token.is_ordinal and token.number):
            return []
        rows, listed = (
            self.catalogue.rows_dated(lambda day: day.day == token.number),
            shown[int(token.number) - 1 :][:1],
        )
        is_a_day = is_linked or self.is_in(at - 1, "date_weekdays")
        is_a_day |= any(self.words[each] in self._months for each in range(at + 1, min(at + 3, len(self.words))))
        if self.word(at + 1) in self.nouns or (listed and not is_a_day and (not rows or token.typed.isalpha())):
            return []
        # "The 2nd" by itself may be a day or a place in the list.
        return [ItemMention(at, at + 1, rows if is_a_day else rows.union(listed), facets[0], is_weak=is_weak)]

    @cached_property
    def _months(self) -> set[str]:
        return {phrase[0] for phrase, _ in self.book.meanings("date_months")}

    def _position_mentions(self, at: int, shown: Sequence[int]) -> Iterator[ItemMention]:
        token, following = self.tokens[at], self.tokens[at + 1].number if self.word(at + 1) else None
        is_last = self.is_in(at, "last") and not (
            self.catalogue.of_kind("date") and self.word(at + 1) not in ("one", "")
        )
        named = (
            row for row, names in enumerate(self.book.vocabulary.words["positions"]) if token.word in names.split()
        )
        place = -1 if is_last else int(token.number) - 1 if token.is_ordinal and token.number else None
        place = next(named, None) if place is None and token.word.isalpha() else place
        is_led = self.is_edge(at - 1) or self.is_in(at - 1, "pick_determiners", "pick_announcing", "pick_numbering")
        if not shown or not is_led or (not at and self.word(1) == "," and place is not None):
            return
        if place in (0, -1) and following and following <= len(shown):  # "the first two"
            rows = shown[: int(following)] if place == 0 else shown[-int(following) :]
            yield ItemMention(at, at + 2, frozenset(rows), is_head=True, is_plural=True)
        elif place is not None and (
            self.word(at + 1) in self.catalogue.by_word and not self._is_generic(self.word(at + 1))
        ):
            yield ItemMention(at, at + 1, frozenset(shown), place=place)
        elif place is not None and (self.word(at + 1) in self.nouns or self._ends_a_number(at + 1)):
            yield ItemMention(at, at + 1, frozenset(shown[place:][:1]), is_head=True)
        elif place is None and not self.is_in(at - 1, "pick_definite"):
            yield from self._number_mentions(at, shown)

    def _number_mentions(self, at: int, shown: Sequence[int]) -> Iterator[ItemMention]:
        is_announced = self.is_in(at - 1, "pick_announcing")
        number = 1 if self.words[at] == "one" and (is_announced or len(self.words) == 1) else self.tokens[at].number
        if number is None or number % 1 or not (1 <= number <= len(shown) or is_announced):
            return
        is_a_range = self.word(at + 1) in ("-", "–", "to", "through") and self.word(at + 2).isdecimal()
        last = int(self.words[at + 2]) if is_a_range else int(number)
        if is_announced or is_a_range or self._ends_a_number(at + 1):
            rows = frozenset(shown[int(number) - 1 : last])
            yield ItemMention(at, at + 1 + 2 * is_a_range, rows, is_head=True, is_plural=is_a_range)

    def _ends_a_number(self, at: int) -> bool:
        is_filler = self.is_in(at, "courtesies", "pick_determiners", "pick_pivots", "pick_only", "closing_additions")
        return (
            self.is_edge(at) or is_filler or self.word(at).isdecimal() or self.is_in(at, "pick_instead", "answer_words")
        )

    def _rank_mentions(self, at: int) -> Iterator[ItemMention]:
        for name in ("pick_ranks", "pick_comparisons"):
            for phrase, meaning in self.book.meanings(name):
                end, scale = at + len(phrase), meaning[1:]
                if tuple(self.words[at:end]) != phrase:
                    continue
                if facet := next(
                    iter(self._scales(end, phrase) if scale == "size" else self.catalogue.of_kind(scale)), None
                ):
                    yield self._comparison(at, end, facet, int(f"{meaning[0]}1"), name == "pick_comparisons")
        if degree := _DEGREE.fullmatch(self.words[at]):  # "Brightest" asks for the most of the key `brightness`.
            for facet in self._by_key.get(f"{degree['quality']}ness", []):
                if self.catalogue.measures(facet):
                    yield self._comparison(at, at + 1, facet, 1, not degree["most"])

    def _plain_size_mentions(self, at: int) -> Iterator[ItemMention]:
        """In "the big one", the upper half of the sizes on offer. "It is too big" and "a big help" ask for none."""
        meaning = next((it for phrase, it in self.book.meanings("pick_plain_sizes") if phrase == (self.word(at),)), "")
        if not (meaning and self._like and (self.is_edge(at - 1) or self.is_in(at - 1, "pick_determiners"))):
            return
        following = self.word(at + 1)
        is_of_an_item = following in self.nouns or following in self.catalogue.by_word or self.keyed_at(at + 1)
        if not (is_of_an_item or self.is_edge(at + 1) or self.is_in(at + 1, "courtesies")):
            return
        for facet in self._scales(at + 1, (self.words[at],))[:1]:
            sizes, own = self.catalogue.measures(facet), self.catalogue.measure(facet, self._like.get(facet, ""))
            steps = sorted({*sizes.values(), *([] if own is None else [own])}, reverse=meaning[0] == "+")
            half = steps[: len(steps) // 2]
            rows = frozenset(row for row, size in sizes.items() if size in half)
            yield ItemMention(at, at + 1, rows, facet, fits_the_old=own in half)

    def _scales(self, at: int, phrase: tuple[str, ...]) -> list[Facet]:
        """The facet that is named next or, after "biggest", the only one that has sizes."""
        scales = self._measured
        named = [facet for facet in (*self.keyed_at(at), *self.keyed_at(at + 1)) if facet in scales]
        return named or (scales if len(scales) == 1 and phrase[0] not in self.book.grammar else [])

    def _comparison(self, start: int, end: int, facet: Facet, side: int, is_relative: bool) -> ItemMention:
        own = self.catalogue.measure(facet, self._like[facet]) if is_relative and facet in self._like else None
        if own is None:
            return ItemMention(start, end, self.catalogue.all_rows, facet, rank=side)
        beyond = (row for row, amount in self.catalogue.measures(facet).items() if (amount - own) * side > 0)
        return ItemMention(start, end, frozenset(beyond), facet)
