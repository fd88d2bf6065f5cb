"""What the bot asks, and the lists that it offers. They are stored within events, so they too are a format."""

from collections.abc import Sequence
from typing import Literal

from pydantic import JsonValue

from supportbot.config.articles import Section
from supportbot.config.flows import Target
from supportbot.config.templates import shown
from supportbot.conversation.handoff import Fact, PublicRecord, Record

MOST_LISTED = 5_000
MOST_SHOWN = 20


class Entry(Record):
    """One item of a list that the customer may pick from."""

    value: JsonValue
    label: str | None = None
    record: dict[str, JsonValue] | None = None
    words: str = ""
    """Format 1 of the database kept these words in place of the record."""

    @property
    def name(self) -> str:
        return self.label or shown(self.value)


class Selection(Record):
    """How far a pick has got. A row is an entry's place in its list."""

    rows: tuple[int, ...] = ()
    """The rows that the customer has definitely picked."""
    open: tuple[tuple[int, ...], ...] = ()
    """For each description that fits several, those rows. The customer is asked about the first."""


class Listing(Record):
    """The list behind a `collect` step."""

    field: str
    scope: str = ""
    """The pass of a loop that it belongs to, if any."""
    entries: tuple[Entry, ...]
    like: dict[str, JsonValue] | None = None
    """The record that "the same but in black" is compared with."""
    subject: JsonValue = None
    """The value that the loop has in that pass."""
    only: bool = False
    selection: Selection = Selection()
    shown: tuple[int, ...] = ()
    """The rows that the customer last saw, in the order of their numbers."""

    @property
    def key(self) -> str:
        return self.scope + self.field

    @property
    def on_offer(self) -> Sequence[int]:
        return self.selection.open[0] if self.selection.open else range(len(self.entries))

    def rows_of(self, values: Sequence[JsonValue]) -> tuple[int, ...]:
        """The rows of the values that are listed. A value given twice gets two rows, if the list has it twice."""
        rows: list[int] = []
        for value in values:
            free = (row for row, entry in enumerate(self.entries) if entry.value == value and row not in rows)
            rows += [row] if (row := next(free, None)) is not None else []
        return tuple(rows)

    def lacks(self, values: Sequence[JsonValue]) -> list[JsonValue]:
        listed = [entry.value for entry in self.entries]
        return [value for value in values if value not in listed]


class Option(PublicRecord):
    """Something that the customer can pick now."""

    label: str
    """What to show, as plain text."""
    text: str
    """Sending this as the next message picks it."""
    leads_to: str | None = None
    """For a suggestion, `agent.intent` or `article:HEADING`."""


class Question(Record):
    """What the bot waits for."""

    kind: Literal["field", "guess", "action", "step", "resume", "person", "undo", "clarify", "article", "rating"]
    text: str
    subject: str | None = None
    """The field or the action that it is about."""
    inputs: dict[str, JsonValue] = {}
    """The values that a yes would confirm."""
    arguments: dict[str, Fact] | None = None
    """What Claude called the action with, in place of the task's own facts."""
    parts: tuple["Question", ...] = ()
    """The confirmations that it stands for, where one yes covers several writes."""
    options: tuple[Target | Section, ...] = ()
    among: tuple[Entry, ...] = ()
    rows: tuple[int, ...] = ()
    """Where those entries stand in the field's listing."""
    groups: dict[str, tuple[int, ...]] = {}
    """When there are too many entries to show, the rows that each answer would leave."""
    alternatives: tuple[str, ...] = ()
    """Other fields that it asks for, beside its subject or in its place."""

    @property
    def asking(self) -> str:
        if self.kind == "field" and self.subject:
            return self.subject
        return "clarify" if self.kind == "clarify" else "confirm"
