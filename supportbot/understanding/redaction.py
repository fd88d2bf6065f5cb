"""Masks private data before a message is stored, logged or sent to a model."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from itertools import takewhile
from typing import NamedTuple

import regex

from supportbot.config.fields import Field
from supportbot.language import Words
from supportbot.understanding.facts.bank_numbers import find_cards, find_ibans
from supportbot.understanding.facts.identifiers import Pattern
from supportbot.understanding.facts.message import MASK
from supportbot.understanding.facts.slot import Slot, is_identifier
from supportbot.understanding.facts.vocabulary import Keys, Vocabulary, key, keys

_HIDDEN = "•"
_LOOK_BACK = 60  # characters
_NEAR = 5  # tokens
_LOOKS_SECRET = regex.compile(r"\d.*\p{L}|\p{L}.*\d|\d{4}|\p{Ll}\p{Lu}|[@#$^&*_+=~]|\w[!?]\w")
_WORDS = regex.compile(r"\p{L}[\w'’-]*(?: [\w'’-]+){0,7}")
_EMAIL = regex.compile(r"[^@]+@[^@]+\.\p{L}{2,}")
_CODE_AFTER_EXPIRY = regex.compile(r"(?<=\[card ending \d{4}\][\s,]{1,3}\d\d/\d{2,4}[\s,]{1,3})\d{3,4}\b")
_SHORTEST_UNSTATED_PASSWORD = 6


class _Mask(NamedTuple):
    start: int
    end: int
    replacement: str


def redact(text: str, words: Words, *, fields: Mapping[str, Field] = {}, asked: str | None = None) -> str:
    """The text with card numbers, IBANs, and stated passwords, PINs and security codes masked.

    `fields` and `asked` protect values that only look private, such as a long order number.
    """
    redactor = _Redactor(Vocabulary(words), fields, asked)
    # A mask changes what its neighbours look like, and redacting twice must give the same as once.
    while (masked := redactor.mask(text)) != text:
        text = masked
    return text


class _Redactor:
    def __init__(self, vocabulary: Vocabulary, fields: Mapping[str, Field], asked: str | None) -> None:
        self._vocabulary = vocabulary
        self._fields = fields
        self._asked = asked

    def mask(self, text: str) -> str:
        for find in (self._bank_numbers, self._short_codes, self._passwords):
            masks = sorted(find(MASK.sub(lambda mask: _HIDDEN * len(mask[0]), text)), reverse=True)
            for start, end, replacement in masks:
                text = text[:start] + replacement + text[end:]
        return _CODE_AFTER_EXPIRY.sub("[security code]", text)

    def _bank_numbers(self, text: str) -> Iterator[_Mask]:
        for start, end in find_ibans(text, partial(self._is_called, "private_iban_words", text)):
            if not (self._is_asked_for("private_iban_words", text[start:end]) or self._is_a_known_id(text, start, end)):
                yield _Mask(start, end, "[IBAN]")
            text = text[:start] + _HIDDEN * (end - start) + text[end:]  # its digits are no card
        for card in find_cards(text, partial(self._is_called, "private_card_words", text)):
            start, end = card.start, card.end
            if not (self._is_a_known_id(text, start, end) or self._is_an_answer(text, start, end, card.is_genuine)):
                yield _Mask(start, end, f"[card ending {card.digits[-4:]}]")

    def _short_codes(self, text: str) -> Iterator[_Mask]:
        for name, count, replacement in (
            ("private_pin_words", "4,8", "[PIN]"),
            ("private_security_code_words", "3,4", "[security code]"),
        ):
            for match in self._stated(name, rf"(?P<value>\d{{{count}}})(?![\w-])", text):
                if not self._is_asked_for(name, match["value"]):
                    yield _Mask(*match.span("value"), replacement)

    def _passwords(self, text: str) -> Iterator[_Mask]:
        last_end = 0
        for start, end in sorted(filter(None, self._password_spans(text))):
            is_wanted = self._is_asked_for("private_password_words", text[start:end])
            if start >= last_end and not (is_wanted or self._is_a_known_id(text, start, end)):
                last_end = end
                yield _Mask(start, end, "[password]")

    def _password_spans(self, text: str) -> Iterator[tuple[int, int] | None]:
        value = r"""(?P<value>["“'‘`][^\n]{1,80}?["”'’`](?!\w)|\S*[^\s.,;])"""
        for match in self._stated("private_password_words", rf"{value}(?=(?:\s(?:to|not|or)\s{value})?)", text):
            links = keys(" ".join(match.captures("link")))
            is_set = "to" in links and self._is_called("private_setting_verbs", text, match.start())
            is_stated = is_set or self._vocabulary["private_copulas"].has_any(links)
            first, *others = match.spans("value")
            if span := self._password_at(text, *first, is_stated):
                yield span
                yield from (self._password_at(text, *other, is_stated=False) for other in others)
        noun = self._vocabulary.any_of("private_password_words")
        for match in regex.finditer(rf"(?i)(?<!\S)(\S++)\s(?:is|was)\smy\s(?:\w+\s)?{noun}\b", text):
            yield self._password_at(text, *match.span(1), is_stated=False)

    def _password_at(self, text: str, start: int, end: int, is_stated: bool) -> tuple[int, int] | None:
        """The extent of the password that starts here, unless the words only describe one: "is not working"."""
        vocabulary, typed = self._vocabulary, text[start:end]
        looks_secret = _LOOKS_SECRET.search(typed[:_LOOK_BACK])
        if _HIDDEN in typed:
            return None
        if not is_stated:
            is_likely = looks_secret and len(typed) >= _SHORTEST_UNSTATED_PASSWORD and not _EMAIL.fullmatch(typed)
            return (start, end) if is_likely else None
        if looks_secret or typed[0] in "\"“'‘`":
            return start, end

        clause = _WORDS.match(text, pos=start)
        phrase = list(
            takewhile(
                lambda word: key(word) not in vocabulary["private_password_ends"], clause[0].split() if clause else ()
            )
        )
        words = list(map(key, phrase))
        endings = tuple(vocabulary.words["private_descriptive_endings"])
        if not words or words[0].endswith(endings):
            return None
        if vocabulary.grammar.isdisjoint(words) and not all(map(vocabulary.is_remark, words)):
            return start, max(end, start + len(" ".join(phrase)))
        is_weak = len(words) == 1 and words[0] in vocabulary["private_weak_passwords"]
        return (start, end) if is_weak or not vocabulary.is_common(words[0]) else None

    def _stated(self, name: str, value: str, text: str) -> Iterator[regex.Match[str]]:
        """Matches of "my password for the app is ...", and the like, for the nouns in the named list."""
        noun, verb = self._vocabulary.any_of(name), self._vocabulary.any_of("private_links")
        purpose = r"\s(?:for|on|of|i)(?:\s[^\s,;]{1,60}+){1,4}?(?=\s(?:is|was)\b|:)"
        link = rf"['’]s|,?\s{{1,3}}{verb}(?=[\s:])|\s?[:=]|\s-(?=\s)"
        pattern = rf"(?i)\b{noun}\b(?:{purpose})?(?P<link>{link}){{0,3}}+\s{{0,3}}{value}"
        return regex.finditer(pattern, text, overlapped=True)

    def _before(self, text: str, position: int) -> Keys:
        return keys(text[max(position - _LOOK_BACK, 0) : position])

    def _is_called(self, name: str, text: str, position: int) -> bool:
        before = self._before(text, position)[-_NEAR:]
        label = self._vocabulary["value_links"].strip_end(before)
        return self._vocabulary[name].among(before) and not self._vocabulary["private_other_numbers"].closing(label)

    def _is_asked_for(self, name: str, value: str) -> bool:
        """Whether the bot asked for this very thing. The engine keeps a secret answer out of the record."""
        if not self._asked or not (field := self._fields.get(self._asked)):
            return False
        if field.secret and field.pattern and Pattern(field.pattern).matches(value):
            return True
        title = keys(f"{self._asked.replace('_', ' ')} {field.label or ''}")
        return self._vocabulary[name].among(title) and (field.secret or name != "private_password_words")

    def _is_a_known_id(self, text: str, start: int, end: int) -> bool:
        """Whether the stretch lies within a match of a pattern that nothing private matches by chance."""
        prefixed = (pattern for pattern in self._patterns.values() if any(map(str.isalpha, pattern.prefix)))
        return any(_covers(pattern, text, start, end) for pattern in prefixed)

    def _is_an_answer(self, text: str, start: int, end: int, is_genuine: bool) -> bool:
        """Whether what looks like a card number is the value of a field that was asked for, or named before it."""
        vocabulary = self._vocabulary
        label = vocabulary["value_links"].strip_end(self._before(text, start))
        is_called_a_card = self._is_called("private_card_words", text, start)
        for slot in self._slots:
            is_named = slot.labels.closing(label) or slot.subjects.closing(label)
            if not (is_named or slot.name == self._asked):
                continue
            if is_genuine if vocabulary["private_card_words"].has_any(slot.qualifiers) else is_called_a_card:
                continue  # a gift card's number may pass, but never a bank card's
            if pattern := self._patterns.get(slot.name):
                if _covers(pattern, text, start, end) and not (is_genuine and _is_loose(pattern, text[start:end])):
                    return True
            elif is_identifier(slot.name, slot.field, vocabulary.words) and (is_named or not is_genuine):
                return True
        return False

    @cached_property
    def _slots(self) -> list[Slot]:
        """The fields whose values may stay in the record."""
        return [Slot.of(name, field, self._vocabulary) for name, field in self._fields.items() if not field.secret]

    @cached_property
    def _patterns(self) -> dict[str, Pattern]:
        return {slot.name: Pattern(slot.field.pattern) for slot in self._slots if slot.field.pattern}


def _is_loose(pattern: Pattern, number: str) -> bool:
    """Whether the pattern would take the number just as well with several digits fewer, or more."""
    return any(match[0] == other for other in (number[:-4], number + "0000") for match in pattern.matches(other))


def _covers(pattern: Pattern, text: str, start: int, end: int) -> bool:
    offset = max(start - _LOOK_BACK, 0)
    nearby = pattern.matches(text[offset : end + _LOOK_BACK])
    return any(match.start() <= start - offset and end - offset <= match.end() for match in nearby)
