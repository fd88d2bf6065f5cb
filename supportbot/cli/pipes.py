"""Chat over standard input and output, as plain text or as JSON Lines."""

import asyncio
import json
import sys
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

from supportbot import Bot, MessageRefused, StoreError, Turn
from supportbot.bot import flows_of, guide_of
from supportbot.formats.json_messages import MAX_JSON_BYTES, Failure, Message, Problem, parse
from supportbot.formats.text import printable

LINES_AHEAD = 200


class _PipedChat:
    """Sends piped lines one by one, as if each were typed after the reply before it, with one exception.

    A line that was already waiting while a yes was acted on can't have been meant for the question that followed.
    """

    def __init__(self, bot: Bot) -> None:
        self._bot, self._notes = bot, guide.follow() if (guide := guide_of(bot)) else None
        self._just_confirmed: dict[str, tuple[Turn, float]] = {}

    async def send(self, message: Message, conversation: str, customer: str | None, read_at: float) -> Turn:
        confirming, replied_at = self._just_confirmed.pop(conversation, (None, 0))
        seen = confirming.number - 1 if confirming and read_at < replied_at else None
        turns_seen = seen if message.turns_seen is None else message.turns_seen
        turn = await self._bot.send(
            message.text,
            conversation,
            id=message.id,
            customer=customer,
            turns_seen=turns_seen,
            language=message.language or flows_of(self._bot).added_language,
        )
        if turn.confirmed and turn.asking:
            self._just_confirmed[conversation] = (turn, time.monotonic())
        elif (
            confirming
            and seen is not None
            and turn.replies
            and confirming.replies[-1].text.endswith(turn.replies[-1].text)
        ):
            self._just_confirmed[conversation] = (confirming, replied_at)  # The question was only asked again.
            _notice("That line was sent before this question was asked, so it can't confirm it.")
        for note in self._notes([turn]) if self._notes else ():
            _notice(f"[{note.title[0].lower()}{note.title[1:]}] {note.text}")
        return turn


async def chat_in_text(bot: Bot, conversation: str, customer: str | None) -> None:
    chat = _PipedChat(bot)
    async for line, read_at in _read_ahead():
        try:
            if isinstance(line, MessageRefused):
                raise line
            if not line.strip():
                continue
            turn = await chat.send(Message(text=line.strip()), conversation, customer, read_at)
        except MessageRefused as refusal:
            if refusal.code in ("wrong_customer", "unknown_customer", "bad_id"):
                raise  # Every later line would be refused too.
            _notice(str(refusal))
            continue
        for reply in turn.replies:
            print(f"{reply.agent}: {printable(reply.text)}", flush=True)
        if not turn.replies:
            _notice("A person has this conversation, so the bot stays silent.")


async def chat_in_json(bot: Bot, conversation: str, customer: str | None) -> None:
    chat = _PipedChat(bot)
    async for line, read_at in _read_ahead():
        try:
            if isinstance(line, MessageRefused):
                raise line
            message = parse(Message, line)
            name = conversation if message.conversation is None else message.conversation
            turn = await chat.send(message, name, message.customer or customer, read_at)
            answer = turn.model_dump(mode="json")
        except (MessageRefused, StoreError) as error:
            answer = Failure(error=Problem(code=error.code, message=str(error))).model_dump()
        print(json.dumps(answer), flush=True)


async def _read_ahead() -> AsyncIterator[tuple[str | MessageRefused, float]]:
    """Yields each line with the time that it was read. A daemon thread reads, so a blocked read can't delay exit."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[tuple[str | MessageRefused, float] | None] = asyncio.Queue()
    room = threading.Semaphore(LINES_AHEAD)

    def pump() -> None:
        with suppress(RuntimeError):  # The event loop may have closed.
            for line in _lines():
                loop.call_soon_threadsafe(lines.put_nowait, (line, time.monotonic()))
                room.acquire()
            loop.call_soon_threadsafe(lines.put_nowait, None)

    threading.Thread(target=pump, daemon=True).start()
    while item := await lines.get():
        room.release()
        yield item


def _lines() -> Iterator[str | MessageRefused]:
    # The stream is opened anew, because Python aborts at exit if a daemon thread holds the lock of sys.stdin.
    with open(sys.stdin.fileno(), "rb", closefd=False) as stream:
        while line := stream.readline(MAX_JSON_BYTES):
            if len(line) < MAX_JSON_BYTES:
                try:
                    yield line.decode("utf-8-sig")
                except UnicodeDecodeError:
                    yield MessageRefused("bad_text", "The line is not UTF-8 text.")
                continue
            while line and not line.endswith(b"\n"):
                line = stream.readline(MAX_JSON_BYTES)
            yield MessageRefused("too_long", f"The line is over {MAX_JSON_BYTES:,} bytes.")


def _notice(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)
