"""The line that the customer types in."""

from textual.binding import Binding
from textual.events import Paste
from textual.widgets import Input

from supportbot.text import printable


class Prompt(Input):
    BINDINGS = [Binding("up", "recall(-1)", show=False), Binding("down", "recall(1)", show=False)]

    def __init__(self) -> None:
        super().__init__(placeholder="Type a message", select_on_focus=False)
        self._earlier: list[str] = []
        self._position = 0
        self._draft = ""

    def remember(self, message: str) -> None:
        if self._earlier[-1:] != [message]:
            self._earlier.append(message)
        self._position = len(self._earlier)

    def action_recall(self, step: int) -> None:
        if self._position == len(self._earlier):
            self._draft = self.value
        self._position = min(max(self._position + step, 0), len(self._earlier))
        self.value = printable([*self._earlier, self._draft][self._position])
        self.cursor_position = len(self.value)

    def on_paste(self, event: Paste) -> None:
        # Input would keep only the first line.
        event.prevent_default().stop()
        self.replace(printable(" ".join(event.text.split())), *self.selection)
