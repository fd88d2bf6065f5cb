"""The checks that a message's text and ids must pass before it is accepted."""

from supportbot.errors import MessageRefused
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS

MAX_ID_CHARACTERS = 200


def check_text(text: str) -> None:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        limit = f"the limit is {MAX_MESSAGE_CHARACTERS:,}"
        raise MessageRefused("too_long", f"The message has {len(text):,} characters; {limit}.")
    if not text.strip():
        raise MessageRefused("no_text", "The message has no text.")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise MessageRefused("bad_text", "The message is not valid Unicode text; send it as UTF-8.")


def check_ids(**ids: str | None) -> None:
    for name, value in ids.items():
        if value is not None and not (
            isinstance(value, str) and 0 < len(value) <= MAX_ID_CHARACTERS and value.isprintable()
        ):
            raise MessageRefused("bad_id", f"'{name}' must be text of 1 to {MAX_ID_CHARACTERS} printable characters.")
