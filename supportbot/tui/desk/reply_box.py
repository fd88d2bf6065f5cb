"""The line that a staff member types in. It keeps a draft for each conversation."""

from dataclasses import dataclass

from textual.binding import Binding
from textual.message import Message

from supportbot.tui.prompt import Line


class ReplyBox(Line):
    # Bound here as well as on the screen, so that they keep their order with what is typed.
    BINDINGS = [Binding("up", "screen.move(-1)", show=False), Binding("down", "screen.move(1)", show=False)]

    @dataclass
    class Sent(Message):
        """Names its conversation, since another may be open by the time that it is handled."""

        conversation: str
        text: str

    def __init__(self) -> None:
        super().__init__(select_on_focus=False, disabled=True)
        self._conversation = ""
        self.drafts: dict[str, str] = {}
        """Of the conversations that are not open."""

    def open(self, conversation: str) -> None:
        if self.value.strip():
            self.drafts[self._conversation] = self.value
        self._conversation, self.value, self.disabled = conversation, self.drafts.pop(conversation, ""), False
        self.cursor_position = len(self.value)

    def put_back(self, conversation: str, unsent: str) -> None:
        """Ahead of whatever has been typed there since."""
        if conversation == self._conversation:
            self.value = f"{unsent} {self.value}" if self.value else unsent
            self.cursor_position = len(self.value)
        else:
            self.drafts[conversation] = f"{unsent} {self.drafts.get(conversation, '')}".strip()

    async def action_submit(self) -> None:
        self.post_message(self.Sent(self._conversation, self.value.strip()))
        self.clear()
