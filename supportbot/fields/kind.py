"""What every type of field can do."""

from collections.abc import Callable, Iterable
from datetime import date
from enum import IntEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from pydantic import JsonValue

from supportbot.fields.conventions import Conventions
from supportbot.fields.scanned import ScannedText, ValueMention
from supportbot.fields.wording import FieldWording
from supportbot.formats import patterns

if TYPE_CHECKING:
    from supportbot.config.fields import Field

GUESS = 0.7
"""The confidence in a value that has to be confirmed before an action uses it."""


class EvidenceNeeded(IntEnum):
    """What else must hold for a candidate to be a field's value, from least to most. A label before it is enough."""

    NOTHING = auto()
    """The value is distinctive by itself, as an email address is."""
    EXPECTING = auto()
    """The field is asked for or cued, or the task wants it and no other field that the value would fit."""
    ASKING = auto()
    """The field is asked for."""
    ANSWERING = auto()
    """The field is asked for, and the clause says nothing else."""
    SILENCE = auto()
    """No question is open, and the field has no value yet."""
    LABEL = auto()
    """The customer names the field beside the value."""


class Candidate(NamedTuple):
    """A stretch of a message that may be a field's value."""

    start: int
    end: int
    value: JsonValue
    """This is None if the customer tried to give a value but it is not valid."""
    needs: EvidenceNeeded
    confidence: float = 1.0


class FieldSituation(NamedTuple):
    """What the conversation has to say about one field."""

    today: date
    is_asked: bool
    current: JsonValue
    """The field's value so far."""
    period_start: JsonValue
    """If the field is the end of a period, this is the value of the field that starts it."""
    is_other_asked: bool = False


class FieldKind:
    """The base of the field types. An instance serves one field in one language."""

    type: ClassVar[str]
    annotation: ClassVar[Any] = str
    """What pydantic checks a service's value of this type against."""
    own_keys: ClassVar[tuple[str, ...]] = ()
    """The keys that only a field of this type may have."""
    is_literal: ClassVar[bool] = True
    """Whether a value is the customer's own characters, as opposed to what their words mean."""
    is_personal: ClassVar[bool] = False
    """Whether a value tells who somebody is."""
    is_ordered: ClassVar[bool] = False
    """Whether two values can make a range."""
    name_may_follow_value: ClassVar[bool] = False
    """Whether the field's name may directly follow a value, as in "3 seats"."""
    names_a_thing: ClassVar[bool] = False
    """Whether two values in a message mean two things, as two order numbers do, rather than doubt about one."""
    is_a_record: ClassVar[bool] = False
    """Whether a value is a whole item of a list, as an address is, rather than one key of the item."""
    is_yes_or_no: ClassVar[bool] = False
    is_found_only_when_named: ClassVar[bool] = False
    """Whether a field that the task doesn't want is looked for only in messages that have one of its words."""
    unmistakable_from: ClassVar[EvidenceNeeded | None] = EvidenceNeeded.NOTHING
    """A candidate that needs at most this much evidence is surely of the type, whatever the customer calls it."""

    def __init__(
        self, name: str, field: "Field", conventions: Conventions, previous: "FieldKind | None" = None
    ) -> None:
        """`previous` is the last field of this type that was declared before this one."""
        self.name, self.field, self.conventions, self.previous = name, field, conventions, previous
        self.vocabulary = conventions.vocabulary

    @cached_property
    def wording(self) -> FieldWording:
        after = bool(self.previous and self.previous.wording.side == "start")
        return FieldWording(
            self.name, self.field, self.vocabulary, is_measured=not self.is_literal, follows_start=after
        )

    @property
    def takes_any_text(self) -> bool:
        """Whether any words at all are an answer."""
        return False

    @property
    def part(self) -> str | None:
        """Which part of a whole the field holds, such as the "first" of a name."""
        return None

    @property
    def options(self) -> tuple[str, ...]:
        """The values that the buttons of the field's question give."""
        return tuple(self.field.choices)

    @property
    def option_labels(self) -> list[str]:
        return [self.show(option) for option in self.options]

    @property
    def sample(self) -> str | None:
        """A valid answer, for a hint."""
        built_in = next(iter(self.vocabulary.words.get(f"sample_{self.type}", ())), None)
        return self.field.example or patterns.sample(self.field.pattern) or built_in

    @property
    def requirement(self) -> str | None:
        """A sentence that tells the customer why a value of the right type may still be refused."""
        return None

    @property
    def description(self) -> str:
        """The type in a few words, for a model."""
        return f"one of {', '.join(self.options)}" if self.options else f"{self.field.when or ''} {self.type}".strip()

    def show(self, value: JsonValue) -> str:
        """The value as a customer would write it."""
        return str(value)

    def allows(self, value: object) -> bool:
        """Whether a value that was not found in a message fits the pattern and the choices."""
        pattern, text = self.field.pattern, str(value)
        fits = not pattern or any(match[0] == text for match in patterns.matches(pattern, text))
        return fits and (not self.options or text in self.options)

    def lacking(self, value: JsonValue) -> list[str]:
        """For a value that comes in parts, the names of those that are still to be asked for."""
        return []

    def from_record(self, value: JsonValue, mask: Callable[[str], str] = str) -> JsonValue:
        """A value from the company's records, as a fact."""
        return mask(value) if isinstance(value, str) else value

    def from_parts(self, parts: JsonValue) -> JsonValue:
        """Puts together a value, such as an address, that a model has given in parts."""
        return parts

    def for_lookup(self, value: JsonValue) -> JsonValue:
        """The value as a company's records would have it."""
        return value

    def from_model(self, text: str) -> list[JsonValue] | None:
        """The value in a model's text, as a list of one or none. None means that `find` has to read the text."""
        return None

    def find(self, text: ScannedText, situation: FieldSituation) -> Iterable[Candidate]:
        """Whatever may be a value, in text order. Which field gets it is not decided here."""
        return ()

    def fits(self, typed: str) -> bool:
        """Whether the text matches the field's pattern, which can narrow any type: to emails at one domain, say."""
        pattern = self.field.pattern
        return not pattern or bool(patterns.matches(rf"\A(?:{pattern})\Z", typed, ignore_case=True))

    @staticmethod
    def claims(text: ScannedText) -> Iterable[ValueMention]:
        """The mentions that are unmistakably of this type, so that no part of them becomes another field's value."""
        return ()
