"""What a value's unit, neighbours and conversation say about it, in bots of several trades."""

from datetime import date

import pytest

from supportbot.config.fields import Field
from supportbot.understanding.facts import Extractor
from tests.support.chatting import conventions

CITIES = ["Oslo", "Rome", "Nice"]
ACCOUNTS = ["checking", "savings"]
A, B = "ida@example.org", "ida.berg@example.net"
BOTS = {
    "rail": {
        "origin": Field(type="choice", choices=CITIES, ask="Where from?"),
        "stop": Field(type="choice", choices=CITIES, ask="Where to?"),
        "outward": Field(type="date", ask="When do you leave?"),
        "return_date": Field(type="date", ask="When do you come back?"),
        "passengers": Field(type="number", ask="How many are travelling?"),
        "carriage": Field(type="choice", choices=["standard", "business", "first"]),
    },
    "club": {
        "name": Field(type="name"),
        "email": Field(type="email"),
        "new_email": Field(type="email"),
        "plan": Field(type="choice", choices=["basic", "plus", "green", "fixed"]),
        "pause": Field(type="number", ask="For how many months?"),
        "new_date": Field(type="date"),
    },
    "hotel": {
        "arrival": Field(type="date"),
        "departure": Field(type="date"),
        "rooms": Field(type="number"),
        "guests": Field(type="number"),
    },
    "clinic": {
        "first_name": Field(type="name"),
        "last_name": Field(type="name"),
        "date_of_birth": Field(type="date"),
        "visit": Field(type="date", ask="When would you like to come in?"),
        "age": Field(type="number"),
    },
    "bank": {
        "from_account": Field(type="choice", choices=ACCOUNTS),
        "to_account": Field(type="choice", choices=ACCOUNTS),
        "amount": Field(type="money"),
        "payee": Field(type="name"),
        "charge_date": Field(type="date", ask="When were you charged?"),
    },
}
EXTRACTORS = {bot: Extractor(fields, conventions()) for bot, fields in BOTS.items()}


def extract(bot: str, text: str, asked: str | None = None, **known):
    return EXTRACTORS[bot].extract(text, today=date(2026, 3, 11), asked=asked, wanted=list(BOTS[bot]), known=known)


def facts(bot: str, text: str, asked: str | None = None, **known) -> dict:
    found = extract(bot, text, asked, **known).found
    assert len({each.field for each in found}) == len(found)
    return {each.field: each.value for each in found}


@pytest.mark.parametrize(
    ("bot", "asked", "text"),
    [
        ("club", "pause", "10 days"), ("club", "pause", "two years"), ("club", "pause", "4 or 5"),
        ("club", "pause", "4 months or 5"), ("club", "pause", "1 year and 2 months"), ("club", "pause", "3 and a half"),
        ("club", "pause", "more than 4 months"), ("club", None, "pause it, I've got 3 exams"),
        ("club", None, "I've been with you 9 months"), ("club", None, "stop it for 4 or 5 months"),
        ("rail", "passengers", "3 adults and 2 infants"), ("rail", "passengers", "me plus 3"),
        ("rail", None, "book train 512"), ("hotel", None, "no towels in room 31"), ("clinic", "age", "9 months"),
        ("clinic", None, "my pulse is 88"), ("bank", None, "post it to flat 9"), ("bank", "amount", "40 or 50 euros"),
    ],
)  # fmt: skip
def test_a_number_of_something_else_or_with_a_rival_is_no_answer(bot, asked, text):
    assert facts(bot, text, asked) == {}


def test_a_number_of_the_right_thing_is_an_answer():
    assert facts("club", "4 more months", "pause") == facts("club", "4, I have 3 exams", "pause") == {"pause": 4}
    assert facts("hotel", "2 large rooms for 5 people") == {"rooms": 2, "guests": 5}
    assert facts("hotel", "2 rooms", "guests") == {"rooms": 2}
    assert [(each.value, each.confidence < 1) for each in extract("rail", "3 adults", "passengers").found] == [
        (3, True)
    ]
    assert extract("club", "10 days", "pause").invalid == ("pause",)


@pytest.mark.parametrize(
    ("text", "day", "is_guess"),
    [
        ("the 20th", "2026-06-20", True), ("the 2nd", "2026-07-02", True), ("sunday", "2026-06-14", True),
        ("19 June", "2026-06-19", False), ("tomorrow", "2026-03-12", True),
    ],
)  # fmt: skip
def test_the_end_of_a_period_is_read_from_its_start(text, day, is_guess):
    (found,) = extract("rail", text, "return_date", outward="2026-06-10").found
    assert (found.field, found.value, found.confidence < 1) == ("return_date", day, is_guess)


def test_an_end_just_before_the_start_is_not_put_off_for_a_year():
    assert extract("rail", "8 June", "return_date", outward="2026-06-10").invalid == ("return_date",)


