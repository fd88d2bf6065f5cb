"""Finds numbers that are written in words, by the language's `numerals` list or else with text2num."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby, pairwise

import regex
from text_to_num import Token, alpha2digit, find_numbers

from supportbot.fields.vocabulary import Vocabulary, any_of, has_digit
from supportbot.language import ENGLISH

Number = tuple[int, int, str]
"""A number's start and end in the text, and the number in figures."""
_WORD = regex.compile(r"\w+(?:['’]\w+)*|\S|\n")
_DIGITS_IN_A_YEAR = 4


class _Word(Token):  # type: ignore[misc]
    def __init__(self, word: str) -> None:
        self._word = word

    def text(self) -> str:
        return self._word


def numbers_in(text: str, vocabulary: Vocabulary, language: str) -> Iterator[Number]:
    """Finds the numbers that are written in words in `text`, which must be in lower case."""
    if language != ENGLISH:
        if one := vocabulary.compiled(_lone_one).fullmatch(text):
            yield (*one.span(1), "1")
            return
        text = vocabulary.compiled(_lookalikes).sub(lambda words: "•" * len(words[0]), text)
    if vocabulary.words["numerals"]:
        yield from _from_numerals(text, vocabulary)
    elif _is_in_text2num(language) and alpha2digit(text, language, 0) != text:
        words = list(_WORD.finditer(text))
        for number in find_numbers([_Word(word[0]) for word in words], language, 0):
            start, end = words[number.start].start(), words[number.end - 1].end()
            is_a_scale = number.text.endswith("00") and has_digit(text[max(start - 2, 0) : start])  # "2 million"
            is_a_plural = language == ENGLISH and text[start:end].endswith("s")  # "hundreds", "seconds"
            is_ordinal = number.is_ordinal and language != ENGLISH
            if not (is_a_scale or is_a_plural):
                yield start, end, f"{number.value:.0f}th" if is_ordinal else number.text


def is_a_number(word: str, vocabulary: Vocabulary, language: str) -> bool:
    return any(figures.isdecimal() for _, _, figures in numbers_in(word, vocabulary, language))


@cache
def _is_in_text2num(language: str) -> bool:
    with suppress(ValueError):
        return bool(alpha2digit("a", language, 0))
    return False


def _lone_one(lists: Vocabulary) -> str:
    """The word for "one" is often the article too, so it is a number only in as short an answer as "eine Person"."""
    return rf"(?:\w+ )?({lists.any_of('number_ones')})(?: {lists.any_of('number_ones_counted')})?\W*"


def _lookalikes(lists: Vocabulary) -> str:
    return rf"\b{any_of([*lists.words['number_lookalikes'], *lists.meanings('date_weekdays')])}\b"


def _from_numerals(text: str, vocabulary: Vocabulary) -> Iterator[Number]:
    values = vocabulary.meanings("numerals")
    for is_number, group in groupby(_WORD.finditer(text), lambda word: word[0] in values):
        words = list(group)
        start, end = words[0].start(), words[-1].end()
        # In "2 triệu" the word is a scale, and in "năm 2027" it means "year" and not "five".
        is_beside_figures = has_digit(text[max(start - 2, 0) : start] + text[end : end + 2])
        if is_number and not is_beside_figures and (value := _value([int(values[it[0]]) for it in words])) is not None:
            yield start, end, str(value)


def _value(parts: Sequence[int]) -> int | None:
    """The number that digits and scales make in the order they are said: 2, 100, 3, 10, 5 makes 235."""
    if max(parts) < 10:
        return int("".join(map(str, parts))) if len(parts) in (1, _DIGITS_IN_A_YEAR) else None
    if parts[0] > 10 or any(0 < one < 10 and 0 < other < 10 for one, other in pairwise(parts)):
        return None
    terms: list[int] = []
    for part in parts:
        smaller = [term for term in terms if term < part] if part >= 10 else []
        if part in (10, 100) and terms[-1:] and terms[-1] < 10:
            smaller = terms[-1:]
        terms = [*terms[: len(terms) - len(smaller)], part * (sum(smaller) if smaller else 1)]
    is_short_for_more = parts[-1] < 10 and parts[-2] > 10  # "两百五" is 250.
    return sum(terms) + is_short_for_more * parts[-1] * (parts[-2] // 10 - 1)
