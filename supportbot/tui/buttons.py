"""The latest turn's options, as buttons above the prompt."""

from textual.binding import Binding
from textual.containers import ItemGrid, VerticalScroll
from textual.events import Click
from textual.widget import Widget
from textual.widgets import Button

from supportbot import Option, Turn
from supportbot.tui.style import text

SPARE_COLUMNS = 3  # A button has two of padding, and the grid takes its gutter out of each column.


class OptionButton(Button):
    FOCUS_ON_CLICK = False
    # A priority binding runs before the next key is routed, so keys that come in a burst keep their order.
    BINDINGS = [
        Binding("enter", "press", show=False, priority=True),
        Binding("right,down", "next", show=False, priority=True),
        Binding("left,up", "previous", show=False, priority=True),
        Binding("tab", "app.focus_next", show=False, priority=True),
        Binding("shift+tab", "app.focus_previous", show=False, priority=True),
        Binding("escape", "app.focus('prompt')", show=False, priority=True),
    ]

    def __init__(self, option: Option, turn: Turn) -> None:
        # Rows of buttons touch, so a mark shows where each one starts.
        super().__init__(text(" ".join(["▸", *option.label.split()])), compact=True)
        self.option, self.turn = option, turn

    def action_next(self) -> None:
        self.screen.focus_next(OptionButton)

    def action_previous(self) -> None:
        self.screen.focus_previous(OptionButton)

    def on_click(self, event: Click) -> None:
        # The reply can come between the halves of a double click, and put the next question's Yes under the mouse.
        if event.chain > 1:
            event.prevent_default()


class OptionButtons(VerticalScroll, can_focus=False):
    def __init__(self, prompt: Widget) -> None:
        super().__init__()
        self._prompt = prompt
        self.buttons: list[OptionButton] = []
        """Only these can be pressed. Older buttons may take a moment to leave the screen, and are ignored."""

    def offer(self, turn: Turn | None) -> None:
        if self.screen.focused in self.buttons:
            self.screen.set_focus(self._prompt)
        self.remove_children()
        self.buttons = [OptionButton(option, turn) for option in turn.options] if turn else []
        self.display = bool(self.buttons)
        if self.buttons:
            width = max(text(button.label).cell_length for button in self.buttons) + SPARE_COLUMNS
            grid = ItemGrid(*self.buttons, min_column_width=width, stretch_height=False)
            # `max_column_width` would make a long label run off the edge instead of wrapping.
            grid.styles.max_width = width * len(self.buttons)
            self.mount(grid)
            self.scroll_home(animate=False)
