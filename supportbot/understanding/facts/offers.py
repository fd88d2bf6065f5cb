"""What each field could make of a message, before any is preferred to another."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

from supportbot.config.fields import Field
from supportbot.config.patterns import matches
from supportbot.understanding.facts.choices import Choices
from supportbot.understanding.facts.contacts import find_emails, find_phones
from supportbot.understanding.facts.date_forms import DateForms, DateOrder
from supportbot.understanding.facts.dates import find_dates
from supportbot.understanding.facts.identifiers import Pattern, find_identifiers
from supportbot.understanding.facts.message import Candidate, Message, Needs, Span
from supportbot.understanding.facts.names import find_names
from supportbot.understanding.facts.numbers import find_money, find_numbers
from supportbot.understanding.facts.quantities import Quantities
from supportbot.understanding.facts.slot import Slot, is_identifier
from supportbot.understanding.facts.vocabulary import Vocabulary

_MOST_CANDIDATES = 200  # for one field: a pasted table of figures is not worth a second

Finder = Callable[[Message, bool], Iterable[Candidate]]
"""Proposes values for one field, given whether that field has just been asked for."""
Offers = Mapping[Slot, Candidate]
"""What each field would make of one stretch of text."""


class Finders:
    def __init__(self, slots: Sequence[Slot], vocabulary: Vocabulary, region: str, order: DateOrder | None) -> None:
        self._vocabulary = vocabulary
        self._region = region
        self._quantities = Quantities(vocabulary, region)
        self._dates = DateForms(vocabulary, self._quantities, order)
        self.by_slot = {slot: finder for slot in slots if (finder := self._finder(slot))}
        """A field that takes any text has none."""

    def offers(self, message: Message, asked: str | None) -> Mapping[Span, Offers]:
        offers: defaultdict[Span, dict[Slot, Candidate]] = defaultdict(dict)
        whole_at: Mapping[int, Span] | None = None
        for slot, finder in self.by_slot.items():
            for candidate in _unrivalled(islice(finder(message, slot.name == asked), _MOST_CANDIDATES), slot, message):
                span = whole = candidate.start, candidate.end
                # Whether or not the bot has a field for them, the digits of a date or a price are no quantity or code.
                # Finding those is slow, so it waits for a candidate that could be part of one.
                if slot.field.type != "choice" and "@" not in message.text[candidate.start : candidate.end]:
                    whole_at = self._dates_and_prices(message) if whole_at is None else whole_at
                    whole = whole_at.get(candidate.start, span)
                if whole == span or whole[1] < candidate.end:
                    offers[span].setdefault(slot, _checked(candidate, slot.field, message.text))
        return offers

    def _dates_and_prices(self, message: Message) -> Mapping[int, Span]:
        """For each position within one, its extent."""
        prices = [(each.start, each.end) for each in self._quantities.read(message.lowered) if each.is_price]
        dates = [match.span() for match, _ in self._dates.scan(message.lowered)]
        return {position: span for span in (*prices, *dates) for position in range(*span)}

    def _finder(self, slot: Slot) -> Finder | None:
        if slot.field.pattern and slot.field.type == "text":
            return Pattern(slot.field.pattern).find
        if is_identifier(slot.name, slot.field, self._vocabulary.words):
            return partial(find_identifiers, slot)
        finders: dict[str, Finder] = {
            "name": partial(find_names, slot),
            "email": find_emails,
            "phone": partial(find_phones, self._region),
            "number": partial(find_numbers, self._quantities, slot),
            "money": partial(find_money, self._quantities, slot),
            "date": partial(find_dates, self._dates, slot),
            "choice": Choices(slot, self._vocabulary).find,
        }
        return finders.get(slot.field.type)


def _unrivalled(candidates: Iterable[Candidate], slot: Slot, message: Message) -> list[Candidate]:
    """Takes the values out of "2 or 3", "basic and plus" and "1 year 3 months"."""
    vocabulary, every = message.vocabulary, list(candidates)
    if slot.field.type not in ("number", "money", "date", "choice"):
        return every
    units, links = vocabulary["number_units"], ("value_rival_links", f"{slot.field.type}_rival_links")
    for at, (first, second) in enumerate(pairwise(list(every))):
        gap = tuple(word for word in message.between(first.end, second.start) if word != ",")
        is_compound = bool(units.opening(gap) and units.opening(message.after(second.end)))
        is_either = vocabulary["value_rival_links"].closing(gap)
        link = vocabulary["value_articles"].strip_end(units.strip_start(gap) if is_compound or is_either else gap)
        is_linked = any(vocabulary[name].opening(link) == len(link) for name in links) if link else is_compound
        is_a_change = link == ("to",) and vocabulary["value_change_verbs"].among(message.before(first.start))
        if is_linked and not is_a_change and first.value != second.value:
            every[at : at + 2] = (replace(each, value=None, needs=Needs.ANSWERING) for each in (first, second))
    return every


def _checked(candidate: Candidate, field: Field, text: str) -> Candidate:
    """A pattern narrows any type: only addresses at one domain, say."""
    if field.type == "text" or not field.pattern:
        return candidate
    fits = matches(rf"\A(?:{field.pattern})\Z", text[candidate.start : candidate.end], ignore_case=True)
    return candidate if fits else replace(candidate, value=None)
