"""A message of another system's history, and who wrote it."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from supportbot.language.lexicon import plain

CUSTOMERS = (
    "customer", "user", "client", "visitor", "human", "caller", "guest",
    "end user", "enduser", "member", "shopper", "contact", "requester", "inbound",
)  # fmt: skip
OTHERS = (
    "agent", "assistant", "bot", "chatbot", "ai", "support", "operator", "admin", "advisor",
    "rep", "staff", "outbound", "system", "developer", "tool", "function", "action", "note",
)  # fmt: skip
Role = Literal["customer", "other"]


class PastMessage(NamedTuple):
    conversation: str
    speaker: str
    text: str
    line: int
    at: datetime | None = None
    role: Role | None = None
    """This is set if the file gives the role in some other way than by the speaker's name."""
    is_ticket: bool = False
    """This is true if the conversation is known to be begun by its customer, as a ticket or a thread is."""
    shared_in: str | None = None
    """Other files in this folder may hold more of the same conversation."""


@dataclass(frozen=True)
class ColumnNames:
    """The columns of a transcript, and the speakers who are customers, for a file that has unusual ones."""

    text: str = "text"
    speaker: str = "speaker"
    conversation: str = "conversation_id"
    customers: tuple[str, ...] = ()
    time: str = "timestamp"
    reply_to: str = "reply_to"

    def role(self, speaker: str) -> Role | None:
        name = plain(speaker)
        if name in map(plain, self.customers):
            return "customer"
        if set(name.split()) & set(OTHERS):  # This comes first, because of "Customer support".
            return "other"
        return "customer" if not self.customers and (name in CUSTOMERS or name.partition(" ")[0] in CUSTOMERS) else None


def parse_timestamp(value: object) -> datetime | None:
    """Returns None for an ambiguous date such as 01/02/2026. A time with no zone is taken as UTC."""
    from dateutil.parser import parse

    text = str(value or "").strip()[:60]
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
            return datetime.fromtimestamp(float(text) / (1_000 if float(text) > 1e11 else 1), UTC)
        swaps = not re.match(r"\d{4}", text)
        moment = parse(text, default=datetime(2001, 1, 1, tzinfo=UTC), tzinfos=_zone)
        if moment == parse(text, default=datetime(2002, 2, 2, tzinfo=UTC), dayfirst=swaps, tzinfos=_zone):
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return None


def _zone(name: str | None, offset: int | None) -> int:
    return offset or 0


def body_as_text(body: object, *, is_html: bool = False) -> str:
    text = str(body or "").strip()
    if is_html or re.match(r"(?i)<(!doctype|html|body|div|p|span)\b[^>]*>.*</\w+>$", text, re.DOTALL):
        from supportbot.formats.html import as_text

        with suppress(ValueError):
            return as_text(text)
    return text
