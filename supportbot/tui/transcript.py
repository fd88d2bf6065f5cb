"""The conversation as the customer has it, with notes from outside it set apart."""

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from supportbot import Reply, Turn
from supportbot.demo import Mail
from supportbot.tui.style import Palette, muted, text

MAX_ENTRIES = 400


def customer_line(message: str) -> Content:
    return Content.assemble(("you", "bold $primary"), "  ", text(message))


def usage(turn: Turn) -> str:
    """Who answered and, if Claude did, what that took."""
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
    def __init__(self, palette: Palette, shows_usage: bool) -> None:
        super().__init__()
        self._palette, self._shows_usage = palette, shows_usage

    def add(self, content: Content, kind: str, title: str = "") -> Static:
        entry = Static(content, classes=kind)
        entry.border_title = text(title) if title else None
        self.mount(entry)
        for old in self.children[:-MAX_ENTRIES]:
            old.remove()
        return entry

    def add_customer(self, message: str) -> Static:
        self.anchor()  # follows new text from here on, until the reader scrolls away
        return self.add(customer_line(message), "customer")

    def add_mail(self, mail: Mail) -> None:
        body = Content.assemble(muted(f"{mail.subject}\n"), text(mail.body, "bold"))
        self.add(body, "note mail", f"demo mail to {mail.to}")

    def add_replies(self, turn: Turn) -> None:
        replies = list(turn.replies)
        for handoff in turn.handoffs:
            if replies and replies[0].agent == handoff.sender:
                self._add_reply(replies.pop(0))
            if handoff.status == "accepted":
                self.add(Content.assemble(muted("── "), self._palette.route(handoff), muted(" ──")), "marker")
        for reply in replies:
            self._add_reply(reply)
        if self._shows_usage and turn.replies:
            self.add(muted(usage(turn)), "usage")

    def _add_reply(self, reply: Reply) -> None:
        self.add(Content.assemble(self._palette.name(reply.agent), "  ", text(reply.text)), "reply")
