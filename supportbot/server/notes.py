"""Passes the demo's notes, such as hints and the mail that it would send, to a browser."""

from collections.abc import Callable, Sequence

from supportbot import Turn
from supportbot.engine.guide import Guide, Note, Notes
from supportbot.server.bodies import DocumentedBody

MESSAGES_KEPT = 1_000


class DemoNote(DocumentedBody):
    title: str
    """Says what kind of note it is."""
    text: str
    """Plain text."""


class NoteKeeper:
    """Remembers the notes of each message, since its answer may be lost and asked for again."""

    def __init__(self) -> None:
        self._by_message: dict[tuple[str, str | None], tuple[Notes, list[Note]]] = {}

    def before_turn(
        self, guide: Guide, conversation: str, id: str | None
    ) -> Callable[[Sequence[Turn]], list[DemoNote]]:
        """Returns a function that gives the message's notes. Call that after the turn, with the turns up to it."""
        if not id or (conversation, id) not in self._by_message:
            self._by_message = dict([*self._by_message.items()][-MESSAGES_KEPT:])
            self._by_message[conversation, id] = guide.follow(), []
        follow, notes = self._by_message[conversation, id]

        def after(turns: Sequence[Turn]) -> list[DemoNote]:
            if not notes:
                notes.extend(follow(turns))
            is_escalated = any(handoff.kind == "escalation" for handoff in turns[-1].handoffs)
            return [
                DemoNote(title=it.title, text=it.text)
                for it in (*notes, *(guide.after_an_escalation if is_escalated else ()))
            ]

        return after
