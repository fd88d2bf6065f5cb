"""Sends what turns have left in the outbox: in order for each conversation and destination, and at least once."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Protocol

from supportbot.conversation.events import Event
from supportbot.conversation.state import State
from supportbot.engine.background import BackgroundTasks
from supportbot.errors import StoreError
from supportbot.store import OutboxLetter, Store
from supportbot.system.retrying import pause_after

POLL_SECONDS = 1
DELIVERY_WAIT_SECONDS = 1
GIVE_UP_AFTER = timedelta(hours=24)
MOST_CRASHES = 3

log = logging.getLogger(__name__)


class Destination(Protocol):
    """Another system that has to hear of some turns."""

    can_send: bool
    """False if this process lacks the environment variables for it. The letters are then left to another process."""

    def letters_for(self, state: State, events: Sequence[Event]) -> list[OutboxLetter]:
        """What this destination has to be told about a turn that has ended."""

    async def deliver(self, conversation: str, letter: OutboxLetter) -> None:
        """Sends a letter. If that fails, it raises an exception that is safe to log."""


class Outbox:
    def __init__(self, store: Store, *, sends: bool) -> None:
        """With `sends` false, the letters are left in the store for another process to send."""
        self.destinations: Mapping[str, Destination] = {}
        self._letters, self._sends, self._sending = store.outbox, sends, BackgroundTasks()

    def letters_for(self, state: State, events: Sequence[Event]) -> list[OutboxLetter]:
        return [letter for each in self.destinations.values() for letter in each.letters_for(state, events)]

    def send(self, conversation: str, destination: str) -> None:
        if self._sends and destination in self.destinations and self.destinations[destination].can_send:
            self._sending.start(self._send(conversation, destination), key=(conversation, destination))

    async def wait_for_delivery(self, conversation: str, share: float = 1) -> None:
        """Waits briefly for the letters in flight, so that a prompt system hears of a turn before the caller does."""
        await self._sending.finish(DELIVERY_WAIT_SECONDS * share, [(conversation, name) for name in self.destinations])

    async def keep_sending(self) -> None:
        while True:
            with suppress(StoreError):
                for conversation, destination in await self._letters.due() if self.destinations else ():
                    self.send(conversation, destination)
            await asyncio.sleep(POLL_SECONDS)

    async def close(self, *, finish: bool) -> None:
        """What is unsent stays in the store, for the next process."""
        self._sends = False
        await (self._sending.finish(3 * DELIVERY_WAIT_SECONDS) if finish else self._sending.cancel())

    async def _send(self, conversation: str, destination: str) -> None:
        with suppress(StoreError):
            async with self._letters.lock(conversation, destination) as held:
                while held and (letter := await self._letters.take(conversation, destination)):
                    if (pause := await self._try(conversation, letter)) is None:
                        await self._letters.remove(letter)
                    else:
                        await self._letters.postpone(letter, pause)
                        await asyncio.sleep(pause if pause < POLL_SECONDS else 0)

    async def _try(self, conversation: str, letter: OutboxLetter) -> float | None:
        """Tries to deliver a letter. Returns the seconds until the next try, or None if there is to be none."""
        if letter.cut_short >= MOST_CRASHES:
            log.error("%s is given up for one turn, since the process stopped at each try.", letter.destination)
            return None
        try:
            await self.destinations[letter.destination].deliver(conversation, letter)
        except Exception as failure:
            pause = pause_after(failure, letter.attempts) if letter.age < GIVE_UP_AFTER else None
            if pause is None:
                log.error("%s broke off, and is given up for one turn: %s", letter.destination, failure)
            elif letter.attempts == 1:
                log.warning("%s broke off, and will be tried again: %s", letter.destination, failure)
            return pause
        return None
