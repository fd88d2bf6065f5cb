"""Times of day, stored as "14:30"."""

from collections.abc import Iterator
from datetime import time
from itertools import pairwise
from typing import Annotated

import regex
from pydantic import JsonValue, PlainSerializer, WithJsonSchema

from supportbot.fields.dates import DateKind
from supportbot.fields.kind import GUESS, Candidate, EvidenceNeeded, FieldKind, FieldSituation
from supportbot.fields.scanned import ScannedText, ValueMention, longest
from supportbot.fields.vocabulary import Vocabulary, any_form, any_of, has_digit
from supportbot.formats.text import unaccented

_HALF_DAY = 12 * 60
_EARLIEST_UNSTATED = 7 * 60  # With no am or pm, a time is taken to fall in the twelve hours from here.
_EITHER_HALF = range(6 * 60, 11 * 60)  # People meet at these times both in the morning and in the evening.
_SMALL_HOURS = 5 * 60
_FRACTIONS = {"quarter": 15, "half": 30, "half_before": -30}
_STORED = r"^([01][0-9]|2[0-3]):[0-5][0-9]$"
_AS_STORED = PlainSerializer(lambda value: f"{value:%H:%M}")


class TimeKind(FieldKind):
    type = "time"
    annotation = Annotated[time, _AS_STORED, WithJsonSchema({"type": "string", "pattern": _STORED})]
    is_literal = False
    is_ordered = True
    is_found_only_when_named = True
    unmistakable_from = EvidenceNeeded.EXPECTING

    def show(self, value: JsonValue) -> str:
        from babel.dates import format_time

        if not regex.match(_STORED, str(value)):
            return str(value)
        shown = format_time(time.fromisoformat(str(value)), "short", locale=self.conventions.locale)
        return shown.replace("\u202f", " ")  # Text messages and some terminals lack the narrow space.

    @staticmethod
    def claims(text: ScannedText) -> Iterator[ValueMention]:
        return (mention for mention in text.once(_times) if "plain" in mention.parts)

    def find(self, text: ScannedText, situation: FieldSituation) -> Iterator[Candidate]:
        has_plain = any(self.claims(text))
        for start, end, parts in text.once(_times):
            minutes, is_sure = _minutes(parts, situation.current)
            value = None if minutes is None else f"{minutes // 60:02}:{minutes % 60:02}"
            is_sure = is_sure and not self.vocabulary["time_zones"].opening(text.after(end))
            if "plain" in parts:
                yield Candidate(start, end, value, EvidenceNeeded.EXPECTING, 1.0 if is_sure else GUESS)
            elif not text.noun_after(end):  # A bare number may be the size of a party, and "one" a pronoun.
                is_offered = value and text.is_led(start) and text.lowered[start:end] != "one"
                if has_plain:
                    needs = EvidenceNeeded.LABEL
                else:
                    needs = EvidenceNeeded.ASKING if is_offered else EvidenceNeeded.ANSWERING
                yield Candidate(start, end, value, needs, 1.0 if is_sure and text.fills_clause(start, end) else GUESS)


def _minutes(parts: dict[str, str], current: JsonValue) -> tuple[int | None, bool]:
    """The minutes since midnight, and whether they are beyond doubt."""
    hour, minute, period = int(parts.get("hour", 12)), int(parts.get("minute", 0)), parts.get("period")
    fraction = parts.get("offset") or next((name for name in _FRACTIONS if name in parts), "0")
    offset = _FRACTIONS.get(fraction) or int(fraction)
    if hour > 24 or max(minute, offset) > 59 or (hour > 12 and period == "am"):
        return None, True
    minutes = hour * 60 + minute + (-offset if "to" in parts else offset)
    if "hour" not in parts or not 0 < hour <= 12 or (not period and (parts["hour"][0] == "0" or "h" in parts)):
        return (minutes + _HALF_DAY * ("midnight" in parts)) % (2 * _HALF_DAY), True
    minutes %= _HALF_DAY
    if period := period or parts.get("nearby_period"):
        is_late = period == "pm" or (period == "night" and minutes >= _SMALL_HOURS)
        is_odd = (period == "pm" and "to" in parts and hour == 12) or (not is_late and minutes < _SMALL_HOURS)
        return minutes + _HALF_DAY * is_late, not is_odd or (not is_late and "period" in parts)
    if minutes in _EITHER_HALF and regex.match(_STORED, str(current)):  # A correction stays in its half of the day.
        return minutes + _HALF_DAY * (str(current) >= "15:00"), False
    return minutes + _HALF_DAY * (minutes < _EARLIEST_UNSTATED), minutes not in _EITHER_HALF


