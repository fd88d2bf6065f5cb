"""The box that a staff member types in. It keeps a draft for each conversation."""

from dataclasses import dataclass

from textual.events import Key, Paste
from textual.message import Message
from textual.widgets import TextArea

from supportbot.formats.text import printable

_NEW_LINE = ("ctrl+j", "shift+enter", "alt+enter")  # Few terminals can tell the last two keys from Enter.


class ReplyBox(TextArea):
    @dataclass
    class Sent(Message):
        """The reply names its conversation, since another may be open by the time that it is handled."""

        conversation: str
        text: str

    def __init__(self) -> None:
        super().__init__(disabled=True, highlight_cursor_line=False)
        self._conversation = ""
        self.drafts: dict[str, str] = {}
        """These are the unsent texts of the conversations that are not open, by id."""

    def open(self, conversation: str) -> None:
        if self.text.strip():
            self.drafts[self._conversation] = self.text
        self._conversation, self.disabled = conversation, False
        self._fill(self.drafts.pop(conversation, ""))

    def put_back(self, conversation: str, unsent: str) -> None:
        """Restores a reply that could not be sent, ahead of whatever has been typed since."""
        if conversation == self._conversation:
            self._fill(f"{unsent} {self.text}" if self.text else unsent)
        else:
            self.drafts[conversation] = f"{unsent} {self.drafts.get(conversation, '')}".strip()

    async def on_key(self, event: Key) -> None:
        """These keys are not bindings, because a binding would run after the letters that follow it in a burst."""
        is_leaving = {"up": self.navigator.is_first_wrapped_line, "down": self.navigator.is_last_wrapped_line}
        if event.key == "enter":
            self.post_message(self.Sent(self._conversation, self.text.strip()))
            self._fill("")
        elif event.key in _NEW_LINE:
            self.replace("\n", *self.selection, maintain_selection_offset=False)
        elif event.key in is_leaving and is_leaving[event.key](self.cursor_location):
            await self.app.run_action(f"screen.move({-1 if event.key == 'up' else 1})")
        elif event.key in ("pageup", "pagedown"):
            await self.app.run_action(f"screen.page({-1 if event.key == 'pageup' else 1})")
        else:
            return
        event.prevent_default().stop()

    def on_paste(self, event: Paste) -> None:
        event.text = printable("\n".join(event.text.splitlines()))

    def _fill(self, text: str) -> None:
        self.load_text(text)
        self.move_cursor(self.document.end)
