"""The checks on the figures in what a model writes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from pydantic import JsonValue

from supportbot.config.flows import Flows
from supportbot.conversation import advice
from supportbot.conversation.arguments import records_in
from supportbot.conversation.moves import Refused
from supportbot.conversation.state import State, values_of

_MOST_TERMS = 12  # A longer list is only added up whole.
_MOST_NETTED = 6  # More terms would make up nearly any amount.
_MOST_PAIRED = 300
_NUMBER = r"(?<!\d)(?:\d{1,3}(?:[.,' ]\d{3})+(?!\d)|\d+)(?:[.,]\d\d?(?![.,]?\d))?"
_PRICE = re.compile(rf"[$£€] ?({_NUMBER})|({_NUMBER}) ?(?:[$£€]|(?:dollar|euro|pound)s?\b|USD|EUR|GBP)")
_HOUR = re.compile(r"(\d\d?)(?=:\d\d| ?[AaPp]\.?[Mm]\b)")


def check(text: str, sources: Sequence[str], state: State, flows: Flows) -> None:
    """Refuses an amount of money unless the model has been shown it, or it can be worked out from such amounts."""
    stated = [_number(before or after) for before, after in _PRICE.findall(text)]
    if not stated:
        return
    results = [*advice.records(state, flows), *(state.task.answers.values() if state.task else ())]
    said = [words for heard in state.heard for words in (heard.text, *heard.replies.values())]
    limits = [action.limit or "" for specialist in flows.specialists.values() for action in specialist.actions.values()]
    shown = {*_numbers_in([*results, *values_of(state.at_hand).values(), *sources, *limits, *said])}
    shown |= {each / 100 for each in shown if each == int(each)}  # A backend may count in cents.
    own, counts = [each for each in stated if each in shown], [*_numbers_in(_PRICE.sub("", text))]
    for amount in (each for each in stated if each not in shown):
        made_of = [own, [_number(a or b) for words in said[-4:] for a, b in _PRICE.findall(words)], *_columns(results)]
        multiples = {each * count for each in own for count in counts}
        if amount not in multiples and not any(amount in _combined(terms) for terms in made_of):
            raise Refused(f"no result has the amount {amount}; if it is a sum, also state the amounts that make it up")
        own.append(amount)


def translation_keeps_numbers(original: str, translation: str) -> bool:
    """Whether a translation keeps the original's numbers and makes up none.

    A month or "six" may become a number, so a new whole number below 100 is allowed. 5 PM may become 17.
    """
    original, translation = (unicodedata.normalize("NFKC", each) for each in (original, translation))
    had, has = {*_numbers_in(original)}, {*_numbers_in(re.sub(r"(\d+)\.(\d+)\.(?=\d)", r"\1/\2/", translation))}
    other_clock = {Decimal(hour): Decimal((int(hour) + 12) % 24) for hour in _HOUR.findall(original)}
    groups = {*map(Decimal, re.findall(r"\d+", translation))}  # "17.30" may be a time.
    is_whole = all(not it or it in has | groups or other_clock.get(it) in groups for it in had)
    known = had | {*other_clock.values()}
    made_up = (it for it in has - had if not known >= {*map(Decimal, str(it).split("."))})
    return is_whole and all(it < 100 and it == int(it) for it in made_up)


def _number(text: str) -> Decimal:
    whole, *cents = re.split(r"[.,](?=\d\d?$)", text)
    return Decimal(".".join([re.sub(r"\D", "", whole), *cents]))


def _numbers_in(value: JsonValue) -> Iterator[Decimal]:
    return (_number(each) for leaf in advice.leaves(value) for each in re.findall(_NUMBER, leaf))


def _columns(results: list[JsonValue]) -> Iterator[list[Decimal]]:
    """The figures under one key, in each list of records and in all the results together."""
    records = [*records_in(results)]
    lists = (each for record in records for each in record.values() if isinstance(each, list))
    for rows in (*([each for each in it if isinstance(each, dict)] for it in lists), records):
        for key in dict.fromkeys(key for row in rows for key in row):
            cells = (row[key] for row in rows if not isinstance(row.get(key), list | None))
            yield [figures[0] for cell in cells if len(figures := [*_numbers_in(cell)]) == 1]


def _combined(terms: Iterable[Decimal]) -> set[Decimal]:
    """The sum of any of the terms, the difference between two terms or two such sums, and the largest less a sum."""
    terms, sums = [*terms], {Decimal(0)}
    for term in terms if len(terms) <= _MOST_TERMS else ():
        sums |= {each + term for each in sums}
    pairs = [*combinations(set(terms[-_MOST_PAIRED:]), 2)]
    rests = {max(terms) - each for each in sums} if terms else set()
    if len(terms) <= _MOST_NETTED:  # An exchange nets its new prices against the old ones.
        rests |= {one - other for one in sums for other in sums}
    return {*sums, *rests, sum(terms, Decimal(0)), *(a + b for a, b in pairs), *(abs(a - b) for a, b in pairs)}
