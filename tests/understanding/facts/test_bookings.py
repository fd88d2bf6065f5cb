"""Days, times and numbers, as they are given and corrected in the course of a booking."""

from datetime import date

import pytest

from supportbot.config.fields import Field
from supportbot.understanding.facts import Extraction, Extractor
from tests.support.chatting import conventions

WEDNESDAY = date(2026, 3, 11)
FIELDS = {
    "day": Field(type="date", ask="Which day would suit you?"),
    "time": Field(type="time"),
    "players": Field(type="number", ask="How many people are playing?"),
    "away_from": Field(type="date", cues=["from"]),
    "away_until": Field(type="date", cues=["to", "until"]),
    "fee": Field(type="money"),
    "phone": Field(type="phone"),
    "guest": Field(type="name"),
    "new_name": Field(type="name"),
    "email": Field(type="email"),
    "new_email": Field(type="email"),
    "kit": Field(type="choice", choices=["racket", "shuttle", "towel"]),
    "locker": Field(pattern=r"LK-\d{3}"),
    "renewal": Field(type="date", when="future"),
    "injury": Field(type="date", when="past"),
}
EXTRACTOR = Extractor(FIELDS, conventions())
COURT, LEAVE = ["day", "time", "players"], ["away_from", "away_until"]
BOOKED = {"day": "2026-03-14", "time": "19:00", "players": 2}


def extract(text: str, asked: str | None = None, wanted=COURT, **known) -> Extraction:
    return EXTRACTOR.extract(text, today=WEDNESDAY, asked=asked, wanted=wanted, known=known)


def values(text: str, asked: str | None = None, wanted=COURT, **known) -> list:
    return [each.value for each in extract(text, asked, wanted, **known).found]


@pytest.mark.parametrize(
    ("text", "time", "is_guess"),
    [
        ("8 pm", "20:00", False), ("845PM", "20:45", False), ("8.05 a.m.", "08:05", False), ("21:10", "21:10", False),
        ("17h20", "17:20", False), ("0715 hours", "07:15", False), ("07:40", "07:40", False), ("noon", "12:00", False),
        ("12 am", "00:00", False), ("ten to midnight", "23:50", False), ("2 at night", "02:00", False),
        ("twenty past three", "15:20", False), ("a quarter to one", "12:45", False), ("night 9:40", "21:40", False),
        ("half past eight in the morning", "08:30", False), ("four o'clock", "16:00", False),
        ("nine oh five pm", "21:05", False), ("eleven forty-five", "11:45", False), ("3", "15:00", False),
        ("9:20", "09:20", True), ("half six", "18:30", True), ("8ish", "08:00", True), ("4 pm PST", "16:00", True),
    ],
)  # fmt: skip
def test_times(text, time, is_guess):
    (found,) = extract(text, "time").found
    assert (found.field, found.value, found.confidence < 1) == ("time", time, is_guess)


@pytest.mark.parametrize("text", ["26:10", "4:61", "15 am", "3 or 4", "1-3pm", "10 to 4"])
def test_what_is_not_one_time_is_invalid(text):
    assert extract(text, "time") == Extraction(invalid=("time",))


@pytest.mark.parametrize("text", ["one sec", "for 3 hours", "any time after 4 pm", "good morning"])
def test_what_is_no_time_is_left(text):
    assert values(text, "time") == []


def test_a_corrected_time_stays_in_its_half_of_the_day():
    assert values("sorry, 8:15", **BOOKED) == ["20:15"]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("the 26th suits me", "2026-03-26"), ("the 9th", "2026-04-09"), ("27", "2026-03-27"),
        ("the twenty-ninth of this month", "2026-03-29"), ("the 2nd of next month", "2026-04-02"),
        ("next Tuesday", "2026-03-17"), ("Friday of this week", "2026-03-13"), ("Tue 17th", "2026-03-17"),
        ("a week from tomorrow", "2026-03-19"), ("February 2", "2027-02-02"),
        ("Tuesday the 18th", None), ("a week on Monday", None), ("the third Sunday in May", None),
        ("the 2nd court", None),
    ],
)  # fmt: skip
def test_days(text, day):
    assert values(text, "day") == ([day] if day else [])


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("June 8-19", "06-08", "06-19"), ("8 to 19 Jun", "06-08", "06-19"), ("June 8th-19th", "06-08", "06-19"),
        ("29-2 May", "04-29", "05-02"), ("April 29 - 2", "04-29", "05-02"), ("4/20 to 4/27", "04-20", "04-27"),
        ("Friday-Tuesday", "03-13", "03-17"), ("from tomorrow through the 2nd", "03-12", "04-02"),
    ],
)  # fmt: skip
def test_a_range_fills_two_fields_in_order(text, start, end):
    found = [(each.field, each.value) for each in extract(text, wanted=LEAVE).found]
    assert found == [("away_from", f"2026-{start}"), ("away_until", f"2026-{end}")]