def _times(text: ScannedText) -> list[ValueMention]:
    """Finds what may be times. The part `plain` marks one that is surely a time, which a bare number is not."""
    if not (
        has_digit(text.in_figures[0])
        or text.words & {"noon", "midday", "midnight"}
        or text.vocabulary.words["time_forms"]
    ):
        return []
    lists, periods = text.vocabulary, text.vocabulary.meanings("time_periods")
    dated = {position for each in DateKind.claims(text) for position in range(each.start, each.end)}
    grammars = ((time_forms_grammar,) if lists.words["time_forms"] else ()) + (_offset_grammar, _clock_grammar)
    found = (each for form in grammars for each in text.mentions(lists.compiled(form), overlapped=True))
    mentions = longest(each for each in found if each.start not in dated and not _is_a_range(each, text))
    for start, end, parts in mentions:
        before = text.up_to("value_change_stops", text.before(start)[::-1][:4])
        nearby = (periods[word] for word in (*before, *text.clause_after(end)[:4]) if word in periods)
        # Without its accents, the "toi" of "7 gio toi" is "evening" and not the far commoner "I".
        next_word = text.typed[end:][:20].lower().split()[:1]
        as_typed = (period for word, period in periods.items() if [unaccented(word)] == next_word)
        parts["nearby_period"] = "" if "good" in before else next(nearby, "") or next(as_typed, "")
        if "period" in parts:
            parts["period"] = periods.get(parts["period"]) or f"{parts['period'][0]}m"
        is_counted = text.word_after(end) == "of" or (text.noun_after(end) and end + 1 not in dated)
        is_led = text.word_before(start) in ("at", "@", *periods) and not is_counted and _minutes(parts, None)[0]
        if is_led or parts.keys() & {"period", "offset", "marked", "h", *_FRACTIONS} or "hour" not in parts:
            parts["plain"] = "yes"
    for one, other in pairwise(mentions):  # In "2 to 4 pm" both are times, and both in the afternoon.
        link = text.lowered[one.end : other.start].strip()
        is_linked = link in lists["value_range_links", "value_rival_links"] or link == "and"
        if is_linked and "plain" in other.parts and (link != "and" or text.word_before(one.start) == "between"):
            one.parts["plain"] = "yes"
            if int(one.parts.get("hour", 0)) % 12 <= int(other.parts.get("hour", 0)) % 12:
                one.parts["nearby_period"] = other.parts.get("period", "")
    return mentions


def _is_a_range(mention: ValueMention, text: ScannedText) -> bool:
    """The words "ten to five" are a time, but "10 to 5" and "from ten to five" are two."""
    start, end, parts = mention
    if "to" not in parts or parts.keys() & {"minutes", "quarter", "marked"} or parts["offset"] == "quarter":
        return False
    is_spoken = parts["offset"] in ("5", "10", "20", "25") and not text.typed[start].isdecimal()
    return not is_spoken or text.word_before(start) == "from" or bool(text.noun_after(end))


def time_forms_grammar(lists: Vocabulary) -> str:
    """A regular expression for the language's own ways to write a time, from its `time_forms` list."""
    parts = {name: rf"(?P<{name}>\d\d?)" for name in ("hour", "minute", "offset")}
    parts["period"] = f"(?P<period>{any_of(lists.meanings('time_periods'))})"
    return rf"(?<![\w/$£€#]|\d[.,:])(?:{'|'.join(any_form(lists.words['time_forms'], parts))})(?![\w@/%]|[.,:]\d)"


def _clock_grammar(lists: Vocabulary, offset: str = "") -> str:
    minute = r"(?:(?P<marked>:)|[. ]|(?P<h>h))?(?P<minute>\d\d)(?:(?<=:\d\d):\d\d)?|(?P<marked>\soh\s)(?P<minute>\d)"
    figures = rf"(?P<hour>\d\d?)(?:(?:{minute})(?:\s?(?P<h>hrs|hours|h))?|(?P<h>h))?(?P<marked>\s?o\W?\s?clock|-?ish)?"
    half_day = any_of(lists.meanings("time_periods"))
    period = rf"(?:\s?|\sin\sthe\s)(?P<period>[ap](?:m|\.\s?m\.?))|\s(?:in\sthe|at)\s(?P<period>{half_day})"
    clock = rf"(?:12\s)?(?:noon|midday|(?P<midnight>midnight))|{figures}(?:{period}){{0,2}}"
    return rf"(?<![\w/$£€#]|\d[.,:]|\p{{L}}{{3}}-){offset}(?:{clock})(?![\w@/%]|[.,:]\d|-\p{{L}})"


def _offset_grammar(lists: Vocabulary) -> str:
    way = r"(?P<minutes>\smin(?:ute)?s?)?\s(?:past|after|(?P<to>to|till?|before|(?<=quarter\s)of))\s"
    return _clock_grammar(lists, rf"(?:(?:a\s)?(?P<offset>quarter|half|\d\d?){way}|(?P<offset>half)\s)")
