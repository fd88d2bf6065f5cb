"""How a reply has to look in each kind of Chatwoot's inboxes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from supportbot.conversation.questions import Option

_BUTTON_TEXT_CHARACTERS = 1_000  # WhatsApp takes no more text beside buttons, and LINE takes less.
_SHORT_TITLE = 20


@dataclass(frozen=True)
class Button:
    title: str
    sends: str
    """Chatwoot sends this value back when the button is pressed."""
    text: str
    """The bot reads a press as this message, which is the option's text."""
    may_be_typed: bool


@dataclass(frozen=True)
class InboxFormat:
    characters: int = 100_000
    most_buttons: int = 0
    returns_the_title: bool = False
    is_forgeable: bool = False
    """In such an inbox, any visitor could press another customer's button."""

    @staticmethod
    def of(channel: str | None) -> "InboxFormat":
        return _INBOXES.get((channel or "").removeprefix("Channel::"), InboxFormat())

    def buttons(self, options: Sequence[Option], turn: int, authorises: bool) -> list[Button]:
        """What a button sends names its turn, so that an old one can't answer a new question."""
        if len(options) > self.most_buttons or (authorises and self.is_forgeable):
            return []
        buttons, is_cut = [], any(len(option.label) > _SHORT_TITLE for option in options)
        for number, option in enumerate(options, 1):
            short = f"{number}. {option.label}"[: _SHORT_TITLE - 1].rstrip() + "…" if is_cut else option.label
            if self.returns_the_title:
                title = f"{short[:12]} (#{turn})" if authorises else short
                buttons.append(Button(title, title, option.text, may_be_typed=not authorises))
            else:  # Telegram limits a button's value to 64 bytes.
                sends = f"{short.encode()[:48].decode(errors='ignore')} (#{turn}.{number})"
                buttons.append(Button(option.label, sends, option.text, may_be_typed=False))
        return buttons

    def parts_of(self, text: str, *, has_buttons: bool) -> list[str]:
        """Splits a text into messages that fit the inbox, at a line break or a space where there is one."""
        is_tight = has_buttons and not self.is_forgeable
        most, parts = min(self.characters, _BUTTON_TEXT_CHARACTERS) if is_tight else self.characters, list[str]()
        while len(text) > most:
            end = next((at for gap in "\n " if (at := text.rfind(gap, most // 2, most)) > 0), most)
            parts, text = [*parts, text[:end]], text[end:].lstrip()
        return [*parts, text] if text else parts


_INBOXES = {
    "WebWidget": InboxFormat(most_buttons=20, is_forgeable=True),
    "Telegram": InboxFormat(4_096, most_buttons=20),
    "Whatsapp": InboxFormat(4_096, most_buttons=10, returns_the_title=True),
    "Line": InboxFormat(2_000, most_buttons=10),
    "FacebookPage": InboxFormat(1_000),
    "Instagram": InboxFormat(1_000),
    "TwilioSms": InboxFormat(320),
    "Sms": InboxFormat(320),
}


def as_plain_text(text: str) -> str:
    """Escapes a text for Chatwoot, which runs a message as a Liquid template and shows it as Markdown."""
    unlinked = text.replace("](", "] (")
    return re.sub("[{`]", lambda mark: f"{{{{ '%{ord(mark[0]):X}' | url_decode }}}}", unlinked)
