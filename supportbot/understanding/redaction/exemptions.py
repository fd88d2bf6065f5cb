"""What only looks private: the values of the bot's own fields, such as a long order number."""

from collections.abc import Mapping
from functools import cached_property

from supportbot.config.fields import Field
from supportbot.fields import Conventions, FieldKind, kinds_of
from supportbot.fields.text import TextKind
from supportbot.fields.vocabulary import Vocabulary, keys
from supportbot.formats.patterns import TokenPattern
from supportbot.understanding.redaction.stated import LOOK_BACK_CHARACTERS, is_called, words_before


class Exemptions:
    def __init__(self, vocabulary: Vocabulary, fields: Mapping[str, Field], asked: str | None) -> None:
        self._vocabulary = vocabulary
        self._fields = fields
        self._asked = asked

    def is_asked_for(self, nouns: str, value: str) -> bool:
        """Whether the bot asked for this very thing. The engine keeps a secret answer out of the record."""
        if not self._asked or not (field := self._fields.get(self._asked)):
            return False
        if field.secret and field.pattern and TokenPattern(field.pattern).matches(value):
            return True
        title = keys(f"{self._asked.replace('_', ' ')} {field.label or ''}")
        return self._vocabulary[nouns].among(title) and (field.secret or nouns != "private_password_words")

    def is_a_known_id(self, text: str, start: int, end: int) -> bool:
        """Whether the stretch lies within a match of a pattern that nothing private matches by chance."""
        prefixed = (pattern for pattern in self._patterns.values() if any(map(str.isalpha, pattern.prefix)))
        return any(_covers(pattern, text, start, end) for pattern in prefixed)

    def is_an_answer(self, text: str, start: int, end: int, is_genuine: bool) -> bool:
        """Whether what looks like a card number is the value of a field that was asked for, or named before it."""
        vocabulary = self._vocabulary
        label = vocabulary["value_links"].strip_end(words_before(text, start))
        is_called_a_card = is_called("private_card_words", text, vocabulary, start)
        for kind in self._kinds:
            is_named = kind.wording.labels.closing(label) or kind.wording.subjects.closing(label)
            if not (is_named or kind.name == self._asked):
                continue
            if is_genuine if vocabulary["private_card_words"].words & kind.wording.qualifiers else is_called_a_card:
                continue  # A gift card's number may stay, but never a bank card's.
            if pattern := self._patterns.get(kind.name):
                if _covers(pattern, text, start, end) and not (is_genuine and _is_loose(pattern, text[start:end])):
                    return True
            elif isinstance(kind, TextKind) and not kind.takes_any_text and (is_named or not is_genuine):
                return True
        return False

    @cached_property
    def _kinds(self) -> list[FieldKind]:
        """The fields whose values may stay in the record."""
        return [
            kind for kind in kinds_of(self._fields, Conventions(self._vocabulary)).values() if not kind.field.secret
        ]

    @cached_property
    def _patterns(self) -> dict[str, TokenPattern]:
        return {kind.name: TokenPattern(kind.field.pattern) for kind in self._kinds if kind.field.pattern}


def _is_loose(pattern: TokenPattern, number: str) -> bool:
    """Whether the pattern would take the number just as well with several digits fewer, or more."""
    return any(match[0] == other for other in (number[:-4], number + "0000") for match in pattern.matches(other))


def _covers(pattern: TokenPattern, text: str, start: int, end: int) -> bool:
    offset = max(start - LOOK_BACK_CHARACTERS, 0)
    nearby = pattern.matches(text[offset : end + LOOK_BACK_CHARACTERS])
    return any(match.start() <= start - offset and end - offset <= match.end() for match in nearby)
