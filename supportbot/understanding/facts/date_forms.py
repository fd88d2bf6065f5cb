"""The ways to write a date, absolute or relative to today. One that can be read in two ways is not valid."""

from calendar import monthrange
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import regex

from supportbot.understanding.facts.message import GUESS, Needs
from supportbot.understanding.facts.quantities import Quantities
from supportbot.understanding.facts.vocabulary import Vocabulary, any_of, phrase_of

DateOrder = Literal["DMY", "MDY"]
Match = regex.Match[str]
Reading = tuple[date | None, float]
"""The date, if valid, and the confidence in it."""

_START = r"(?<![\w@/]|\d[.,:]|\p{L}-)"
_END = r"(?![\w@/]|[.,:]\d|['’]s)"
_YEARS_AHEAD = 20  # how far a two-digit year may point into the future
_OBVIOUS = timedelta(days=92)  # a day and month this close to today need no year


@dataclass(frozen=True)
class Outlook:
    today: date
    direction: int
    """-1 if the talk is of the past, 1 if of the future, and 0 if there is no telling."""
    needs_year: bool
    anchor: date | None = None
    """The date last spoken of."""
    is_end: bool = False
    """Whether the date ends a period that the anchor starts."""

    def nearest(self, days: list[date]) -> Reading:
        """Which of several recurrences is meant."""
        ahead = [day for day in days if (day - self.today).days * self.direction >= 0]
        if self.is_end and self.anchor:
            ahead = [day for day in days if day >= self.anchor]
        if not ahead or self.needs_year:
            return None, 1.0
        origin = self.anchor or self.today
        day = min(ahead, key=lambda day: abs(day - origin))
        return day, 1.0 if (self.direction and not self.anchor) or abs(day - origin) <= _OBVIOUS else GUESS


Reader = Callable[[Match, Outlook], Reading]


class Form(NamedTuple):
    pattern: regex.Pattern[str]
    read: Reader
    needs: Needs


