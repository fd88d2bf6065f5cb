"""Which day a date means. One that can be read in two ways is a guess, or is not valid."""

from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from pydantic import JsonValue

from supportbot.fields.conventions import DateOrder
from supportbot.fields.date_grammar import dates_in
from supportbot.fields.kind import GUESS, Candidate, EvidenceNeeded, FieldKind, FieldSituation
from supportbot.fields.scanned import ScannedText, ValueMention
from supportbot.fields.vocabulary import Keys

_YEARS_AHEAD = 20  # A two-digit year points no further into the future.
_MOST_DAYS_AWAY = 300  # Beyond this many days away, the same day of another year is more likely meant.
_NEARBY_DAYS = range(-3, 11)  # A correction within these days of the earlier date is taken to mean that nearby day.
_PLAINLY_NEARER = 3  # One reading clearly wins if every other is this many times as far from today.


class DateKind(FieldKind):
    type = "date"
    annotation = date
    own_keys = ("when",)
    is_literal = False
    is_ordered = True
    is_found_only_when_named = True
    unmistakable_from = EvidenceNeeded.ANSWERING

    @property
    def sample(self) -> str | None:
        past = "1990-03-04" if self._is_birthday else "2024-03-04" if self.field.when == "past" else None
        return self.show(past) if past and not self.field.example else super().sample

    @property
    def requirement(self) -> str | None:
        entries = (entry.partition(":") for entry in self.vocabulary.words["date_requirements"])
        return next((sentence.strip() for when, _, sentence in entries if when == self.field.when), None)

    def show(self, value: JsonValue) -> str:
        from babel.dates import format_date

        day, style = _as_date(value), "long" if self._is_birthday else "full"
        return format_date(day, style, self.conventions.locale) if day else str(value)

    @staticmethod
    def claims(text: ScannedText) -> Iterator[ValueMention]:
        return (mention for mention in text.once(dates_in) if "weak" not in mention.parts)

    def find(self, text: ScannedText, situation: FieldSituation) -> Iterator[Candidate]:
        today, previous, current = situation.today, _as_date(situation.period_start), _as_date(situation.current)
        for start, end, parts in text.once(dates_in):
            required = {"future": 1, "past": -1, None: -1 if self._is_birthday else 0}[self.field.when]
            asked = required or self._tense(self.wording.question, "questions")
            spoken = self._tense(text.clause_before(start) + text.clause_after(end), "words")
            direction = asked or spoken or self._tense(tuple(self.wording.words), "words")
            opening = previous if self.wording.side == "end" or "closes" in parts else None
            if "length" in parts and not opening:
                continue
            calendar = _DayResolver(today, direction, self.conventions.date_order, opening, current)
            day, is_sure = calendar.read(parts)
            needs = EvidenceNeeded.ANSWERING if "weak" in parts and "length" not in parts else EvidenceNeeded.EXPECTING
            if day and ((day - today).days * required < 0 or (self._is_birthday and "year" not in parts)):
                day = None
            # "My last visit was on 3 May" does not say when the next is to be.
            if asked > 0 > spoken or (day and ((day - today).days * asked < 0 or day < (opening or day))):
                needs, is_sure = max(needs, EvidenceNeeded.ASKING), False
            yield Candidate(start, end, day.isoformat() if day else None, needs, 1.0 if is_sure else GUESS)
            if not text.corrects or text.word_after(end) in self.vocabulary["value_range_links"]:
                previous = replace(calendar, opening=None).read(parts)[0] if opening else day

    @property
    def _is_birthday(self) -> bool:
        return bool(self.vocabulary["date_birth_words"].words & self.wording.words)

    def _tense(self, words: Keys, lists: str) -> int:
        """1 if the words speak of the future, -1 if of the past, and 0 if of both or neither."""
        return self.vocabulary[f"date_future_{lists}"].among(words) - self.vocabulary[f"date_past_{lists}"].among(words)


