"""Chat over standard input and output, as plain text or as JSON Lines."""

import asyncio
import json
import sys
import threading
import uuid
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, StrictStr, ValidationError

from supportbot import Bot, MessageRefused, StoreError, demo
from supportbot.text import printable

MAX_LINE_BYTES = 200_000
Lines = asyncio.Queue[str | MessageRefused | None]


class _Message(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: StrictStr
    conversation: str | None = None
    id: str | None = None
    customer: str | None = None


async def chat_in_text(bot: Bot, conversation: str | None, customer: str | None) -> None:
    lines, mailbox = _read_ahead(), demo.Mailbox()
    while (line := await lines.get()) is not None:
        try:
            if isinstance(line, MessageRefused):
                raise line
            if not line.strip():
                continue
            turn = await bot.send(line.strip(), conversation, customer=customer)
        except MessageRefused as refusal:
            if "customer" in refusal.code:
                raise  # every later line would be refused too
            _notice(str(refusal))
            continue
        conversation = turn.conversation
        _show_mail(mailbox)
        for reply in turn.replies:
            _write(f"{reply.agent}: {printable(reply.text)}")
        if not turn.replies:
            _notice("A person has this conversation, so the bot stays silent.")


async def chat_in_json(bot: Bot, conversation: str | None, customer: str | None) -> None:
    lines, mailbox = _read_ahead(), demo.Mailbox()
    shared = conversation or uuid.uuid4().hex[:16]

    async def answer(message: _Message | MessageRefused) -> dict[str, Any]:
        try:
            if isinstance(message, MessageRefused):
                raise message
            name = shared if message.conversation is None else message.conversation
            turn = await bot.send(message.text, name, id=message.id, customer=message.customer or customer)
        except (MessageRefused, StoreError) as error:
            return {"error": {"code": error.code, "message": str(error)}}
        return turn.model_dump(mode="json")

    async def reply(message: _Message | MessageRefused, after: asyncio.Task[None] | None) -> None:
        result = await answer(message)
        if after:
            await after
        _show_mail(mailbox)
        _write(json.dumps(result))

    previous: object = None
    replying: asyncio.Task[None] | None = None
    while (line := await lines.get()) is not None:
        message = _parse(line)
        gist = (message.text, message.conversation) if isinstance(message, _Message) else None
        # A script's lines each wait for the reply before. A line sent twice does not, so that the engine can see
        # that the second "yes" came before any second question.
        if replying and (gist is None or gist != previous):
            await replying
        replying, previous = asyncio.create_task(reply(message, replying)), None if gist == previous else gist
    if replying:
        await replying


def _parse(line: str | MessageRefused) -> _Message | MessageRefused:
    try:
        return _Message.model_validate_json(line) if isinstance(line, str) else line
    except ValidationError as failure:
        error = failure.errors()[0]
        if not error["loc"]:
            return MessageRefused("bad_json", 'The line is not a JSON object such as {"text": "Hello"}.')
        key = error["loc"][0]
        return MessageRefused("no_text" if key == "text" else "bad_id", f"The message needs '{key}' as a string.")


def _read_ahead() -> Lines:
    """Standard input, read by a thread that a blocked read can't keep from ending. None marks the end."""
    loop = asyncio.get_running_loop()
    lines: Lines = asyncio.Queue(maxsize=1)

    def pump() -> None:
        for line in _lines():
            asyncio.run_coroutine_threadsafe(lines.put(line), loop).result()
        asyncio.run_coroutine_threadsafe(lines.put(None), loop)

    threading.Thread(target=pump, daemon=True).start()
    return lines


def _lines() -> Iterator[str | MessageRefused]:
    # A reader of its own: Python aborts at exit if a daemon thread holds the lock of sys.stdin.
    with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
        while line := stream.readline(MAX_LINE_BYTES):
            if len(line) < MAX_LINE_BYTES:
                try:
                    yield line.decode("utf-8-sig")
                except UnicodeDecodeError:
                    yield MessageRefused("bad_text", "The line is not UTF-8 text.")
                continue
            while line and not line.endswith(b"\n"):
                line = stream.readline(MAX_LINE_BYTES)
            yield MessageRefused("too_long", f"The line is over {MAX_LINE_BYTES:,} bytes.")


def _show_mail(mailbox: demo.Mailbox) -> None:
    for mail in mailbox.new_mail():
        _notice(f"[demo mail to {mail.to}] {mail.subject}\n{mail.body}")


def _write(line: str) -> None:
    print(line, flush=True)


def _notice(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)
