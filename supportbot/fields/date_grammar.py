"""The ways to write a date. Each mention has parts such as `day`, `month` and `weekday`, in figures."""

from itertools import pairwise

from supportbot.fields.scanned import ScannedText, ValueMention
from supportbot.fields.vocabulary import Vocabulary, any_form, any_of, has_digit

_LISTS = {"month": "date_months", "weekday": "date_weekdays", "named": "date_named_days", "unit": "date_units"}
_LISTS |= dict.fromkeys(("shift", "month_shift", "week_shift"), "date_shifts")


def dates_in(text: ScannedText) -> list[ValueMention]:
    """Finds dates. The part `weak` marks a doubtful one, `closes` the end of a range, and `length` a duration."""
    lists = text.vocabulary
    if not (has_digit(text.in_figures[0]) or lists.compiled(_date_words).search(text.lowered)):
        return []
    mentions = [each for each in text.mentions(lists.compiled(date_grammar)) if not _counts_something(each, text)]
    for start, end, parts in mentions:
        parts |= {part: lists.meanings(_LISTS[part]).of(parts[part]) or parts[part] for part in parts.keys() & _LISTS}
        is_vague = parts.keys() == {"first", "second"} or text.lowered[start:end] in lists["date_lookalikes"].texts
        if (
            parts.keys() == {"day"}
            or "length" in parts
            or (is_vague and text.word_before(start) not in ("on", "for", "from", "until"))
        ):
            parts["weak"] = "yes"
    for one, other in pairwise(mentions):
        link = text.lowered[one.end : other.start].strip()
        is_range = link in lists["value_range_links"] or (link == "and" and text.word_before(one.start) == "between")
        has_date = any(each.parts.keys() & {"month", "month_shift", "first", "ordinal"} for each in (one, other))
        if has_date and (is_range or link in ("and", "or", "&")) and text.word_before(one.start) != "at":
            _share_month_and_year(one.parts, other.parts)
        if is_range:
            other.parts["closes"] = "yes"
    return [
        each for each in mentions if each.parts.keys() - {"closes"} != {"day", "weak"} or text.fills_message(*each[:2])
    ]


def _counts_something(mention: ValueMention, text: ScannedText) -> bool:
    """Whether a number is a count or a rank, as in "4 people", "the 2nd bill" or "first of all", and not a day."""
    if not mention.parts.keys() <= {"day", "ordinal"}:
        return False
    typed = text.lowered[mention.start : mention.end]
    is_a_figure = has_digit(typed) or typed.startswith("the")
    return not is_a_figure or text.word_after(mention.end) in ("one", "of") or bool(text.noun_after(mention.end))


def _share_month_and_year(one: dict[str, str], other: dict[str, str]) -> None:
    """Shares a month and a year between two days, as in "4 to 11 May". In "28 to 3 May", the 28th is in April."""
    month = int(other.get("month", one.get("month", 0)))
    is_in_order = (int(one.get("month", month)), int(one.get("day", 0))) <= (month, int(other.get("day", 0)))
    if "month" in other and not is_in_order:
        one.setdefault("month", str((month - 2) % 12 + 1))
    for parts, source in ((one, other), (other, one)):
        parts.pop("weak", None)
        shared = source.keys() & {"month", "month_shift", "year"} if is_in_order and "day" in parts else ()
        parts |= {part: source[part] for part in shared if part not in parts}


def _date_words(lists: Vocabulary) -> str:
    return rf"\b{any_of(word for part in ('weekday', 'named', 'unit') for word in lists.meanings(_LISTS[part]))}\b"


def date_grammar(lists: Vocabulary) -> str:
    """A regular expression for every form of date. The first form that fits wins, so the longer ones come first."""
    groups = (f"(?P<{part}>{any_of(lists.meanings(name))})" for part, name in _LISTS.items())
    month, weekday, named, unit, shift, month_shift, week_shift = groups
    month += r"(?!(?<=may)\s(?:be|have|not)\b)"
    day = r"(?:the\s)?(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)?"
    nth = r"(?:the\s)?(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)"
    no_unit = rf"(?!\s?(?:[ap]\.?m|{lists.any_of('number_units')})(?!\w))"
    short_year = r"(?:\s['’]|(?<=-\p{L}+)-|\s(?=(?!1[0-2])\d\d(?!\s?[\w:-])))(?P<year>\d\d)"
    year = rf"(?:(?:\.?,?\s|[-/])(?P<year>(?:19|2[01])\d\d)|{short_year})?"
    on = rf"(?:{weekday},?\s)?"
    span = rf"(?:(?P<count>\d{{1,4}})|an?)\s{unit}"
    figures = {"day": r"(?P<day>\d\d?)(?:th)?", "month_number": r"(?P<month>\d\d?)(?:th)?", "year": r"(?P<year>\d{4})"}
    words = dict(zip(_LISTS, (month, weekday, named, unit, shift, month_shift, week_shift), strict=True))
    forms = [
        rf"{lists.any_of('date_idioms')}\b(*SKIP)(*FAIL)",
        *any_form(lists.words["date_forms"], figures | words | {"count": r"(?P<count>\d{1,4})"}),
        r"(?P<year>\d{4})(?P<by>[-/.])(?P<month>\d\d?)(?P=by)(?P<day>\d\d?)(?:t[\d:.]+z?)?",
        rf"{on}(?P<first>\d\d?)(?P<by>[-/])(?P<second>\d\d?)(?P=by)(?P<year>\d{{4}}|\d\d)",
        r"(?P<first>\d\d?)\.(?P<second>\d\d?)\.(?P<year>\d{4}|(?<=\d\d\.\d\d\.)\d\d)",  # 1.2.10 is a version.
        rf"{on}(?P<first>\d\d?)/(?P<second>\d\d?)",
        rf"{on}{day}(?:\.?\s(?:of\s|(?<=\p{{L}}\s)in\s)?|-)?{month}(?!\s\d\d?(?:st|nd|rd|th)){year}",
        rf"{on}{month}\.?\s?{day}{no_unit}{year}",
        rf"{on}{nth}\s(?:of\s)?{month_shift}\smonth|{month_shift}\smonth,?\s(?:on\s)?{nth}",
        # Asking again is better than taking the "Friday" out of "a week on Friday" or "the second Friday in May".
        rf"(?P<involved>(?:{span}\s(?:from|before|after|on)|{nth})\s(?:{shift}\s)?{weekday})",
        rf"(?P<involved>{weekday}\s(?:after\snext|before\slast|week|(?:in|of)\s(?:{month}|{span})|{shift}\smonth))",
        rf"{named}|{span}\s(?:(?P<ago>ago|back)|from\snow|(?:from\s|(?<=week\s))(?=to){named})|in\s{span}(?!\sfrom)",
        rf"{on}{nth}(?:\sof\sthe\smonth)?",
        rf"{week_shift}\sweek(?:['’]s|,)?\s(?:on\s)?{weekday}|{weekday},?\s(?:of\s)?{week_shift}\sweek",
        rf"(?:{shift}\s)?{weekday}",
        rf"(?P<length>{span}(?:\s(?:after\sthat|later))?)",
        rf"{day}{no_unit}(?:,?\s(?P<year>20\d\d))?",
    ]
    return rf"(?<![\w@/$£€#]|\d[.,:]|\b\p{{L}}+-)(?:{'|'.join(forms)})(?![\w@/]|[.,:]\d|['’]s)"
