import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import luhn

from supportbot.config.fields import Field
from supportbot.understanding.redaction import redact
from tests.support.chatting import conventions

WORDS = [conventions().vocabulary]

VISA = "4012888888881881"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("pay with 4012 8888 8888 1881.", "pay with [card ending 1881]."),
        ("3714-496353-98431", "[card ending 8431]"),
        ("４０１２\u00a0８８８８\u200b８８８８\u2009１８８１", "[card ending 1881]"),
        (f"{VISA} 09/29 737", "[card ending 1881] 09/29 [security code]"),
        (f"{VISA}0929", "[card ending 1881]"),
        (f"ref 77 {VISA} 5105105105105100", "ref 77 [card ending 1881] [card ending 5100]"),
        (f"card{VISA}", "card[card ending 1881]"),
        ("4012 8888 8888 1882", "[card ending 1882]"),
        ("4012 8888 888 1881", "[card ending 1881]"),
        ("my visa is 401288888888188", "my visa is [card ending 8188]"),
        ("cvv 737, PIN: 9021", "cvv [security code], PIN: [PIN]"),
        ("the pin for my card is 9021", "the pin for my card is [PIN]"),
        ("send it to DE89 3704 0044 0532 0130 00 from now on", "send it to [IBAN] from now on"),
        ("gb82west12345698765432", "[IBAN]"),
        ("BE68 5390 0754 7034 then NL91ABNA0417164300", "[IBAN] then [IBAN]"),
        ("my iban is DE89 3704 0044 0532 0130 01 thanks", "my iban is [IBAN] thanks"),
        ("my password is hunter2, and it fails", "my password is [password], and it fails"),
        ("pw: s3cret!", "pw: [password]"),
        ("password=Tr0ub4dor&3", "password=[password]"),
        ("set my password to sunflower please", "set my password to [password] please"),
        ('the password is "open the door"', "the password is [password]"),
        ("my password is purple monkey dishwasher and it fails", "my password is [password] and it fails"),
        ("My password for the app is Winter2026.", "My password for the app is [password]."),
        ("change my password from abc123 to xyz789", "change my password from [password] to [password]"),
        ("user ida password abc123", "user ida password [password]"),
        ("abc123 is my password", "[password] is my password"),
        ("my password is password", "my password is [password]"),
        ("my password's abc123", "my password's [password]"),
        ("my password is p@ss.word", "my password is [password]"),
    ],
)
def test_private_data_is_masked(text, masked):
    assert redact(text, WORDS) == masked


@pytest.mark.parametrize(
    "text",
    [
        "my password is not working", "password is expired", "my password is wrong again", "my password was stolen",
        "my password is too short", "I need my password to log in", "send the password to ida@example.org",
        "Forgot password: cannot sign in", "my password is case sensitive", "the password is 8 characters",
        "password reset for ORD-20417", "what is my password", "my password was compromised", "my pin is blocked",
        "my password is definitely right", "my password is gone!", "the password is weak",
        "my password is 100% correct",
        "I changed my password from home", "reset password 2FA broken", "my password is no good",
        "415-555-2671 415-555-2672", "+49 170 1234 5678 9", "30/12/2026 31/12/2026", "2026-03-11 10:30:00",
        "tracking 9400 1000 0000 0000 0000 00", "order 1234567890123456", "my card order number is 123456789012",
        "the security code is 482913", "my card was charged on 2026-03-11 2026-03-12", "my card ends in 1881",
    ],
)  # fmt: skip
def test_other_text_is_left_alone(text):
    assert redact(text, WORDS) == text


@pytest.mark.parametrize(
    ("field", "text", "asked", "is_kept"),
    [
        (Field(pattern=r"\d{16}"), VISA, True, True),
        (Field(pattern=r"\d{16}"), f"order {VISA}", False, True),
        (Field(pattern=r"\d{16}"), VISA, False, False),
        (Field(pattern=r"\d{16}"), f"no idea, but my card is {VISA}", True, False),
        (Field(pattern=r"\d{16}", secret=True), VISA, True, False),
        (Field(pattern=r"ORD-\d{16}"), f"about ORD-{VISA}", False, True),
        (Field(pattern=r"\d+"), VISA, True, False),
        (Field(pattern=r".+"), f"it is {VISA}", True, False),
        (Field(pattern=r"[\d ]{10,19}"), "4012 8888 8888 1881", True, False),
        (Field(), VISA, True, False),
        (Field(), f"my order number is {VISA}", True, True),
        (Field(), "1234 5678 9012 3456", True, True),
    ],
)
def test_an_order_number_survives_but_a_card_does_not_pass_as_one(field, text, asked, is_kept):
    masked = redact(text, WORDS, fields={"order_id": field}, asked="order_id" if asked else None)
    assert (masked == text) == is_kept


@pytest.mark.parametrize(
    ("name", "field", "text"),
    [
        ("code", Field(pattern=r"\d{6}", secret=True), "the pin is 482913"),
        ("wifi_password", Field(secret=True), "the password is abc123"),
        ("iban", Field(), "DE89 3704 0044 0532 0130 00"),
    ],
)
def test_what_the_bot_asked_for_reaches_it(name, field, text):
    assert redact(text, WORDS, fields={name: field}, asked=name) == text
    assert redact(text, WORDS, fields={name: field}) != text


@seeded
@given(
    st.sampled_from(["4", "51", "2221", "6011", "3530"]),
    st.text("0123456789", min_size=15, max_size=15),
    st.sampled_from(["", " ", "-", ".", " - ", "\u00a0", "\n"]),
    st.sampled_from(["", "use ", "order 12, ", "(", "12/28 "]),
    st.sampled_from(["", ".", " 12/28", " 123", " thanks"]),
)
def test_no_valid_card_gets_through(issuer, digits, gap, before, after):
    number = (issuer + digits)[:15]
    number += luhn.calc_check_digit(number)
    typed = gap.join(number[at : at + 4] for at in range(0, 16, 4))
    assert redact(before + typed + after, WORDS) == f"{before}[card ending {number[-4:]}]{after}"


PIECES = [
    VISA,
    "4012 ",
    "1881",
    " ",
    "card ",
    "password ",
    "is ",
    "pin ",
    "abc123",
    ":",
    '"',
    "NL91ABNA0417164300",
    "iban ",
    "[password]",
]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    once = redact(text, WORDS)
    assert redact(once, WORDS) == once


@pytest.mark.parametrize("label", ["tracking no.", "serial number is", "order #", "my reference:", "IMEI", "parcel id"])
def test_a_number_that_is_labelled_as_another_kind_is_no_card(label):
    assert redact(f"{label} {VISA}", WORDS) == f"{label} {VISA}"


@pytest.mark.parametrize(
    "lead",
    [
        "pay for my order",
        "for your reference:",
        "charge the booking to",
        "card serial number",
        "tracking is slow, use",
        "my number is",
    ],
)
def test_a_card_near_such_a_label_is_still_masked(lead):
    assert redact(f"{lead} {VISA}", WORDS) == f"{lead} [card ending 1881]"
