"""What someone who tries the demo in a browser needs besides the replies."""

from supportbot import Turn, demo
from supportbot.message import Json


class DemoNote(Json):
    title: str
    text: str


def notes_after(turn: Turn, history: list[Turn], mailbox: demo.Mailbox) -> list[DemoNote]:
    """`mailbox` was opened before the turn. Other visitors' mail may have reached it meanwhile."""
    own = [earlier.facts.get("email") for earlier in history]
    notes = [
        DemoNote(title=f"Demo mail to {mail.to}", text=f"{mail.subject}\n{mail.body}")
        for mail in mailbox.new_mail()
        if mail.to in own
    ]
    if hint := demo.hint_after(turn):
        notes.append(DemoNote(title="Demo hint", text=hint))
    if any(handoff.kind == "escalation" for handoff in turn.handoffs):
        notes.append(
            DemoNote(title="Demo hint", text="To answer as that person, run this in a terminal:\nsupportbot desk")
        )
    return notes
