"""The conversation as the customer has it, with notes from outside it set apart."""

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from supportbot import Reply, Turn
from supportbot.config.base import HUMAN
from supportbot.engine.guide import Note
from supportbot.tui.style import Palette, muted, text

MAX_ENTRIES = 400


def usage(turn: Turn) -> str:
    """Says who answered the turn and, if Claude did, how many tokens, seconds and dollars that took."""
    calls = turn.usage
    if all(call.error for call in calls):
        return " · ".join(["local", *{f"Claude failed: {call.error}" for call in calls}])
    tokens = f"{sum(c.input_tokens for c in calls):,} in ({sum(c.cached_tokens for c in calls):,} cached)"
    parts = [f"Claude ×{len(calls)}", tokens, f"{sum(call.output_tokens for call in calls):,} out"]
    parts.append(f"{sum(call.seconds for call in calls):.1f} s")
    if all(call.cost is not None for call in calls):
        parts.append(f"${sum(call.cost or 0 for call in calls):.4f}")
    return " · ".join(parts)


class Transcript(VerticalScroll):
    def __init__(self, palette: Palette, shows_usage: bool, *, for_staff: bool = False) -> None:
        super().__init__()
        self._palette, self._shows_usage, self._for_staff = palette, shows_usage, for_staff
        self._unanswered: dict[str, Static] = {}
        """These messages, by id, have been sent and have had no turn yet. They stay at the bottom."""

    @property
    def has_unanswered(self) -> bool:
        return bool(self._unanswered)

    def clear(self) -> None:
        self._unanswered = {}
        self.anchor(False)
        self.remove_children()

    def add(self, content: Content, kind: str, title: str = "") -> None:
        entry = Static(content, classes=kind)
        entry.border_title = text(title) if title else None
        self.mount(entry, before=next(iter(self._unanswered.values()), None))
        for old in self.children[:-MAX_ENTRIES]:
            old.remove()

    def add_sent(self, message_id: str, message: str) -> None:
        self._unanswered[message_id] = line = Static(self._customer_line(message), classes="customer")
        self.mount(line)
        self.anchor()

    def withdraw(self, message_id: str) -> None:
        if line := self._unanswered.pop(message_id, None):
            line.remove()

    def add_note(self, note: Note) -> None:
        subject, _, body = note.text.partition("\n")
        content = Content.assemble(muted(f"{subject}\n"), text(body, "bold")) if note.is_mail else text(note.text)
        self.add(content, "note mail" if note.is_mail else "note", note.title[0].lower() + note.title[1:])

    def add_turn(self, turn: Turn) -> None:
        if not self.is_anchored:
            self.anchor()  # The view follows new text from here on, until the reader scrolls away.
        if line := self._unanswered.pop(turn.id, None):
            line.update(self._customer_line(turn.text or ""))  # The stored text has its secrets masked.
        elif turn.text is not None:
            self.add(self._customer_line(turn.text), "customer")
        replies = list(turn.replies)
        for handoff in turn.handoffs:
            if handoff.kind == "delegation":
                continue  # A delegation does not change the owner.
            if replies and replies[0].agent == handoff.sender:
                self._add_reply(replies.pop(0), turn)
            if handoff.status == "accepted":
                self.add(Content.assemble(muted("── "), self._palette.route(handoff), muted(" ──")), "marker")
        for reply in replies:
            self._add_reply(reply, turn)
        if self._shows_usage and turn.replies and not turn.staff:
            self.add(muted(usage(turn)), "usage")

    def turn_page(self, direction: int) -> None:
        (self.scroll_page_up if direction < 0 else self.scroll_page_down)(animate=False)

    def _customer_line(self, message: str) -> Content:
        return Content.assemble(("customer" if self._for_staff else "you", "bold $primary"), "  ", text(message))

    def _add_reply(self, reply: Reply, turn: Turn) -> None:
        staff = turn.staff if self._for_staff and reply.agent == HUMAN else None
        self.add(Content.assemble(self._palette.name(reply.agent, staff), "  ", text(reply.text)), "reply")
