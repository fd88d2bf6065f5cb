"""How messages were read, with scores, so that a bot's author can see why it answered as it did."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from supportbot import Reading, Turn
from supportbot.conversation.events import SECRET
from supportbot.tui.screens import Dialog
from supportbot.tui.style import muted, text


def reading_of(turn: Turn) -> Content:
    nothing = "Secrets are not read." if turn.text == SECRET else "No reading."
    return Content("\n").join(line for reading in turn.reading for line in _lines(reading)) or muted(nothing)


def _lines(reading: Reading) -> Iterator[Content]:
    """Scores come first in their lines, so that they stand in one column and a narrow pane never cuts one off."""
    yield text(reading.act, "bold") + text(f" “{reading.words}”" if reading.words else "", "italic")
    if reading.about:
        yield text(f"{reading.score:.2f} {reading.about}", "$text-primary")
    yield from (muted(f"{score:.2f} {rival}") for rival, score in reading.rivals.items())


class ReadingScreen(Dialog[None]):
    """Shows how every message of a conversation was read, and opens at the latest."""

    BINDINGS = [Binding("f3", "dismiss", show=False)]

    def __init__(self, turns: Sequence[Turn]) -> None:
        super().__init__()
        self._turns = turns

    def compose(self) -> ComposeResult:
        with self.framed(VerticalScroll(), "How each message was read", "↑↓ scroll · Esc closes"):
            for turn in self._turns:
                yield Static(muted(f"{turn.number}. ") + text(turn.text), classes="message")
                yield Static(reading_of(turn), classes="reading")

    def on_mount(self) -> None:
        self.query_one(VerticalScroll).scroll_end(animate=False)
