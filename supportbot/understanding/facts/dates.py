"""Which day a date means for a field, going by the tense of the talk and the dates already given."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date, timedelta

from supportbot.understanding.facts.date_forms import DateForms, Outlook
from supportbot.understanding.facts.message import GUESS, Candidate, Message, Needs
from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import Vocabulary, keys

_FAR = timedelta(days=300)  # so far off that the same day of another year is more likely meant
_RELATED = timedelta(days=550)


def find_dates(forms: DateForms, slot: Slot, message: Message, asked: bool) -> Iterator[Candidate]:
    vocabulary = message.vocabulary
    is_birthday = vocabulary["date_birth_words"].has_any(slot.words)
    question, today, is_end = keys(slot.field.ask or ""), message.today, slot.side == "end"
    tense = vocabulary["date_future_questions"].among(question) - vocabulary["date_past_questions"].among(question)
    anchor = _last_date(message, besides=slot.name if is_end else None)
    for match, (_, read, needs) in forms.scan(message.lowered):
        spoken = _direction(message.clause_before(match.start()) + message.clause_after(match.end()), vocabulary)
        direction = -1 if is_birthday else tense or spoken or _direction(slot.words, vocabulary)
        # With a month to go by, only the end of a period depends on another date.
        is_relevant = anchor and (is_end or (needs is Needs.ANSWERING and (anchor - today).days * direction >= 0))
        day, confidence = read(match, Outlook(today, direction, is_birthday, anchor if is_relevant else None, is_end))
        has_year = bool(match.groupdict().get("year"))
        start = anchor if is_end else None
        if day and not has_year and (is_birthday or (start and day - start > _FAR)):
            day = None
        # "My last visit was on 3 May" does not say when the next is to be.
        is_unlikely = day and ((day - today).days * tense < 0 or (not has_year and abs(day - today) > _FAR))
        if is_unlikely or tense > 0 > spoken or (is_birthday and not has_year) or (day and start and day < start):
            needs, confidence = Needs.ASKING if needs is Needs.EXPECTING else needs, GUESS
        is_a_word = match[0] in vocabulary["date_lookalikes"]
        value = day.isoformat() if day else None
        yield Candidate(*match.span(), value, Needs.ANSWERING if is_a_word else needs, confidence)
        if is_end and not message.corrects:  # "3 May to Friday"
            anchor = read(match, Outlook(today, direction, is_birthday))[0]


def _direction(words: Collection[str], vocabulary: Vocabulary) -> int:
    return vocabulary["date_future_words"].has_any(words) - vocabulary["date_past_words"].has_any(words)


def _last_date(message: Message, besides: str | None) -> date | None:
    """The date most recently learned, leaving out any as distant as a date of birth."""
    for name, value in reversed(list(message.known.items())):
        with suppress(ValueError):
            is_a_date = name != besides and isinstance(value, str) and value.count("-") == 2
            if is_a_date and abs((day := date.fromisoformat(str(value))) - message.today) <= _RELATED:
                return day
    return None
