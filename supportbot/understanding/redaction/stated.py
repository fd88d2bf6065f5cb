"""Secrets that are known by what the customer calls them: "my PIN is ...", "... is my password"."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

import regex

from supportbot.fields.scanned import Span
from supportbot.fields.vocabulary import Keys, Vocabulary, key, keys

HIDDEN = "•"
"""This stands in for each character of what is masked already."""
LOOK_BACK_CHARACTERS = 60
_NEAR_TOKENS = 5
_LOOKS_SECRET = regex.compile(r"\d.*\p{L}|\p{L}.*\d|\d{4}|\p{Ll}\p{Lu}|[@#$^&*_+=~]|\w[!?]\w")
_WORDS = regex.compile(r"\p{L}[\w'’-]*(?: [\w'’-]+){0,7}")
_EMAIL = regex.compile(r"[^@]+@[^@]+\.\p{L}{2,}")
_SHORTEST_UNSTATED_PASSWORD = 6

_compiled = lru_cache(maxsize=64)(regex.compile)  # The library's own cache is slower than these searches.


def words_before(text: str, position: int) -> Keys:
    return keys(text[max(position - LOOK_BACK_CHARACTERS, 0) : position])


def is_called(nouns: str, text: str, vocabulary: Vocabulary, position: int) -> bool:
    """Whether a word of the list `nouns` comes shortly before the position."""
    before = words_before(text, position)[-_NEAR_TOKENS:]
    label = vocabulary["value_links", "identifier_suffixes"].strip_end(before)
    return vocabulary[nouns].among(before) and not vocabulary["private_other_numbers"].closing(label)


def is_labelled_otherwise(text: str, vocabulary: Vocabulary, position: int) -> bool:
    """Whether the number at the position is called one that is no card's, such as a tracking number."""
    before, nouns = words_before(text, position), vocabulary["private_other_numbers"]
    label = vocabulary["value_links"].strip_end(before)
    subject = vocabulary["identifier_suffixes"].strip_end(label)
    # A card may follow "charge my order to", "pay for order", "for your reference" and "card serial number".
    is_outright = vocabulary["identifier_kinds"].closing(label) or label[-1:] == ("tracking",) or before[-1:] == ("#",)
    is_in_passing = before[-1:] in (("to",), ("on",)) or (label[-1:] == ("reference",) and "for" in label[-3:])
    may_be_a_card = is_in_passing or vocabulary["private_card_words"].among(subject[-3:])
    return bool(is_outright and (nouns.closing(label) or nouns.closing(subject)) and not may_be_a_card)


def find_codes(nouns: str, lengths: tuple[int, int], text: str, vocabulary: Vocabulary) -> Iterator[Span]:
    if _mentions(nouns, text, vocabulary):
        digits = rf"(?P<value>\d{{{lengths[0]},{lengths[1]}}})(?![\w-])"
        yield from (match.span("value") for match in _statements(nouns, digits, text, vocabulary))


def find_passwords(text: str, vocabulary: Vocabulary) -> list[Span]:
    """The spans of the passwords in text order. They may overlap."""
    is_mentioned = _mentions("private_password_words", text, vocabulary)
    return sorted(filter(None, _password_spans(text, vocabulary))) if is_mentioned else []


def _password_spans(text: str, vocabulary: Vocabulary) -> Iterator[Span | None]:
    value = r"""(?P<value>["“'‘`][^\n]{1,80}?["”'’`](?!\w)|\S*[^\s.,;])"""
    one_or_two = rf"{value}(?=(?:\s(?:to|not|or)\s{value})?)"
    for match in _statements("private_password_words", one_or_two, text, vocabulary):
        links = keys(" ".join(match.captures("link")))
        is_set = vocabulary["value_change_links"].among(links) and is_called(
            "private_setting_verbs", text, vocabulary, match.start()
        )
        is_stated = is_set or vocabulary["private_copulas"].among(links)
        first, *others = match.spans("value")
        if span := _stated_password(first, text, vocabulary) if is_stated else _likely_password(first, text):
            yield span
            yield from (_likely_password(other, text) for other in others)
    noun = vocabulary.any_of("private_password_words")
    is_my = vocabulary.any_of("value_trailing_links")
    for match in _compiled(rf"(?i)(?<!\S)(\S++)\s{is_my}\s(?:\w+\s)?{noun}\b").finditer(text):
        yield _likely_password(match.span(1), text)


def _likely_password(span: Span, text: str) -> Span | None:
    """The span, if it looks like a password. This is for a word that the customer does not outright call one."""
    typed = text[slice(*span)]
    looks_secret = len(typed) >= _SHORTEST_UNSTATED_PASSWORD and _LOOKS_SECRET.search(typed[:LOOK_BACK_CHARACTERS])
    return span if looks_secret and HIDDEN not in typed and not _EMAIL.fullmatch(typed) else None


def _stated_password(span: Span, text: str, vocabulary: Vocabulary) -> Span | None:
    """The extent of the password that starts here, unless the words only describe one: "is not working"."""
    start, end = span
    typed = text[start:end]
    if HIDDEN in typed:
        return None
    if _LOOKS_SECRET.search(typed[:LOOK_BACK_CHARACTERS]) or typed[0] in "\"“'‘`":
        return span

    clause = match[0].split() if (match := _WORDS.match(text, pos=start)) else []
    phrase = list(takewhile(lambda word: key(word) not in vocabulary["private_password_ends"], clause))
    words = list(map(key, phrase))
    if not words or words[0].endswith(tuple(vocabulary.words["private_descriptive_endings"])):
        return None
    if vocabulary.grammar.isdisjoint(words) and not all(map(vocabulary.is_remark, words)):
        return start, max(end, start + len(" ".join(phrase)))
    is_weak = len(words) == 1 and words[0] in vocabulary["private_weak_passwords"]
    return span if is_weak or not vocabulary.is_common(words[0]) else None


def _mentions(nouns: str, text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text has one of the nouns. Few do, and the rest are spared compiling and running long patterns."""
    return _compiled(rf"(?i){vocabulary.any_of(nouns)}\b").search(text) is not None


def _statements(nouns: str, value: str, text: str, vocabulary: Vocabulary) -> Iterator[regex.Match[str]]:
    """Matches of "my password for the app is ...", and the like."""
    noun, verb = vocabulary.any_of(nouns), vocabulary.any_of("private_links")
    about, copula = vocabulary.any_of("private_purposes"), vocabulary.any_of("private_copulas")
    purpose = rf"\s{about}(?:\s[^\s,;]{{1,60}}+){{1,4}}?(?=\s{copula}(?!\w)|:)"
    link = rf"['’]s|,?\s{{1,3}}{verb}(?=[\s:])|\s?[:=]|\s-(?=\s)"
    pattern = rf"(?i)\b{noun}\b(?:{purpose})?(?P<link>{link}){{0,3}}+\s{{0,3}}{value}"
    return _compiled(pattern).finditer(text, overlapped=True)
