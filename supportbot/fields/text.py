"""Free text, and identifiers such as order numbers, with a pattern from the config or without."""

from collections.abc import Iterator
from functools import cached_property

import regex
from pydantic import JsonValue

from supportbot.fields.kind import GUESS, Candidate, EvidenceNeeded, FieldKind, FieldSituation
from supportbot.fields.scanned import END, START, ScannedText
from supportbot.fields.vocabulary import has_digit, key, keys
from supportbot.formats.patterns import TokenPattern

_WORD = regex.compile(r"(?<![\w@]|\w[-./+'’])\w++(?:[-./+@'’]\w++)*+")
_GROUPED = regex.compile(rf"{START}(?:(?=\p{{L}}{{0,4}}\d)\w{{1,5}}[ -]){{1,5}}(?=\p{{L}}{{0,4}}\d)\w{{1,6}}{END}")
_SURELY_AN_ID = 5  # Anything with fewer characters may be a count or a year.
_LONGEST_ID = 64


class TextKind(FieldKind):
    type = "text"
    names_a_thing = True

    @cached_property
    def takes_any_text(self) -> bool:
        return not (self.field.pattern or any(map(self.vocabulary["identifier_kinds"].closing, self.wording.titles)))

    def from_model(self, text: str) -> list[JsonValue] | None:
        return None if self.field.pattern else [text.strip()] if text.strip() else []

    def fits(self, typed: str) -> bool:
        return True  # `find` has applied the pattern already, and more leniently than this would.

    def find(self, text: ScannedText, situation: FieldSituation) -> Iterator[Candidate]:
        if self.field.pattern:
            yield from self._matches(text, self._pattern)
        if not self.takes_any_text and (situation.is_asked or not text.words.isdisjoint(self.wording.pointers)):
            read = self._near_miss if self.field.pattern else self._identifier
            yield from filter(None, (read(match, text, situation.is_asked) for match in text.once(_tokens)))

    @cached_property
    def _pattern(self) -> TokenPattern:
        return TokenPattern(self.field.pattern or "")

    def _matches(self, text: ScannedText, pattern: TokenPattern) -> Iterator[Candidate]:
        for match in pattern.matches(text.typed):
            typed = match[0]
            if pattern.is_distinctive(typed) or has_digit(typed):
                needs = EvidenceNeeded.NOTHING if pattern.is_distinctive(typed) else EvidenceNeeded.EXPECTING
            elif all(map(self.vocabulary.is_remark, keys(typed))):
                continue  # "Cancel" is six letters, but no booking reference.
            else:
                needs = (
                    EvidenceNeeded.ASKING if typed.isupper() and not text.typed.isupper() else EvidenceNeeded.ANSWERING
                )
            if value := pattern.in_matching_case(typed):
                yield Candidate(*match.span(), value, needs)
        for match in pattern.loosely_prefixed(text.typed) if text.has_digits else ():
            value = pattern.in_matching_case(pattern.prefix + match["rest"])
            is_meant = match[0].upper().startswith(pattern.prefix.upper()) and pattern.prefix != pattern.stem
            is_a_word = len(pattern.stem) == 1 or self.vocabulary.is_common(key(pattern.stem))
            if value or is_meant:
                needs = EvidenceNeeded.ASKING if is_a_word and not is_meant else EvidenceNeeded.NOTHING
                yield Candidate(*match.span(), value, needs)

    def _near_miss(self, match: regex.Match[str], text: ScannedText, is_asked: bool) -> Candidate | None:
        """Repairs a value that lacks its prefix or has spaces put in. One that is past repair is a failed attempt."""
        typed, prefix = match[0], self._pattern.prefix
        if not has_digit(typed) or "@" in typed:
            return None
        closed_up = typed.replace(" ", "").replace("-", "")
        forms = dict.fromkeys((prefix + typed, closed_up, prefix + closed_up, typed.replace(" ", "-")))
        value = next(filter(None, map(self._pattern.in_matching_case, forms)), None)
        needs = EvidenceNeeded.ASKING if value and len(typed) >= _SURELY_AN_ID else EvidenceNeeded.ANSWERING
        return Candidate(*match.span(), value, needs, 1.0 if is_asked else GUESS) if value or len(typed) > 2 else None

    def _identifier(self, match: regex.Match[str], text: ScannedText, is_asked: bool) -> Candidate | None:
        typed, may_be_a_word = match[0], bool(self.vocabulary["identifier_word_kinds"].words & self.wording.words)
        if "@" in typed and not (is_asked and may_be_a_word):
            return None
        if has_digit(typed):
            needs = EvidenceNeeded.ASKING if len(typed) >= _SURELY_AN_ID else EvidenceNeeded.ANSWERING
            return Candidate(*match.span(), typed, needs)
        is_odd = (may_be_a_word or typed.isupper()) and len(typed) > 2 and not self.vocabulary.is_common(key(typed))
        if is_odd and text.is_filler(text.clause_after(match.end())):  # A typo, unlike a value, seldom ends a clause.
            return Candidate(*match.span(), typed, EvidenceNeeded.ANSWERING, 1.0 if is_asked else GUESS)
        return None


def _tokens(text: ScannedText) -> Iterator[regex.Match[str]]:
    grouped = _GROUPED.finditer(text.typed) if text.has_digits else ()
    return (match for match in (*grouped, *_WORD.finditer(text.typed)) if len(match[0]) <= _LONGEST_ID)