@dataclass(frozen=True)
class _DayResolver:
    """Works out which day a mention means, from today's date and what else is known."""

    today: date
    direction: int
    """This is -1 if the talk is of the past, 1 if of the future, and 0 if there is no telling."""
    order: DateOrder | None
    opening: date | None
    """The start of the period that the date ends."""
    current: date | None
    """The field's date so far, which the mention may be correcting."""

    def read(self, parts: dict[str, str]) -> tuple[date | None, bool]:
        """The day, and whether it is beyond doubt."""
        with suppress(ValueError, OverflowError):
            if "involved" in parts:
                return None, True
            if "unit" in parts or "named" in parts:
                count = int(parts.get("count", 1)) * (-1 if "ago" in parts else 1)
                months, days = (int(each) * count for each in parts.get("unit", "0 0").split())
                origin = self.opening if "length" in parts and self.opening else self.today
                day = _months_on(origin, months) + timedelta(days + int(parts.get("named", 0)))
                return day, not (months or "length" in parts)  # A period may or may not include its last day.
            day, is_sure = self._by_date(parts) if "day" in parts or "first" in parts else self._by_weekday(parts)
            return day if int(parts.get("weekday", 0)) in (0, day.isoweekday()) else None, is_sure
        return None, True

    def _by_weekday(self, parts: dict[str, str]) -> tuple[date, bool]:
        today, weekday, shift = self.today, int(parts["weekday"]), parts.get("shift")
        ahead = weekday - today.isoweekday()
        if "week_shift" in parts or shift == "1":  # On a Monday, people differ over which day "next Friday" is.
            return today + timedelta(ahead + 7 * int(parts.get("week_shift", 1))), ahead <= 0 or not shift
        if shift == "-1":
            return today - timedelta(-ahead % 7 or 7), ahead >= 0
        if shift:
            return today + timedelta(-(-ahead % 7) if self.direction < 0 else ahead % 7), True
        origins = {today, self.opening or today, self.current or today}
        days = {each + timedelta(weekday - each.isoweekday() + weeks * 7) for each in origins for weeks in (-1, 0, 1)}
        day, is_sure = replace(self, direction=self.direction or 1)._likeliest(days - {self.opening or today}, parts)
        return day, is_sure and bool("closes" in parts or (self.direction and ahead))

    def _by_date(self, parts: dict[str, str]) -> tuple[date, bool]:
        if "first" in parts:
            first, second = int(parts["first"]), int(parts["second"])
            order = "DMY" if first > 12 or first == second else "MDY" if second > 12 else self.order
            if not order:
                raise ValueError
            day, month = (first, second) if order == "DMY" else (second, first)
        else:
            day, month = int(parts["day"]), int(parts.get("month", -1))
        if year := parts.get("year"):
            latest = self.today.year + (0 if self.direction < 0 else _YEARS_AHEAD)
            return date(int(year) if len(year) == 4 else latest - (latest - int(year)) % 100, month, day), True
        if "month_shift" in parts:
            return _months_on(self.today, int(parts["month_shift"])).replace(day=day), True
        months = (_months_on(self.opening or self.today, offset) for offset in range(-12, 13))
        fitting = (each for each in months if month in (-1, each.month) and day <= monthrange(each.year, each.month)[1])
        return self._likeliest({each.replace(day=day) for each in fitting}, parts)

    def _likeliest(self, days: set[date], parts: dict[str, str]) -> tuple[date, bool]:
        """Which of a day's recurrences is meant. Raises ValueError if none can be."""
        has_month = "month" in parts or "first" in parts
        if opening := self.opening:
            day = min(day for day in days if 0 <= (day - opening).days <= _MOST_DAYS_AWAY)
            return day, has_month or "closes" in parts
        away = {day: (day - self.today).days for day in sorted(days) if (day - self.today).days * self.direction >= 0}
        # With no tense to go by, a day to come is likelier than one that is as long past.
        day = min(away, key=lambda day: max(away[day], -away[day] * _PLAINLY_NEARER))
        if (current := self.current) and not has_month:
            nudged = min((each for each in away if (each - current).days in _NEARBY_DAYS), default=day)
            if nudged != day:
                return nudged, False
        is_plain = self.direction or all(abs(away[it]) > abs(away[day]) * _PLAINLY_NEARER for it in away if it != day)
        return day, bool(is_plain) and abs(away[day]) <= _MOST_DAYS_AWAY


def _months_on(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _as_date(value: JsonValue) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(value) if isinstance(value, str) and value.count("-") == 2 else None
    return None
