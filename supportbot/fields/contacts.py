"""Email addresses and phone numbers."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Annotated

import pydantic
import regex
from pydantic import JsonValue

from supportbot.fields.kind import GUESS, Candidate, EvidenceNeeded, FieldKind, FieldSituation
from supportbot.fields.scanned import ScannedText
from supportbot.fields.vocabulary import key

# These take a while to compile and most messages need none, so that is left to first use.
_LOCAL = r"(?<![\w.%+@-])\w[\w.%+'-]{0,80}+"
_NEXT_SENTENCE = r"\.\.\.|(?<=\.(?:com|org|net))\.\p{Lu}\p{Ll}{2}"
_EMAIL = rf"{_LOCAL}@(?:(?:(?!{_NEXT_SENTENCE})[\w@.-]){{0,255}}\w(?:,(?:com|org|net)\b)?)?"
_DOT = r"(?i:\s[(\[]?dot[)\]]?\s)"
_SPELLED = rf"({_LOCAL}(?:{_DOT}\w++){{0,3}})(?:\s?@\s?|\s[(\[]?(?i:at)[)\]]?\s)([\w-]++(?:(?:\.|{_DOT})[\w-]++)+)"
_HALF_AN_EMAIL = r"(?<![\w.@])(?:@[\w.-]*\w|[\w-]++(?:\.[\w-]++)*\.\p{L}{2,}(?![\w@]))"
_PHONE = (
    r"(?i)(?<![\w+@]|\w[-/.]|\d:)((?:\(?\+ ?)?\(?\d{1,15}+(?:\)?\p{Zs}?[\p{Pd}./]?\p{Zs}?\(?\d{1,15}+){0,9})"
    r"(?: ?(?:x|ext\.?|extension) ?\d{1,6})?(?![\w@]|:\d)"
)
_HOURS = r"\d\d?\p{Pd}\d\d?|24/7"
_MOST_PHONES = 20  # Parsing is slow, and a pasted table of figures holds none.
_PHONE_DIGITS = range(9, 14)


class EmailKind(FieldKind):
    type = "email"
    annotation = Annotated[str, pydantic.Field(pattern=r"^[^@\s]+@[^@\s]+$")]
    is_personal = True

    def from_record(self, value: JsonValue, mask: Callable[[str], str] = str) -> JsonValue:
        return value.lower() if isinstance(value, str) else value

    def find(self, text: ScannedText, situation: FieldSituation) -> Iterator[Candidate]:
        yield from text.once(_emails)
        for match in regex.finditer(_SPELLED, text.typed) if situation.is_asked else ():
            is_dictated = regex.search(_DOT, match[0]) and not text.is_filler((key(match[1]),))
            if is_dictated or not self.vocabulary.is_remark(key(match[1])):  # Not "Look at example.com".
                address = _valid_email(regex.sub(_DOT, ".", f"{match[1]}@{match[2]}"))
                yield Candidate(*match.span(), address, EvidenceNeeded.ANSWERING, GUESS)
        for match in regex.finditer(_HALF_AN_EMAIL, text.typed) if situation.is_asked else ():
            yield Candidate(*match.span(), None, EvidenceNeeded.ANSWERING)


def _emails(text: ScannedText) -> Iterator[Candidate]:
    for match in regex.finditer(_EMAIL, text.typed) if "@" in text.typed else ():
        local, address = match[0].partition("@")[0], _valid_email(match[0])
        is_remark = not address and (local.isdecimal() or match[0].endswith("@"))  # "2@5.99", "see you@ noon"
        is_doubtful = is_remark or local.lower() in text.vocabulary["email_robots"]
        yield Candidate(*match.span(), address, EvidenceNeeded.ANSWERING if is_doubtful else EvidenceNeeded.NOTHING)


def _valid_email(address: str) -> str | None:
    from email_validator import EmailNotValidError, validate_email

    try:
        email = validate_email(address, check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        return None
    return email.normalized.lower() if "." in email.domain else None


class PhoneKind(FieldKind):
    type = "phone"
    is_personal = True
    unmistakable_from = None

    def find(self, text: ScannedText, situation: FieldSituation) -> list[Candidate]:
        return text.once(_phones, self.conventions.region)


def _phones(text: ScannedText, region: str) -> Iterator[Candidate]:
    """Other digits may stand on either side of a number, so each run of the groups between spaces is tried."""
    for match in islice(regex.finditer(_PHONE, text.typed), _MOST_PHONES) if text.has_digits else ():
        groups = list(regex.finditer(r"\S+", text.typed, pos=match.start(), endpos=match.end(1)))
        if len(match[1]) > 2:
            readings = [_phone(text.typed, match.start(), match.end(), region)]
            runs = [(first, last) for at, first in enumerate(groups[:3]) for last in reversed(groups[at:])]
            for first, last in runs[1:] if not match[0].startswith("+") else runs[1 : len(groups)]:
                part = _phone(text.typed, first.start(), last.end(), region)
                has_hours = first is groups[0] and regex.fullmatch(_HOURS, text.typed[last.end() : match.end()].strip())
                if part.value and has_hours:
                    readings.insert(0, part)
                elif part.value:  # The group that was cut off may be a mistyped part of the number.
                    readings.append(part if "-" in last[0] or first is last else part._replace(confidence=GUESS))
            yield min(readings, key=lambda each: max(each.needs, EvidenceNeeded.EXPECTING))


def _phone(text: str, start: int, end: int, region: str) -> Candidate:
    import phonenumbers

    typed = text[start:end]
    try:
        number = phonenumbers.parse(typed, region)
    except phonenumbers.NumberParseException:
        return Candidate(start, end, None, EvidenceNeeded.ANSWERING)
    if phonenumbers.is_valid_number(number):  # Ten bare digits are as likely to be an order number.
        return Candidate(start, end, typed, EvidenceNeeded.EXPECTING if typed.isdecimal() else EvidenceNeeded.NOTHING)
    if phonenumbers.is_possible_number(number):
        return Candidate(start, end, typed, EvidenceNeeded.NOTHING if "+" in typed else EvidenceNeeded.ASKING)
    if typed.lstrip("(").startswith("0") and sum(map(str.isdecimal, typed)) in _PHONE_DIGITS:
        return Candidate(start, end, typed, EvidenceNeeded.ASKING, GUESS)  # It may be another country's number.
    return Candidate(start, end, None, EvidenceNeeded.ANSWERING)