class DateForms:
    def __init__(self, vocabulary: Vocabulary, quantities: Quantities, order: DateOrder | None) -> None:
        self._vocabulary = vocabulary
        self._quantities = quantities
        self._order = order
        self._months, self._weekdays, self._offsets, self._ordinals, self._shifts = (
            {phrase: int(number) for phrase, number in vocabulary.meanings(f"date_{name}").items()}
            for name in ("months", "weekdays", "named_days", "ordinals", "shifts")
        )
        self._units = vocabulary.meanings("date_units")
        self.scan = lru_cache(maxsize=1)(self._scan)  # each field asks about the same message

    @cached_property
    def _forms(self) -> list[Form]:
        return [
            Form(regex.compile(f"{_START}(?:{pattern}){_END}"), read, needs)
            for needs, forms in self._grammar().items()
            for pattern, read in forms.items()
        ]

    def _grammar(self) -> dict[Needs, dict[str, Reader]]:
        """Each way to write a date, with its reader, by the evidence that it needs."""
        ago, hence, within, until, beside = (
            self._vocabulary.any_of(f"date_{name}")
            for name in ("ago", "hence", "within", "range_links", "offset_links")
        )
        ordinal = rf"(?:\d\d?(?:st|nd|rd|th)|{any_of(self._ordinals)})"
        any_day = rf"(?:the\s)?(?:{ordinal}|\d\d?)"
        day = rf"(?:the\s)?(?P<day>{ordinal}|\d\d?)"
        month = rf"(?P<month>{any_of(self._months)})(?!(?<=may)\s(?:be|have|not)\b)"
        year = r"(?:(?:\.?,?\s|[-/])(?P<year>(?:19|2[01])\d\d)|(?:-|\s'|\s(?=\d\d(?!\s?[\w:])))(?P<year>\d\d))?"
        weekday = rf"(?P<weekday>{any_of(self._weekdays)})"
        on_day = rf"(?:{weekday},?\s)?"
        named = rf"(?P<name>{any_of(self._offsets)})"
        span = rf"(?P<count>\d{{1,4}}|an?|{self._quantities.spelled})\s(?P<unit>{any_of(self._units)})"
        shift = rf"(?P<shift>{any_of(self._shifts)})"
        return {
            Needs.EXPECTING: {
                r"(?P<year>\d{4})(?P<by>[-/.])(?P<month>\d\d?)(?P=by)(?P<day>\d\d?)(?:t[\d:.]+z?)?": self._calendar,
                rf"{on_day}{day}(?:\.?\s(?:of\s)?|-)?{month}{year}": self._calendar,
                rf"{on_day}{month}\.?\s?{day}{year}": self._calendar,
                rf"{day}(?=\s?{until}\s?{any_day}\s(?:of\s)?{month}{year}\b)": self._calendar,  # the 3 of "3-7 May"
                rf"(?<={month}\s{any_day}\s?{until}\s?){day}{year}": self._calendar,  # the 7 of "May 3-7"
                r"(?P<a>\d\d?)(?P<by>[-/])(?P<b>\d\d?)(?P=by)(?P<year>\d{4}|\d\d)": self._numeric,
                r"(?P<a>\d\d?)\.(?P<b>\d\d?)\.(?P<year>\d{4}|(?<=\d\d\.\d\d\.)\d\d)": self._numeric,  # not 1.2.10
                rf"{span}\s(?:(?P<ago>{ago})|{hence})|{within}\s{span}": self._counted,
                named: self._named,
                rf"{shift}\s(?P<week>week),?\s(?:on\s)?{weekday}": self._weekday,
                rf"(?:{shift}\s)?{weekday}(?:\s{shift}\s(?P<week>week))?": self._weekday,
                rf"{span}\s{beside}\s(?:{named}|{weekday})|{ordinal}\s{weekday}": _too_involved,
            },
            Needs.ANSWERING: {
                r"(?P<a>\d\d?)/(?P<b>\d\d?)": self._numeric,
                rf"{on_day}(?:the\s|(?=\d))(?P<day>{ordinal})": self._day_of_month,
            },
        }

    def _scan(self, text: str) -> list[tuple[Match, Form]]:
        """Where forms overlap, the longer one counts."""
        matches = [(match, form) for form in self._forms for match in form.pattern.finditer(text)]
        kept: list[tuple[Match, Form]] = []
        for each in sorted(matches, key=lambda each: (each[0].start(), -each[0].end())):
            if not kept or each[0].start() >= kept[-1][0].end():
                kept.append(each)
        return kept

    def _calendar(self, match: Match, outlook: Outlook) -> Reading:
        month = self._months.get(phrase_of(match["month"])) or int(match["month"])
        return _on(match["year"], month, self._day(match), outlook)

    def _numeric(self, match: Match, outlook: Outlook) -> Reading:
        a, b, year = int(match["a"]), int(match["b"]), match.groupdict().get("year")
        readings = {"DMY": _on(year, b, a, outlook), "MDY": _on(year, a, b, outlook)}
        valid = {reading for reading in readings.values() if reading[0]}
        if len(valid) == 1:
            return valid.pop()
        return readings[self._order] if self._order else (None, 1.0)

    def _day_of_month(self, match: Match, outlook: Outlook) -> Reading:
        days = [(outlook.anchor or outlook.today) + timedelta(offset) for offset in range(-62, 63)]
        return outlook.nearest([day for day in days if day.day == self._day(match)])[0], GUESS

    def _named(self, match: Match, outlook: Outlook) -> Reading:
        return outlook.today + timedelta(self._offsets[phrase_of(match["name"])]), 1.0

    def _counted(self, match: Match, outlook: Outlook) -> Reading:
        typed = match["count"]
        count = int(typed if typed.isdecimal() else self._quantities.value_of(typed) or 1) * (-1 if match["ago"] else 1)
        months, days = (int(number) * count for number in self._units[phrase_of(match["unit"])].split())
        try:
            day = _add_months(outlook.today, months) + timedelta(days)
        except (ValueError, OverflowError):
            return None, 1.0
        return day, GUESS if months else 1.0  # "a month ago" is seldom meant to the day

    def _weekday(self, match: Match, outlook: Outlook) -> Reading:
        shift = self._shifts.get(phrase_of(match["shift"]))
        days_to = self._weekdays[phrase_of(match["weekday"])] - outlook.today.isoweekday()
        if match["week"]:
            return outlook.today + timedelta(days_to + 7 * (shift or 0)), 1.0
        if outlook.anchor and shift is None:
            days_on = self._weekdays[phrase_of(match["weekday"])] - outlook.anchor.isoweekday()
            return outlook.anchor + timedelta(days_on % 7 or 7), GUESS
        direction = shift or outlook.direction
        offset = -(-days_to % 7 or 7) if direction < 0 else days_to % 7 or 7
        if shift == 0 and not days_to:
            offset = 0
        # On a Monday, people differ over which day "next Friday" is.
        is_clear = offset != days_to if shift else shift == 0 or bool(direction and days_to)
        return outlook.today + timedelta(offset), 1.0 if is_clear else GUESS

    def _day(self, match: Match) -> int:
        typed = phrase_of(match["day"])
        return self._ordinals.get(typed) or int("".join(filter(str.isdecimal, typed)))


def _too_involved(match: Match, outlook: Outlook) -> Reading:
    """Asking again is better than taking the "Friday" out of "two days before Friday"."""
    return None, 1.0


def _add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _on(year: str | None, month: int, day: int, outlook: Outlook) -> Reading:
    this_year = outlook.today.year
    if not year:
        years = range(this_year - 1, (outlook.anchor or outlook.today).year + 2)
    else:
        latest = this_year + (0 if outlook.direction < 0 else _YEARS_AHEAD)
        full = int(year) if len(year) == 4 else latest - (latest - int(year)) % 100
        years = range(full, full + 1)
    days = []
    for each in years:
        with suppress(ValueError):
            days.append(date(each, month, day))
    return (days[0], 1.0) if year and days else outlook.nearest(days)
