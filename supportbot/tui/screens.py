"""What opens over a screen: a handoff in full, a choice, and help."""

import re
from collections.abc import Mapping
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from supportbot import Handoff
from supportbot.tui.style import Palette, muted, text

T = TypeVar("T")


class Dialog(ModalScreen[T]):
    BINDINGS = [Binding("escape,f1", "dismiss", "Close")]

    def framed(self, widget: Widget, title: str, keys: str = "Esc to close") -> Widget:
        widget.border_title, widget.border_subtitle = text(title), keys
        return widget.add_class("dialog")


class HelpScreen(Dialog[None]):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self._markup = markup

    def compose(self) -> ComposeResult:
        yield self.framed(VerticalScroll(Static(self._markup)), "Help")


class ChoiceScreen(Dialog[str]):
    """Closes with the key of the choice that was made, if one is."""

    AUTO_FOCUS = "OptionList"

    def __init__(self, question: str, explanation: str, choices: Mapping[str, Content]) -> None:
        super().__init__()
        self._question, self._explanation, self._choices = question, explanation, choices

    def compose(self) -> ComposeResult:
        choices = OptionList(*(Option(label, id=key) for key, label in self._choices.items()))
        body = Vertical(Static(text(self._explanation)), choices)
        yield self.framed(body, self._question, "↑↓ and Enter choose · Esc cancels")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:  # A second Enter can arrive before the dialog has closed.
            self.dismiss(event.option_id)


class HandoffScreen(Dialog[None]):
    def __init__(self, handoff: Handoff, palette: Palette) -> None:
        super().__init__()
        self._handoff, self._palette = handoff, palette

    def compose(self) -> ComposeResult:
        handoff = self._handoff
        withheld = [name for name in handoff.context.already_asked if name not in (*handoff.context.facts, "identity")]
        lines = [self._palette.route(handoff), Content.assemble(muted("Why: "), text(handoff.reason))]
        if withheld:
            lines.append(
                Content.assemble(muted("Answered, but not shown to the receiver: "), text(", ".join(withheld)))
            )
        payload = text(handoff.model_dump_json(indent=2)).highlight_regex(
            re.compile(r'(?m)^ *"\w+":'), style="$primary"
        )
        body = VerticalScroll(Static(Content("\n").join([*lines, Content(), payload])))
        yield self.framed(body, f"{handoff.kind.capitalize()} {handoff.id}, {handoff.status}")
