"""The `staff` block of `bot.yaml`: when people are there to take over."""

import re
from calendar import day_name
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Annotated

from pydantic import AfterValidator, PositiveFloat, PositiveInt

from supportbot.config.base import ConfigModel, OneOrMore

_DAYS = [name.lower() for name in day_name]
_GROUPS = {"daily": "mon-sun", "weekdays": "mon-fri", "weekend": "sat-sun", "weekends": "sat-sun"}
_RANGE = r"\s*(?:[-–—]|\bto\b)\s*"
_CLOCK = re.compile(r"(\d\d?)(?:[:.]([0-5]\d))? ?(?:([ap])\.?m\.?)?")
_DAY = timedelta(days=1)


def _days_in(text: str) -> list[int]:
    days = []
    for part in map(str.strip, text.lower().split(",")):
        names = re.split(_RANGE, _GROUPS.get(part, part))
        ends = [day for name in names for day in range(7) if len(name) >= 3 and _DAYS[day].startswith(name)]
        if not len(names) == len(ends) <= 2:
            raise ValueError(f"'{text}' names no days; write them like mon-fri, sat or daily")
        days += [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]
    return days


def _shifts_in(text: str) -> list[tuple[timedelta, timedelta]]:
    """Each shift's start and end as times since midnight. One that ends before it begins runs into the next day."""
    shifts = []
    for part in [] if text.lower() == "closed" else text.lower().split(","):
        clocks = [_CLOCK.fullmatch(each) for each in re.split(_RANGE, part.strip())]
        times = [
            timedelta(hours=int(it[1]) % 12 + 12 * (it[3] == "p") if it[3] else int(it[1]), minutes=int(it[2] or 0))
            for it in clocks
            if it
        ]
        if not len(clocks) == len(times) == 2 or max(times) > _DAY:
            raise ValueError(f"'{text}' is no span of hours; write it like 9:00-17:30 or 9am-5pm")
        if times[1] <= times[0] < _DAY / 2 and not any(it and (it[3] or it[1].startswith("0")) for it in clocks):
            raise ValueError(f"'{text}' could end in the afternoon or the next morning; write it like 9:00-17:00")
        shifts.append((times[0], times[1] + _DAY * (times[1] <= times[0])))
    return shifts


def _checked_by(parse: Callable[[str], object]) -> AfterValidator:
    def check(text: str) -> str:
        parse(text)
        return text

    return AfterValidator(check)


Days = Annotated[str, _checked_by(_days_in)]
Shifts = Annotated[str, _checked_by(_shifts_in)]


class Staff(ConfigModel):
    hours: dict[Days, Annotated[tuple[Shifts, ...], OneOrMore]] = {}
    """Working hours by day, in the bot's `timezone`, such as `{mon-fri: 9:00-17:00, sat: 10:00-14:00}`."""
    closed: Annotated[tuple[date, ...], OneOrMore] = ()
    """Dates on which nobody is in, such as `2027-01-01`."""
    reply_minutes: PositiveInt | None = None
    """How soon someone usually replies during working hours. The bot tells customers this."""
    unread_minutes: PositiveFloat = 10
    """How long a reply stays unread before `on_unread` is called."""

    def back_at(self, now: datetime) -> datetime | None:
        """When staff are next in: the local time `now` if they are in already, or None if there is no telling."""
        for midnight in (now.replace(hour=0, minute=0, second=0, microsecond=0) + _DAY * n for n in range(-1, 367)):
            texts = [text for days, own in self.hours.items() if midnight.weekday() in _days_in(days) for text in own]
            for start, end in sorted(shift for text in texts for shift in _shifts_in(text)):
                if midnight + end > now and midnight.date() not in self.closed:
                    return max(midnight + start, now)
        return None
