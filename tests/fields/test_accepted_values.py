"""What each type accepts."""

from datetime import date

import pytest

from supportbot.config.fields import Field
from supportbot.understanding.facts import Extractor
from tests.support.chatting import conventions

WEDNESDAY = date(2026, 3, 11)


def answer(field: Field, text: str, name: str = "it", **settings):
    found = Extractor({name: field}, conventions(**settings)).extract(text, today=WEDNESDAY, asked=name).found
    assert len(found) <= 1
    return found[0].value if found else None


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("$49", "49.00", "USD"), ("30 quid", "30.00", "GBP"), ("1,234.50", "1234.50", None),
        ("1.234,50 €", "1234.50", "EUR"), ("1 234,50 zł", "1234.50", "PLN"), ("€1.200", "1200.00", "EUR"),
        ("CHF 1'250.75", "1250.75", "CHF"), ("Rs. 1,23,456", "123456.00", "INR"), ("about 2k", "2000.00", None),
        ("$1.5k", "1500.00", "USD"), ("usd20", "20.00", "USD"), ("CA$15", "15.00", "CAD"), ("$15 CAD", "15.00", "CAD"),
        ("two hundred and five euros", "205.00", "EUR"), ("a hundred bucks", "100.00", "USD"), ("50p", "0.50", "GBP"),
        ("twenty-five dollars and ten cents", "25.10", "USD"), ("$9.99/month", "9.99", "USD"), ("$.99", "0.99", "USD"),
        ("it was 18.40 on 3 March at 10:30", "18.40", None), ("2 charges of £7", "7.00", "GBP"), ("٤٥", "45.00", None),
        ("a 20-dollar fee", "20.00", "USD"), ("3 million yen", "3000000.00", "JPY"), ("12,5", "12.50", None),
        ("5 pounds 50", "5.50", "GBP"), ("invoice 1002 for 49", "49.00", None), ("40 in euros", "40.00", "EUR"),
        ("$8 Australian", "8.00", "AUD"), ("ten dollars Canadian", "10.00", "CAD"), ("$8 in cash", "8.00", "USD"),
    ],
)  # fmt: skip
def test_money(text, amount, currency):
    assert answer(Field(type="money"), text) == {"amount": amount, "currency": currency}


@pytest.mark.parametrize(
    "text", ["3 days ago", "the blue one", "2 items", "20%", "on 3 March", "v1.2.3", "five twenty", "-5"]
)
def test_no_money(text):
    assert answer(Field(type="money"), text) is None


@pytest.mark.parametrize(("text", "is_valid"), [("€5", True), ("5", True), ("five euros", True), ("£5", False)])
def test_a_field_may_take_one_currency(text, is_valid):
    value = answer(Field(type="money", currency="eur"), text)
    assert value == ({"amount": "5.00", "currency": "EUR"} if is_valid else None)


def test_a_corrected_amount_keeps_its_currency():
    extractor, known = Extractor({"tip": Field(type="money")}, conventions()), {"amount": "15.00", "currency": "GBP"}
    [found] = extractor.extract("make it 25", today=WEDNESDAY, wanted=["tip"], known={"tip": known}).found
    assert found.value == {"amount": "25.00", "currency": "GBP"}


def test_a_count_is_never_negative_though_another_number_may_be():
    assert answer(Field(type="number", ask="For how many months?"), "-2") is None
    assert answer(Field(type="number"), "-2", name="temperature") == -2


def test_a_pattern_narrows_any_type():
    staff = Field(type="email", pattern=r".+@example\.org")
    assert (answer(staff, "ida@example.org"), answer(staff, "ida@example.net")) == ("ida@example.org", None)


def test_the_dollar_is_the_regions_own():
    assert answer(Field(type="money"), "$5", region="AU") == {"amount": "5.00", "currency": "AUD"}


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("7", 7), ("2.5", 2.5), ("1,200", 1200), ("-4", -4), ("just one", 1), ("forty two", 42), ("a dozen", 12),
        ("there are 3 of us", 3), ("34 years old", 34), ("one thousand two hundred", 1200), ("zero", 0),
        ("which one?", None), ("at 5pm", None), ("one moment", None), ("3-4", None), ("9" * 400, None),
    ],
)  # fmt: skip
def test_numbers(text, number):
    value = answer(Field(type="number"), text)
    assert (value, type(value)) == (number, type(number))


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2026-04-05", "2026-04-05"), ("25/12/2026", "2026-12-25"), ("12/25/26", "2026-12-25"),
        ("5.5.2026", "2026-05-05"), ("March 3rd, 2024", "2024-03-03"), ("the 3rd of march", "2026-03-03"),
        ("Friday 20 March", "2026-03-20"), ("3-Mar-25", "2025-03-03"), ("twenty-first of April", "2026-04-21"),
        ("I bought it on Dec 28", "2025-12-28"), ("today", "2026-03-11"), ("the day after tomorrow", "2026-03-13"),
        ("three days ago", "2026-03-08"), ("in 2 weeks", "2026-03-25"), ("a month ago", "2026-02-11"),
        ("last friday", "2026-03-06"), ("next monday", "2026-03-16"), ("it was on Monday", "2026-03-09"),
        ("friday next week", "2026-03-20"), ("the 15th", "2026-03-15"), ("20/3", "2026-03-20"), ("sat", "2026-03-14"),
        ("29 Feb 2028", "2028-02-29"), ("29 Feb 2026", None), ("01/02/2026", None), ("last week", None),
        ("2 may be enough", None), ("I sat down", None), ("version 1.2.10", None), ("March 2026", None),
        ("in 9999 years", None), ("one second", None), ("first, a question", None),
        ("5 may 27", "2027-05-05"), ("a week from today", "2026-03-18"), ("two days before friday", None),
    ],
)  # fmt: skip
def test_dates(text, day):
    assert answer(Field(type="date"), text) == day


