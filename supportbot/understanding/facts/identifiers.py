"""Order numbers, codes and the like, with a pattern from the config or without."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import regex

from supportbot.config.patterns import matches
from supportbot.understanding.facts.message import END, GUESS, START, Candidate, Message, Needs
from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import has_digit, key, keys

_WORD = regex.compile(r"(?<![\w@]|\w[-./+'’])\w++(?:[-./+@'’]\w++)*+")
_GROUPED = regex.compile(rf"{START}(?:(?=\p{{L}}{{0,4}}\d)\w{{1,5}}[ -]){{1,5}}(?=\p{{L}}{{0,4}}\d)\w{{1,6}}{END}")
_ESCAPE_CLASS_OR_ANCHOR = regex.compile(r"(?P<anchor>[$^]|\\[AZzb])|\\[pP]\{[^}]*\}|\\.|\[\^?\]?(?:\\.|[^\]])*\]")
_LITERAL_PREFIX = regex.compile(r"(?:\(\?i\))?(?:\((?:\?:|\?P?<\w+>)?)?((?:(?:[\w#/ -]|\\[-.#/ ])(?![?*+{|]))*)")
_SURELY_AN_ID = 5  # characters; anything shorter may be a count or a year
_LONGEST_ID = 64


class Pattern:
    def __init__(self, pattern: str) -> None:
        bare = _ESCAPE_CLASS_OR_ANCHOR.sub(lambda part: "" if part["anchor"] else part[0], pattern)
        self._whole = rf"\A(?:{pattern})\Z"
        self._token = rf"(?<![\w@]|\w-)(?!(?<=\d[.,:/])\d)(?:{bare})(?![\w@]|-\w|[.,:/]\d|\.\w+@)"
        prefix = _LITERAL_PREFIX.match(bare)
        self.prefix = prefix[1].replace("\\", "") if prefix else ""
        self._stem = self.prefix.rstrip("-_#/. ")

    def matches(self, text: str) -> list[regex.Match[str]]:
        """The whole tokens that match, in any letter case."""
        return matches(self._token, text, ignore_case=True)

    def is_distinctive(self, value: str) -> bool:
        """Whether the value would hardly match by chance, as a plain word or number might."""
        if not has_digit(value) or not any(map(str.isalpha, value)):
            return len(self._stem) > 1 and self._stem != self.prefix and not self._stem.isdecimal()
        return not any(self._in_its_case(filler * len(value)) for filler in "a1")

    def find(self, message: Message, asked: bool) -> Iterator[Candidate]:
        for match in self.matches(message.text):
            if (needs := self._needs(match[0], message)) and (value := self._in_its_case(match[0])):
                yield Candidate(*match.span(), value, needs)
        if message.has_digits:
            yield from self._near_misses(message, asked)

    def _needs(self, typed: str, message: Message) -> Needs | None:
        if self.is_distinctive(typed):
            return Needs.NOTHING
        if has_digit(typed):
            return Needs.EXPECTING
        if all(map(message.vocabulary.is_remark, keys(typed))):
            return None  # "cancel" is six letters, but no booking reference
        return Needs.ASKING if typed.isupper() and not message.text.isupper() else Needs.ANSWERING

    def _near_misses(self, message: Message, asked: bool) -> Iterator[Candidate]:
        """Values with the prefix mistyped or left out, or with spaces put in; and attempts that are past saving."""
        if any(map(str.isalpha, self._stem)):
            is_a_word = len(self._stem) == 1 or message.vocabulary.is_common(key(self._stem))
            for match in self._loosely_prefixed.finditer(message.text):
                value = self._in_its_case(self.prefix + match["rest"])
                is_meant = match[0].upper().startswith(self.prefix.upper()) and self.prefix != self._stem
                if value or is_meant:
                    yield Candidate(*match.span(), value, Needs.ASKING if is_a_word and not is_meant else Needs.NOTHING)
        for match in (*_GROUPED.finditer(message.text), *_WORD.finditer(message.text)):
            typed = match[0]
            if has_digit(typed) and "@" not in typed:
                closed_up = typed.replace(" ", "").replace("-", "")
                forms = (self.prefix + typed, closed_up, self.prefix + closed_up, typed.replace(" ", "-"))
                value = next(filter(None, map(self._in_its_case, dict.fromkeys(forms))), None)
                if value or len(typed) > 2:
                    needs = Needs.ASKING if value and len(typed) >= _SURELY_AN_ID else Needs.ANSWERING
                    yield Candidate(match.start(), match.end(), value, needs, 1.0 if asked else GUESS)

    @cached_property
    def _loosely_prefixed(self) -> regex.Pattern[str]:
        stem = regex.escape(self._stem)
        return regex.compile(rf"(?i){START}{stem}[\p{{Pd}}\s_#:.]{{0,3}}(?P<rest>(?=\w*\d)\w++(?:-\w++)*+){END}")

    def _in_its_case(self, typed: str) -> str | None:
        if not matches(self._whole, typed, ignore_case=True):
            return None
        prefix = self.prefix if typed.lower().startswith(self.prefix.lower()) else ""
        rest = typed[len(prefix) :]
        mixed = (
            form
            for cut in range(min(len(rest), _LONGEST_ID))
            for form in (rest[:cut].upper() + rest[cut:].lower(), rest[:cut].lower() + rest[cut:].upper())
        )
        forms = (prefix + form for form in chain([rest], mixed))
        return next((form for form in forms if matches(self._whole, form)), None)


def find_identifiers(slot: Slot, message: Message, asked: bool) -> Iterator[Candidate]:
    """Tokens that could answer a free-text field such as `account_number`."""
    vocabulary = message.vocabulary
    may_be_a_word = vocabulary["identifier_word_kinds"].has_any(slot.words)
    grouped = _GROUPED.finditer(message.text) if message.has_digits else ()
    for match in (*grouped, *_WORD.finditer(message.text)):
        typed = match[0]
        if len(typed) > _LONGEST_ID or ("@" in typed and not (asked and may_be_a_word)):
            continue
        if has_digit(typed):
            needs = Needs.ASKING if len(typed) >= _SURELY_AN_ID else Needs.ANSWERING
            yield Candidate(match.start(), match.end(), typed, needs)
        elif (may_be_a_word or typed.isupper()) and _is_odd_word(match, message):
            yield Candidate(match.start(), match.end(), typed, Needs.ANSWERING, 1.0 if asked else GUESS)


def _is_odd_word(word: regex.Match[str], message: Message) -> bool:
    """Whether the word is no common one and ends its clause, unlike the typo in "my login is brokn again"."""
    is_rare = len(word[0]) > 2 and not message.vocabulary.is_common(key(word[0]))
    return is_rare and message.is_filler(message.clause_after(word.end()))
