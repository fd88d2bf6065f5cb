"""Replaces each kind of private data with its mask."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import regex

from supportbot.config.fields import Field
from supportbot.fields.scanned import MASK
from supportbot.fields.vocabulary import Vocabulary
from supportbot.language import Words
from supportbot.language.spacing import SpacedText, spaced
from supportbot.understanding.redaction.bank_numbers import find_cards, find_ibans
from supportbot.understanding.redaction.exemptions import Exemptions
from supportbot.understanding.redaction.stated import (
    HIDDEN,
    find_codes,
    find_passwords,
    is_called,
    is_labelled_otherwise,
)

_CODE_AFTER_EXPIRY = regex.compile(r"(?<=\[card ending \d{4}\][\s,]{1,3}\d\d/\d{2,4}[\s,]{1,3})\d{3,4}\b")
_SHORT_CODES = (("private_pin_words", (4, 8), "[PIN]"), ("private_security_code_words", (3, 4), "[security code]"))


class _Mask(NamedTuple):
    start: int
    end: int
    replacement: str


def redact(
    text: str, vocabularies: Iterable[Vocabulary], *, fields: Mapping[str, Field] = {}, asked: str | None = None
) -> str:
    """The text with card numbers, IBANs, and stated passwords, PINs and security codes masked.

    Each of the bot's languages has its turn, since that of the message may have been misjudged. `fields` and `asked`
    protect values that only look private, such as a long order number.
    """
    for vocabulary in vocabularies:
        exemptions = Exemptions(vocabulary, fields, asked)
        # A mask changes what its neighbours look like, and redacting twice must give the same as once.
        while (masked := _masked(text, vocabulary, exemptions)) != text:
            text = masked
    return text


def genuine_card_numbers(text: str, words: Words) -> list[str]:
    """The numbers in the text that are surely card numbers. Nothing else is masked in what staff write."""
    for start, end in find_ibans(text, lambda _: False):
        text = text[:start] + HIDDEN * (end - start) + text[end:]
    text = regex.sub(r"https?://\S+", lambda link: HIDDEN * len(link[0]), text)
    cards = (card for card in find_cards(text, lambda _: False) if card.is_genuine)
    return [text[it.start : it.end] for it in cards if not is_labelled_otherwise(text, Vocabulary(words), it.start)]


def _masked(text: str, vocabulary: Vocabulary, exemptions: Exemptions) -> str:
    apart, unmasked = _prepared(text, vocabulary)
    for find in (_bank_numbers, _short_codes, _passwords):
        masks = sorted(find(unmasked, vocabulary, exemptions), reverse=True)
        for start, end, replacement in masks:
            text = text[: apart.places[start]] + replacement + text[apart.places[end] :]
        apart, unmasked = _prepared(text, vocabulary) if masks else (apart, unmasked)
    return _CODE_AFTER_EXPIRY.sub("[security code]", text)


def _prepared(text: str, vocabulary: Vocabulary) -> tuple[SpacedText, str]:
    apart = spaced(text)
    return apart, vocabulary.restore(MASK.sub(lambda mask: HIDDEN * len(mask[0]), apart.text))


def _bank_numbers(text: str, vocabulary: Vocabulary, exempt: Exemptions) -> Iterator[_Mask]:
    for start, end in find_ibans(text, partial(is_called, "private_iban_words", text, vocabulary)):
        if not (exempt.is_asked_for("private_iban_words", text[start:end]) or exempt.is_a_known_id(text, start, end)):
            yield _Mask(start, end, "[IBAN]")
        text = text[:start] + HIDDEN * (end - start) + text[end:]  # An IBAN's digits must not be read as a card.
    for card in find_cards(text, partial(is_called, "private_card_words", text, vocabulary)):
        start, end = card.start, card.end
        is_exempt = is_labelled_otherwise(text, vocabulary, start) or exempt.is_a_known_id(text, start, end)
        if not (is_exempt or exempt.is_an_answer(text, start, end, card.is_genuine)):
            yield _Mask(start, end, f"[card ending {card.digits[-4:]}]")


def _short_codes(text: str, vocabulary: Vocabulary, exempt: Exemptions) -> Iterator[_Mask]:
    for nouns, lengths, replacement in _SHORT_CODES:
        for start, end in find_codes(nouns, lengths, text, vocabulary):
            if not exempt.is_asked_for(nouns, text[start:end]):
                yield _Mask(start, end, replacement)


def _passwords(text: str, vocabulary: Vocabulary, exempt: Exemptions) -> Iterator[_Mask]:
    last_end = 0
    for start, end in find_passwords(text, vocabulary):
        is_wanted = exempt.is_asked_for("private_password_words", text[start:end])
        if start >= last_end and not (is_wanted or exempt.is_a_known_id(text, start, end)):
            last_end = end
            yield _Mask(start, end, "[password]")
