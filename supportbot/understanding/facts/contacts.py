"""Email addresses and phone numbers."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from supportbot.understanding.facts.message import GUESS, Candidate, Message, Needs
from supportbot.understanding.facts.vocabulary import key

# These take a while to compile and most messages need none, so that is left to first use.
_LOCAL = r"(?<![\w.%+@-])\w[\w.%+'-]{0,80}+"
_NEXT_SENTENCE = r"\.\.\.|(?<=\.(?:com|org|net))\.\p{Lu}\p{Ll}{2}"
_EMAIL = rf"{_LOCAL}@(?:(?:(?!{_NEXT_SENTENCE})[\w@.-]){{0,255}}\w(?:,(?:com|org|net)\b)?)?"
_DOT = r"\s[(\[]?dot[)\]]?\s"
_SPELLED_EMAIL = (
    rf"(?i)(?P<local>{_LOCAL}(?:{_DOT}\w++){{0,3}})(?:\s?@\s?|\s[(\[]?at[)\]]?\s)"
    rf"(?P<domain>[\w-]++(?:(?:\.|{_DOT})[\w-]++)+)"
)
_HALF_AN_EMAIL = r"(?<![\w.@])(?:@[\w.-]*\w|[\w-]++(?:\.[\w-]++)*\.\p{L}{2,}(?![\w@]))"
_PHONE = (
    r"(?i)(?<![\w+@]|\w[-/.])(?P<number>(?:\(?\+ ?)?\(?\d{1,15}+(?:\)?\p{Zs}?[\p{Pd}./]?\p{Zs}?\(?\d{1,15}+){0,6})"
    r"(?: ?(?:x|ext\.?|extension) ?\d{1,6})?(?![\w@])"
)
_PHONE_DIGITS = range(9, 14)
_FEWEST_DIGITS_TRIED = 3


def find_emails(message: Message, asked: bool) -> Iterator[Candidate]:
    for match in regex.finditer(_EMAIL, message.text) if "@" in message.text else ():
        local = match[0].partition("@")[0]
        address = _valid_email(match[0])
        is_remark = not address and (local.isdecimal() or match[0].endswith("@"))  # "2@5.99", "see you@ noon"
        is_doubtful = is_remark or local.lower() in message.vocabulary["email_robots"]
        yield Candidate(*match.span(), address, Needs.ANSWERING if is_doubtful else Needs.NOTHING)
    if not asked:
        return
    for match in regex.finditer(_SPELLED_EMAIL, message.text):
        local = key(match["local"])
        is_dictated = regex.search(f"(?i){_DOT}", match[0]) and not message.is_filler((local,))
        if is_dictated or not message.vocabulary.is_remark(local):  # "look at example.com"
            address = regex.sub(f"(?i){_DOT}", ".", f"{match['local']}@{match['domain']}")
            yield Candidate(*match.span(), _valid_email(address), Needs.ANSWERING, GUESS)
    for match in regex.finditer(_HALF_AN_EMAIL, message.text):
        yield Candidate(*match.span(), None, Needs.ANSWERING)


@lru_cache(maxsize=4)  # each email field asks about the same address
def _valid_email(address: str) -> str | None:
    from email_validator import EmailNotValidError, validate_email

    try:
        email = validate_email(address, check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        return None
    return email.normalized.lower() if "." in email.domain else None


def find_phones(region: str, message: Message, asked: bool) -> Iterator[Candidate]:
    for match in regex.finditer(_PHONE, message.text) if message.has_digits else ():
        if sum(map(str.isdecimal, match["number"])) >= _FEWEST_DIGITS_TRIED:
            yield _phone(match, region)


def _phone(match: regex.Match[str], region: str) -> Candidate:
    import phonenumbers

    typed = match["number"]
    try:
        number = phonenumbers.parse(typed, region)
    except phonenumbers.NumberParseException:
        return Candidate(*match.span(), None, Needs.ANSWERING)
    if phonenumbers.is_valid_number(number):
        # Ten bare digits are as likely to be an order number.
        return Candidate(*match.span(), match[0], Needs.EXPECTING if typed.isdecimal() else Needs.NOTHING)
    if phonenumbers.is_possible_number(number):
        return Candidate(*match.span(), match[0], Needs.NOTHING if "+" in typed else Needs.ASKING)
    if typed.lstrip("(").startswith("0") and sum(map(str.isdecimal, typed)) in _PHONE_DIGITS:
        return Candidate(*match.span(), match[0], Needs.ASKING, GUESS)  # as dialled within some other country
    return Candidate(*match.span(), None, Needs.ANSWERING)
