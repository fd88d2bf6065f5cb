"""What someone who tries the demo in a browser needs besides the replies."""

from collections.abc import Callable

from supportbot import Turn, demo
from supportbot.server.bodies import Documented

MESSAGES_KEPT = 1_000


class DemoNote(Documented):
    title: str
    """Says what kind of note it is."""
    text: str
    """Plain text."""


class DemoMail:
    """Remembers what was mailed during each message, since its answer may be lost and asked for again."""

    def __init__(self) -> None:
        self._by_message: dict[tuple[str, str | None], tuple[demo.Mailbox, list[demo.Mail]]] = {}

    def during(self, conversation: str, message_id: str | None) -> Callable[[], list[demo.Mail]]:
        """Call this before the turn, and what it returns after it."""
        if not message_id or (conversation, message_id) not in self._by_message:
            self._by_message = dict([*self._by_message.items()][-MESSAGES_KEPT:])
            self._by_message[conversation, message_id] = demo.Mailbox(), []
        mailbox, mail = self._by_message[conversation, message_id]

        def sent() -> list[demo.Mail]:
            mail.extend(() if mail else mailbox.new_mail())
            return mail

        return sent


def notes_after(turn: Turn, history: list[Turn], sent: list[demo.Mail]) -> list[DemoNote]:
    """Other visitors' mail may have been `sent` meanwhile."""
    own = [earlier.facts.get("email") for earlier in history]
    notes = [
        DemoNote(title=f"Demo mail to {mail.to}", text=f"{mail.subject}\n{mail.body}")
        for mail in sent
        if mail.to in own
    ]
    if hint := demo.hint_after(turn):
        notes.append(DemoNote(title="Demo hint", text=hint))
    if any(handoff.kind == "escalation" for handoff in turn.handoffs):
        notes.append(
            DemoNote(title="Demo hint", text="To answer as that person, run this in a terminal:\nsupportbot desk")
        )
    return notes