def test_the_question_gives_the_tense():
    assert facts("clinic", "the 9th", "visit", date_of_birth="1980-05-03") == {"visit": "2026-04-09"}
    assert facts("bank", "I'd like the one of 2 March back") == {"charge_date": "2026-03-02"}


@pytest.mark.parametrize(
    ("bot", "asked", "text"),
    [
        ("club", None, "my class is on 2 April and I have to move it"), ("club", None, "move my 2 April class"),
        ("clinic", None, "my last check-up was on 3 February"), ("clinic", "visit", "any day but friday"),
        ("clinic", "visit", "thursday or friday"), ("clinic", "date_of_birth", "yesterday"),
    ],
)  # fmt: skip
def test_a_date_that_is_only_mentioned_is_no_answer(bot, asked, text):
    assert facts(bot, text, asked) == {}


@pytest.mark.parametrize(
    ("bot", "asked", "text"),
    [
        ("rail", None, "this is my first trip"), ("rail", "carriage", "first time for me"),
        ("rail", None, "I have to ask my wife first"), ("rail", None, "it's a business meeting"),
        ("rail", "origin", "nice to talk to you"), ("club", None, "sign me up, plus I need a locker"),
        ("club", None, "how do basic and plus compare"), ("club", "plan", "what does basic include?"),
        ("club", None, "the green light blinks"), ("club", None, "I want the shower fixed"),
        ("club", None, "I'm Epileptic and want to join"), ("club", None, "Hi, I'm Coeliac"),
        ("bank", None, "my name is Ida Berg"),
    ],
)  # fmt: skip
def test_a_word_in_another_sense_is_no_value(bot, asked, text):
    assert facts(bot, text, asked) == {}


@pytest.mark.parametrize(
    ("bot", "text", "expected"),
    [
        ("rail", "a ticket to Nice from Oslo in first", {"origin": "Oslo", "stop": "Nice", "carriage": "first"}),
        ("rail", "on 2 May returning 9 May", {"outward": "2026-05-02", "return_date": "2026-05-09"}),
        ("rail", "back 9 May, departing 2 May", {"outward": "2026-05-02", "return_date": "2026-05-09"}),
        ("rail", "leaving 2 May and returning Friday", {"outward": "2026-05-02", "return_date": "2026-05-08"}),
        ("rail", "I was born in Rome", {}),
        ("hotel", "from 2 May to 9 May", {"arrival": "2026-05-02", "departure": "2026-05-09"}),
        ("hotel", "arriving 2 May leaving 9 May", {"arrival": "2026-05-02", "departure": "2026-05-09"}),
        ("bank", "into savings from checking", {"from_account": "checking", "to_account": "savings"}),
        ("club", f"update my email {B}", {"new_email": B}),
        ("club", f"update my email {A} to {B}", {"email": A, "new_email": B}),
        ("club", f"I'm locked out of {A}, try {B}", {"email": A, "new_email": B}),
        ("club", "I can't make 2 April, could I come 9 April", {"new_date": "2026-04-09"}),
        ("club", "I'm on basic and want plus", {"plan": "plus"}),
    ],
)
def test_values_of_one_type_find_their_fields(bot, text, expected):
    assert facts(bot, text) == expected


def test_a_correction_stays_with_its_field():
    assert {each.field for each in extract("rail", "2 May, sorry, 3 May", "outward").found} == {"outward"}
    assert facts("rail", "change the departure to 3 May", "return_date", outward="2026-05-02") == {
        "outward": "2026-05-03"
    }


def test_a_dictated_address_may_start_with_a_common_word():
    assert facts("club", "info at example dot org", "email") == {"email": "info@example.org"}
    assert facts("club", "it's at example dot org", "email") == {}


def test_a_surname_may_come_first():
    assert facts("club", "de Wit, Anouk", "name") == {"name": "Anouk de Wit"}
    assert facts("club", "Anouk, thanks", "name") == {"name": "Anouk"}


@pytest.mark.parametrize(
    ("text", "asked", "known", "first", "last"),
    [
        ("my name is Anouk de Wit", None, {}, "Anouk", "de Wit"),
        ("Noor Haddad", "first_name", {}, "Noor", "Haddad"),
        ("Haddad, Noor", "first_name", {}, "Noor", "Haddad"),
        ("Noor Haddad", "last_name", {"first_name": "Noor"}, "Noor", "Haddad"),
        ("Ruiz Paz", "last_name", {"first_name": "Ana"}, None, "Ruiz Paz"),
        ("my first name is Ana Sofia", None, {}, "Ana Sofia", None),
        ("I'm Mrs Haddad", None, {}, None, "Haddad"),
    ],
)
def test_a_full_name_is_split_when_both_parts_are_wanted(text, asked, known, first, last):
    found = facts("clinic", text, asked, **known)
    assert (found.get("first_name"), found.get("last_name")) == (first, last)


def test_a_bound_on_an_amount_is_a_guess():
    (found,) = extract("bank", "a bit more than 60 euros", "amount").found
    assert found.confidence < 1
