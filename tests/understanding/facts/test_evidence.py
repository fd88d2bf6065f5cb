"""Which field gets a value, and on what evidence."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supportbot import language
from supportbot.config.fields import Field
from supportbot.fields import kinds_of
from supportbot.understanding.facts import Extraction, Extractor
from tests.support.chatting import conventions

FIELDS = {
    "name": Field(type="name"),
    "email": Field(type="email"),
    "new_email": Field(type="email"),
    "phone": Field(type="phone"),
    "order_id": Field(pattern=r"ORD-\d{5}", label="order number"),
    "code": Field(pattern=r"\d{6}", secret=True, label="verification code"),
    "account_number": Field(),
    "amount": Field(type="money"),
    "seats": Field(type="number"),
    "start_date": Field(type="date"),
    "end_date": Field(type="date"),
    "plan": Field(type="choice", choices=["Basic", "Pro", "Enterprise"]),
    "device": Field(type="choice", choices={"iPhone": ["ios"], "Android": [], "Windows": ["pc"], "web": ["browser"]}),
    "details": Field(),
}
EXTRACTOR = Extractor(FIELDS, conventions())
A, B = "ida@example.org", "ida.berg@example.net"


def extract(text: str, extractor: Extractor = EXTRACTOR, **context) -> Extraction:
    return extractor.extract(text, today=date(2026, 3, 11), **context)


def facts(text: str, extractor: Extractor = EXTRACTOR, **context) -> dict:
    return {each.field: each.value for each in extract(text, extractor, **context).found}


def bot(**fields: Field) -> Extractor:
    return Extractor(fields, conventions())


def test_several_values_in_one_message():
    text = f"I'm Ida Berg ({A.upper()}, +46 70 123 45 67). You took €12,50 for ord-20417 on my iphone."
    assert facts(text) == {
        "name": "Ida Berg",
        "email": A,
        "phone": "+46 70 123 45 67",
        "amount": {"amount": "12.50", "currency": "EUR"},
        "order_id": "ORD-20417",
        "device": "iPhone",
    }


def test_a_field_may_be_given_twice():
    assert [each.value for each in extract("ORD-20417,ORD-20418").found] == ["ORD-20417", "ORD-20418"]


@pytest.mark.parametrize(
    ("text", "context", "expected"),
    [
        (A, {}, {"email": A}),
        (A, {"wanted": ["new_email"]}, {"email": A}),
        (B, {"asked": "new_email", "known": {"email": A}}, {"new_email": B}),
        (f"change my email to {B}", {"asked": "email"}, {"new_email": B}),
        (f"update my address from {A} to {B}", {}, {"email": A, "new_email": B}),
        (f"replace {A} with {B}", {}, {"email": A, "new_email": B}),
        (f"my new email is {B}, the old one was {A}", {}, {"email": A, "new_email": B}),
        (f"old: {A} new: {B}", {}, {"email": A, "new_email": B}),
        (f"I'm {A} and I want to switch it to {B}", {}, {"email": A, "new_email": B}),
        (f"my current email is {A}", {"asked": "new_email"}, {"email": A}),
        (f"{B} is my new address", {}, {"new_email": B}),
        (f"I have a new email. It's {B}", {"asked": "email"}, {"new_email": B}),
        (f"my email is now {B}", {}, {"new_email": B}),
        (f"I changed my password so send the code to {A}", {}, {"email": A}),
        (f"I want to upgrade my account with {A}", {}, {"email": A}),
        (f"your records have {A}", {}, {"email": A}),
        (f"your email is {A}, right?", {}, {}),
        (f"I'm new, {A}", {}, {"email": A}),
        (f"I want to change my plan, my email is {A}", {}, {"email": A}),
        (f"oops, I meant {B}", {"known": {"email": A, "new_email": "x@example.org"}}, {"new_email": B}),
        (f"oops, I meant {B}", {"known": {"new_email": "x@example.org", "email": A}}, {"email": B}),
        (f"not {A}, {B}", {"known": {"email": A, "new_email": "x@example.org"}}, {"email": B}),
        (f"send the receipt to {A}", {}, {"email": A}),
        (f"I'm writing from {A}", {}, {"email": A}),
        (f"my husband's email is {A}", {"asked": "email"}, {}),
        (f"I got an email from {A}", {}, {}),
        (f"I emailed {A} twice", {}, {}),
        (f"someone changed my email to {B}", {}, {}),
        ("noreply@example.org keeps writing", {}, {}),
    ],
)
def test_two_fields_of_one_type(text, context, expected):
    assert facts(text, **context) == expected


def test_a_new_name_and_a_new_phone_number():
    profile = bot(**{f"{age}{kind}": Field(type=kind) for age in ("", "new_") for kind in ("name", "phone")})
    assert facts("change my name from Ida Berg to Ida Lund", profile) == {"name": "Ida Berg", "new_name": "Ida Lund"}
    assert facts("change my name to ida lund", profile, asked="name") == {"new_name": "ida lund"}
    assert facts("change the name on my account to Ida Lund", profile) == {"new_name": "Ida Lund"}
    assert facts("my new name is Ida Lund", profile) == {"new_name": "Ida Lund"}
    assert facts("change it to Ida Lund", profile, asked="new_name") == {"new_name": "Ida Lund"}
    assert facts("it should be Ida Lund", profile, asked="new_name") == {"new_name": "Ida Lund"}
    assert facts("update my number to 4155552671", profile) == {"new_phone": "4155552671"}


def test_a_new_address_with_no_field_for_it_goes_nowhere():
    shop = bot(email=Field(type="email"))
    assert facts(f"change my email to {B}", shop, asked="email") == {}
    assert facts(f"sorry, change that to {B}", shop, known={"email": A}) == {"email": B}


def test_fields_are_told_apart_by_the_words_of_their_names():
    two = bot(billing_email=Field(type="email"), shipping_email=Field(type="email"))
    expected = {"billing_email": A, "shipping_email": B}
    assert facts(f"{B} for delivery and {A} for invoices", two) == expected
    assert facts(f"billing {A} shipping {B}", two) == expected
    assert facts(A, two) == {}
    party = bot(adults=Field(type="number"), children=Field(type="number"))
    assert facts("2 adults 3 children", party) == facts("adults: 2 children: 3", party) == {"adults": 2, "children": 3}
    person = bot(first_name=Field(type="name"), last_name=Field(type="name"))
    assert facts("first name Ida, last name Berg", person) == {"first_name": "Ida", "last_name": "Berg"}


def test_a_field_about_somebody_else_takes_only_their_details():
    gift = bot(recipient_email=Field(type="email"))
    assert facts(f"I'm {A}", gift) == {}
    assert facts(f"her email is {B}", gift) == {"recipient_email": B}


@pytest.mark.parametrize("text", ["from 3 April to 7 April", "3-7 April", "April 3 - 7", "between April 3 and April 7"])
def test_a_range_of_dates(text):
    assert facts(text, wanted=["start_date", "end_date"]) == {"start_date": "2026-04-03", "end_date": "2026-04-07"}


@pytest.mark.parametrize(
    ("text", "context", "expected"),
    [
        ("482913", {}, {}),
        ("482 913", {"asked": "code"}, {"code": "482913"}),
        ("the code is 482913", {}, {"code": "482913"}),
        ("the code for my account is 482913", {"asked": "code"}, {"code": "482913"}),
        ("I get error code 482913", {"asked": "code"}, {}),
        ("my account number is 482913", {"asked": "code"}, {"account_number": "482913"}),
        ("my account number is 4471", {}, {"account_number": "4471"}),
        ("sure, 4471", {"asked": "account_number"}, {"account_number": "4471"}),
        ("I think it's AB-99120 but check", {"asked": "account_number"}, {"account_number": "AB-99120"}),
        ("my zip is 90210", {"asked": "account_number"}, {}),
        ("I opened it in 2019", {"asked": "account_number"}, {}),
        ("ORD-20417", {"asked": "account_number"}, {"order_id": "ORD-20417"}),
        ("20417", {"asked": "order_id"}, {"order_id": "ORD-20417"}),
        ("it's ord 20417", {"asked": "order_id"}, {"order_id": "ORD-20417"}),
        ("order #20417 is late", {}, {"order_id": "ORD-20417"}),
        ("WORD-20417 ORD-204170 ORD-20417-B", {}, {}),
        ("see https://example.org/orders/ORD-20417", {}, {"order_id": "ORD-20417"}),
        ("I need 5 seats", {}, {"seats": 5}),
        ("I have 5", {}, {}),
        ("I've waited 5 days", {"asked": "seats"}, {}),
        ("I paid $5 on 3 March", {"asked": "seats"}, {"amount": {"amount": "5.00", "currency": "USD"}}),
        ("no, make it 6", {"wanted": ["seats"], "known": {"seats": 5}}, {"seats": 6}),
        ("it broke 6 of my files", {"wanted": ["seats"], "known": {"seats": 5}}, {}),
        ("it says 500", {"asked": "details", "wanted": ["details", "seats"]}, {}),
        ("12", {"wanted": ["seats", "amount"]}, {}),
        ("it broke yesterday", {}, {}),
        ("tomorrow", {"wanted": ["start_date", "end_date"]}, {}),
        ("a basic question about the web", {}, {}),
        ("the basic plan", {}, {"plan": "Basic"}),
        ("downgrade from Pro to Basic", {"wanted": ["plan"]}, {"plan": "Basic"}),
        ("upgrade to pro", {"wanted": ["plan"]}, {"plan": "Pro"}),
        ("it crashes on Windows", {}, {"device": "Windows"}),
        ("my pc", {"asked": "device"}, {"device": "Windows"}),
        ("andriod", {"asked": "device"}, {"device": "Android"}),
        ("andriod", {}, {}),
        ("the second one", {"asked": "plan"}, {"plan": "Pro"}),
        ("3", {"asked": "plan"}, {"plan": "Enterprise"}),
        ("last one please", {"asked": "plan"}, {"plan": "Enterprise"}),
        ("first, what does it cost?", {"asked": "plan"}, {}),
        ("one second", {"asked": "plan"}, {}),
        ("android@example.org", {"asked": "device"}, {"email": "android@example.org"}),
        ("[card ending 1111]", {"asked": "account_number"}, {}),
    ],
)
def test_a_value_needs_evidence_to_match_how_ordinary_it_is(text, context, expected):
    assert facts(text, **context) == expected


def test_a_value_that_only_the_task_speaks_for_is_a_guess():
    assert [each.confidence < 1 for each in extract("we are 12", wanted=["seats"]).found] == [True]
    assert [each.confidence for each in extract("we are 12", asked="seats").found] == [1]


@pytest.mark.parametrize(
    "text",
    ["not {a}, {b}", "{b}, not {a}", "{b} instead of {a}", "it isn't {a}, it's {b}", "{a} was a typo, use {b}"],
)
@pytest.mark.parametrize(
    ("field", "a", "b"),
    [("order_id", "ORD-20417", "ORD-20418"), ("email", A, B), ("plan", "Basic", "Pro"), ("seats", 4, 5)],
)
def test_a_denied_value_is_set_apart(text, field, a, b):
    extraction = extract(text.format(a=a, b=b), wanted=[field], known={field: a})
    assert [(each.field, each.value) for each in extraction.found] == [(field, b)]
    assert [(each.field, each.value) for each in extraction.denied] == [(field, a)]


def test_a_complaint_denies_nothing():
    assert facts("I don't want ORD-20417 any more") == {"order_id": "ORD-20417"}
    assert facts("I did not get ORD-20417 and it's not working on Android") == {
        "order_id": "ORD-20417",
        "device": "Android",
    }


@pytest.mark.parametrize(
    ("text", "asked", "field"),
    [
        ("use ida@@home", None, "email"),
        ("ida@home", "email", "email"),
        ("ida.example.org", "email", "email"),
        ("ORD-77", None, "order_id"),
        ("7712", "order_id", "order_id"),
        ("48291", "code", "code"),
        ("30 February", "start_date", "start_date"),
        ("04/05/2026", "start_date", "start_date"),
        ("12345", "phone", "phone"),
    ],
)
def test_a_failed_attempt_is_reported(text, asked, field):
    assert extract(text, asked=asked) == Extraction(invalid=(field,))


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        (f"Refund it, my email address is {A}", "Refund it, "),
        ("Refund order ORD-20417", "Refund order "),
        (f"Change my email to {B}", "Change my email to "),
        (f"My new email is {B}", "My new email is "),
    ],
)
def test_the_lead_in_never_holds_a_request(text, rest):
    (found,) = extract(text).found
    assert text[: found.lead] + text[found.end :] == rest


def test_identifiers_are_known_by_name_or_label():
    identifiers = dict.fromkeys(("account_number", "orderId", "postcode", "username"), Field())
    identifiers["booking"] = Field(label="booking reference")
    sentences = dict.fromkeys(("error_text", "reason", "code_problem"), Field())
    kinds = kinds_of(identifiers | sentences, conventions())
    assert [name for name, kind in kinds.items() if kind.takes_any_text] == list(sentences)


def test_word_lists_can_be_replaced():
    words = {**language.words(), "name_declarations": ["me llamo"]}
    assert facts("me llamo Inés Paz", Extractor({"name": Field(type="name")}, conventions(words))) == {
        "name": "Inés Paz"
    }


PIECES = [
    *"0139 ,./-$@'\n²٣İſ",
    "ORD-",
    "20417",
    A,
    "my name is ",
    "Ida ",
    "May ",
    "not ",
    " to ",
    "two ",
    "first",
    " days ago",
    "pro",
    "k",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), st.sampled_from([None, *FIELDS]))
def test_no_character_serves_two_fields(text, asked):
    end = 0
    for found in extract(text, asked=asked, wanted=list(FIELDS)).found:
        assert end <= found.lead <= found.start < found.end <= len(text)
        end = found.end
