"""What someone who tries the demo is told, in the terminal and in the browser alike."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from supportbot import Turn
from supportbot.demo.mail import Mailbox
from supportbot.demo.records import addresses, reset
from supportbot.engine.guide import Guide, Note, Notes, Welcome

_WELCOMES = tomllib.loads(Path(__file__).with_name("welcome.toml").read_text(encoding="utf-8"))


class DemoGuide(Guide):
    warning = "These flows have the demo's customers, so the page shows their verification codes."
    after_an_escalation = (Note("Demo hint", "To answer as that person, run this in a terminal:\nsupportbot desk"),)

    def welcome(self, language: str, *, is_signed_in: bool) -> Welcome:
        words, known = _WELCOMES.get(language, _WELCOMES["en"]), addresses()
        advice = words["signed_in" if is_signed_in else "guest" if known else "closed"].format(
            address="".join(known[:1])
        )
        return Welcome(words["heading"], words["introduction"], words["suggestions"], advice)

    def follow(self) -> Notes:
        mailbox, own = Mailbox(), set[str]()

        def notes(turns: Sequence[Turn]) -> list[Note]:
            own.update(str(turn.facts.get("email")) for turn in turns)
            sent = (mail for mail in mailbox.new_mail() if mail.to in own)  # Other chats share the demo's mail.
            mails = [Note(f"Demo mail to {mail.to}", f"{mail.subject}\n{mail.body}", True) for mail in sent]
            return [*mails, *(Note("Demo hint", hint) for turn in turns[-1:] if (hint := _hint_after(turn)))]

        return notes

    def reset(self) -> list[str]:
        return reset()


def _hint_after(turn: Turn) -> str | None:
    """Warns someone who gave their own address, and would wait for a code that never comes."""
    if turn.asking == "code" and (known := addresses()) and turn.facts.get("email") not in known:
        return f"No demo customer has that address, so no code will come. Type {known[0]} instead."
    return None