def test_the_date_order_settles_what_is_ambiguous():
    days = [answer(Field(type="date"), "01/02/2026", date_order=order) for order in ("DMY", "MDY")]
    assert days == ["2026-02-01", "2026-01-02"]


def test_a_birthday_is_in_the_past_and_has_a_year():
    assert answer(Field(type="date"), "14/7/41", "date_of_birth") == "1941-07-14"
    assert answer(Field(type="date"), "14 July", "date_of_birth") is None


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("<Ida+shop@Example.co.uk>.", "ida+shop@example.co.uk"), ("'o'neil@example.ie'", "o'neil@example.ie"),
        ("jörg@müller.de", "jörg@müller.de"), ("ida at example dot org", "ida@example.org"),
        ("email:ida@example.org", "ida@example.org"), ("ida@shop.test", "ida@shop.test"), ("ida@example,com", None),
        ("ida..b@example.org", None), ("look at example.org", None), ("ida@example.org...thanks", "ida@example.org"),
    ],
)  # fmt: skip
def test_emails(text, address):
    assert answer(Field(type="email"), text) == address


@pytest.mark.parametrize(
    "phone",
    [
        "(415) 555-2671",
        "415.555.2671",
        "4155552671",
        "+44 (0)20 7946 0958",
        "+91 98765 43210",
        "07911 123456",
        "415-555-2671 ext. 12",
    ],
)
def test_a_phone_number_is_kept_as_typed(phone):
    assert answer(Field(type="phone"), f"try {phone}, after 5") == phone


@pytest.mark.parametrize(
    ("pattern", "text", "value"),
    [
        (r"^TK-\d{4}$", "about tk-1234.", "TK-1234"),
        (r"^A\d{3}$|^B\d{4}$", "it's b1234", "B1234"),
        (r"(INV|CRN)-(\d+)", "crn-7 please", "CRN-7"),
        (r"cus_[A-Z0-9]{4}", "CUS_ab12", "cus_AB12"),
        (r"[a-f0-9]{8}", "DEADBE12", "deadbe12"),
        (r"(?i)rma\d{3}", "Rma123", "rma123"),
        (r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}", "I live at sw1a 1aa", "SW1A 1AA"),
        (r"#\d{4}", "1234", "#1234"),
        (r"[A-Z0-9]{6}", "please use x7k2pq", "X7K2PQ"),
        (r"[A-Z]{6}", "qwzxpl", "QWZXPL"),
        (r"[A-Z]{6}", "cancel", None),
        (r"\d{5}", "123456", None),
        (r"\d{5}", "$12345", None),
        (r"\d{2}-\d{2}-\d{2}", "20 41 77", "20-41-77"),
        (r"[^$]{3}\d", "ab-1", "ab-1"),
        (r".{5,80}", "12 Mill Road, Leeds", "12 Mill Road, Leeds"),
    ],
)
def test_patterns(pattern, text, value):
    assert answer(Field(pattern=pattern), text) == value


@pytest.mark.parametrize(
    ("choices", "text", "choice"),
    [
        (["S", "M", "L"], "I'm an m", "M"),
        (["A", "B"], "I need a moment", None),
        (["Pro", "Pro Max"], "the pro max", "Pro Max"),
        (["store_credit", "bank_transfer"], "store credit is fine", "store_credit"),
        (["express delivery", "standard delivery"], "express", "express delivery"),
        (["express delivery", "standard delivery"], "delivery", None),
        (["2", "4", "6"], "3", None),
        (["C++", "C#"], "c#", "C#"),
        (["card", "cash"], "not cash, card", "card"),
        (["card", "cash"], "neither card nor cash", None),
        (["card", "cash"], "not card or cash", None),
    ],
)
def test_choices(choices, text, choice):
    assert answer(Field(type="choice", choices=choices), text) == choice


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("postcode", "it's EC1A 1BB thanks", "EC1A 1BB"),
        ("username", "zorro", "zorro"),
        ("username", "my username is ida_b.", "ida_b"),
        ("username", "dunno", None),
        ("reference", "where would I find that?", None),
    ],
)
def test_free_text_identifiers(name, text, value):
    assert answer(Field(), text, name) == value