def test_a_range_fills_fields_whose_names_do_not_tell_which_end_they_are():
    extractor = Extractor({"opening": Field(type="date"), "closing": Field(type="date")}, conventions())
    found = extractor.extract("6 to 9 May 2028", today=WEDNESDAY, wanted=["opening", "closing"]).found
    assert [(each.field, each.value) for each in found] == [("opening", "2028-05-06"), ("closing", "2028-05-09")]


@pytest.mark.parametrize(
    ("text", "renewal", "injury"),
    [
        ("Monday", "2026-03-16", "2026-03-09"), ("the 20th", "2026-03-20", "2026-02-20"),
        ("1 October", "2026-10-01", "2025-10-01"), ("today", "2026-03-11", "2026-03-11"),
        ("yesterday", None, "2026-03-10"), ("2026-05-01", "2026-05-01", None),
    ],
)  # fmt: skip
def test_when_steers_a_date_and_refuses_the_wrong_side(text, renewal, injury):
    for name, day in (("renewal", renewal), ("injury", injury)):
        extraction = extract(text, name, [name])
        assert ([each.value for each in extraction.found], extraction.invalid) == (
            ([day], ()) if day else ([], (name,))
        )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nope, 5 people at ten past 4 on the 19th", {"players": 5, "time": "16:10", "day": "2026-03-19"}),
        ("April 2 18:40, 3 people", {"day": "2026-04-02", "time": "18:40", "players": 3}),
        ("3 people at 5", {"players": 3, "time": "17:00"}),
        ("for six thanks", {"players": 6}),
        ("move it to next Monday", {"day": "2026-03-16"}),
        ("from 2 to 4 people", {"players": 4}),
        ("I'd prefer tonight at 9", {"day": "2026-03-11", "time": "21:00"}),
        ("no, 2 more people", {}),
        ("yes, and is the cafe open on Sunday?", {}),
        ("fine, my niece is 9", {}),
    ],
)
def test_corrections_at_a_confirmation(text, expected):
    assert {each.field: each.value for each in extract(text, **BOOKED).found} == expected


@pytest.mark.parametrize(
    ("text", "denied"),
    [
        ("Thursday, oops, I meant Friday", []), ("Thursday. No, Friday", []), ("switch from Thursday to Friday", []),
        ("Friday rather than Thursday", ["2026-03-12"]), ("Thursday won't work, try Friday", ["2026-03-12"]),
    ],
)  # fmt: skip
def test_a_correction_within_a_message_is_settled(text, denied):
    assert values(text, "day") == ["2026-03-13"]
    assert [each.value for each in extract(text, "day").denied] == denied


def test_several_values_for_one_field_are_all_found():
    assert values("towel, racket and shuttle", "kit") == ["towel", "racket", "shuttle"]
    assert values("LK-101. Wait, LK-102 too") == values("LK-101 and LK-102 and LK-101") == ["LK-101", "LK-102"]
    assert extract("towel or racket", "kit").invalid == ("kit",)
    assert [each.confidence < 1 for each in extract("LK-101 or LK-102").found] == [True, True]


@pytest.mark.parametrize(
    ("text", "amount"),
    [("nine euros ninety", "9.90"), ("six pounds and 25 please", "6.25"), ("8 dollars 10 days ago", "8.00"),
     ("one ninety", None), ("half a million", None)],
)  # fmt: skip
def test_spoken_amounts(text, amount):
    assert [each["amount"] for each in values(text, "fee", ["fee"])] == ([amount] if amount else [])


@pytest.mark.parametrize("text", ["{} 8-6 most days", "{} 24/7", "{} 11:30", "after 4 {}", "{} 3pm"])
@pytest.mark.parametrize("phone", ["212-555-0142", "(212) 555-0142"])
def test_a_phone_number_beside_other_digits(text, phone):
    assert values(text.format(phone), "phone", ["phone"]) == [phone]


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("my name is Noor Haddad", "guest"), ("my name is now Noor Haddad", "new_name"),
        ("my name has changed to Noor Haddad", "new_name"), ("my name is Noor Haddad now", "new_name"),
        ("pls udpate my email to n@example.org", "new_email"), ("address swiched to n@example.org", "new_email"),
        ("I'd like my email to be n@example.org", "new_email"), ("it was charged to n@example.org", "email"),
    ],
)  # fmt: skip
def test_a_new_detail_is_told_from_the_identifying_one(text, field):
    assert [each.field for each in extract(text, wanted=["new_name", "new_email"]).found] == [field]


def test_a_signature_does_not_replace_a_known_name():
    assert values("Hello, the net is torn.\nRegards,\nNoor", guest="Noor Haddad") == []
