"""Finds a conversation by its words, its id, or its customer's id, name or email."""

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, OptionList
from textual.widgets.option_list import Option

from supportbot import Bot, Conversation, StoreError
from supportbot.formats.text import counted, one_line
from supportbot.tui.screens import Dialog
from supportbot.tui.style import Palette, muted, text


class SearchScreen(Dialog[str]):
    """Closes with the id of a conversation, if one is chosen."""

    AUTO_FOCUS = "Input"
    BINDINGS = [Binding("up", "move(-1)", show=False), Binding("down", "move(1)", show=False)]
    HEADING, KEYS = "Find a conversation", "Enter opens · Esc closes"

    def __init__(self, bot: Bot, palette: Palette) -> None:
        super().__init__()
        self._bot, self._palette, self._list = bot, palette, OptionList()

    def compose(self) -> ComposeResult:
        yield self.framed(
            Vertical(Input(placeholder="Words, or a customer's id, name or email", compact=True), self._list),
            self.HEADING,
            self.KEYS,
        )

    def on_mount(self) -> None:
        self._search("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._search(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()  # Otherwise the chat would send the search as a message.
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.choose(str(event.option_id))

    def choose(self, conversation: str) -> None:
        self.dismiss(conversation)

    def action_move(self, step: int) -> None:
        (self._list.action_cursor_up if step < 0 else self._list.action_cursor_down)()

    @work(exclusive=True)
    async def _search(self, words: str) -> None:
        try:
            found, otherwise = await self._bot.conversations(words, limit=200), "Nothing found."
        except StoreError as error:
            found, otherwise = [], str(error)
        self._list.set_options(list(map(self._option, found)) or [Option(muted(otherwise), disabled=True)])
        self._list.highlighted = 0 if found else None

    def _option(self, conversation: Conversation) -> Option:
        when = f"{conversation.updated.astimezone():%d %b %H:%M}"
        whose = f"customer {conversation.customer_id}" if conversation.customer_id else conversation.id
        details = muted(f"\n  {when} · {whose} · {counted(conversation.turns, 'turn')} · with ")
        line = Content.assemble(text(one_line(conversation.opening)), details, self._palette.name(conversation.owner))
        return Option(line, id=conversation.id)
