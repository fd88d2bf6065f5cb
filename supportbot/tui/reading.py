"""How messages were read, with scores, so that a bot's author can see why it answered as it did."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from supportbot import Turn
from supportbot.tui.screens import Dialog
from supportbot.tui.style import muted, text


def reading_of(turn: Turn) -> Content:
    return Content("\n").join(_lines(turn)) or muted("No act was read.")


def _lines(turn: Turn) -> Iterator[Content]:
    """Scores come first, so that they stand in one column and a narrow pane never cuts one off."""
    for reading in turn.reading:
        score = text(f"{reading.score:.2f} ", "$text-primary")
        yield Content.assemble(score, text(reading.act, "bold"), text(f" {reading.about}" if reading.about else ""))
        if reading.words:
            yield text(f"     “{reading.words}”", "italic $foreground 60%")
        yield from (muted(f"{score:.2f} or {rival}") for rival, score in reading.rivals.items())


class ReadingScreen(Dialog[None]):
    """Every message of a conversation. It opens at the latest."""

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
