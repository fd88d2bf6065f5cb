"""What opens over the chat: a handoff in full, and help."""

import re
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from supportbot import Handoff
from supportbot.tui.style import Palette, muted, text

T = TypeVar("T")

HELP = """\
You are the customer. Triage works out what you want and hands you to a specialist, who is told what you have \
already said. The panes on the right show what a customer would not see.

[b]Things to try[/]
  Two requests at once, or a side question in the middle of one
  A correction: [i]sorry, I meant …[/]
  [i]why do you need that?[/]   [i]I don't have it[/]   [i]never mind[/]
  [i]let me talk to a person[/]

[b]Keys[/]
  [$accent]Up, Down[/]     your earlier messages
  [$accent]PgUp, PgDn[/]   scroll the conversation
  [$accent]Ctrl+L[/]       the latest handoff in full; click for the others
  [$accent]Tab, Esc[/]     the next pane; back to typing
  [$accent]Ctrl+N[/]       a new conversation
  [$accent]Ctrl+O[/]       find an earlier one, to play it or resume it
  [$accent]Ctrl+S[/]       save this one as a test
  [$accent]Ctrl+G[/]       give an escalated conversation back to the bot
  [$accent]Ctrl+R[/]       reset the demo company's records
  [$accent]Ctrl+T[/]       light or dark
  [$accent]Ctrl+Q[/]       quit"""


class Dialog(ModalScreen[T]):
    BINDINGS = [Binding("escape,f1", "dismiss", "Close")]

    def framed(self, widget: Widget, title: str) -> Widget:
        widget.border_title, widget.border_subtitle = text(title), "Esc to close"
        return widget.add_class("dialog")


class HelpScreen(Dialog[None]):
    def compose(self) -> ComposeResult:
        yield self.framed(VerticalScroll(Static(HELP)), "Help")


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
