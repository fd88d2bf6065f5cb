"""The line that a message is typed in."""

from textual.binding import Binding
from textual.events import Key, Paste
from textual.widgets import Input

from supportbot.formats.text import printable


class PromptLine(Input):
    async def on_key(self, event: Key) -> None:
        # Textual runs a binding once its key has bubbled up to the app. When keys come in a burst, as over a slow
        # connection, the letters after an Enter would get in before it.
        active = None if event.is_printable else self.screen.active_bindings.get(event.key)
        if active and active.node is self and await self.app.run_action(active.binding.action, self):
            event.prevent_default().stop()

    def on_paste(self, event: Paste) -> None:
        # Input would keep only the first line.
        event.prevent_default().stop()
        self.replace(printable(" ".join(event.text.split())), *self.selection)


class Prompt(PromptLine):
    """The customer's input line, in which Up and Down recall their earlier messages."""

    BINDINGS = [Binding("up", "recall(-1)", show=False), Binding("down", "recall(1)", show=False)]

    def __init__(self) -> None:
        super().__init__(select_on_focus=False)
        self._earlier: list[str] = []
        self._position = 0
        self._draft = ""

    async def action_submit(self) -> None:
        await super().action_submit()
        self.clear()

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
