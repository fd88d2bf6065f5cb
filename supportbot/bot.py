"""The bot, as a program uses it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from supportbot import paths
from supportbot.agents.modes import Mode
from supportbot.config.base import TRIAGE
from supportbot.config.flows import Flows
from supportbot.config.loader import load_flows
from supportbot.conversation.events import Event, TurnEnded
from supportbot.conversation.turn import Turn, turn_from
from supportbot.engine.identity import Verifier
from supportbot.engine.inbox import Inbox, new_id
from supportbot.engine.model import Model, checked_mode
from supportbot.engine.turn_loop import Services
from supportbot.engine.vault import Vault
from supportbot.paths import PathLike
from supportbot.store import Conversation
from supportbot.store.sqlite import SqliteStore
from supportbot.understanding.reading.reader import Reader
from supportbot.understanding.routing.router import Router


class Bot:
    """One company's bot. Any number of tasks may use it at once, and any number of processes its database."""

    def __init__(self, services: Services) -> None:
        self._services, self._inbox = services, Inbox(services)

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        flows: PathLike | None = None,
        db: PathLike | None = None,
        *,
        mode: Mode | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> AsyncIterator[Self]:
        """Loads the flows and opens the database. Turns that a crash cut short are finished in the background.

        `mode` is `hybrid` by default if ANTHROPIC_API_KEY is set, and otherwise `local`.
        """
        mode = checked_mode(mode)
        loaded = await asyncio.to_thread(load_flows, Path(flows) if flows else paths.default_flows())
        async with (
            aclosing(await SqliteStore.open(paths.database(db), loaded.settings.company)) as store,
            aclosing(Model(loaded.settings.claude)) as model,
        ):
            reader = Reader(loaded, await asyncio.to_thread(Router.for_flows, loaded))
            bot = cls(Services(loaded, store, reader, Verifier(loaded, store), Vault(), clock, mode, model))
            recovery = asyncio.gather(*map(bot._inbox.recover, await store.unfinished()), return_exceptions=True)
            try:
                yield bot
            finally:
                await recovery  # a failure leaves its message in the inbox, and shows when that is next sent

    @property
    def company(self) -> str:
        return self._flows.settings.company

    @property
    def mode(self) -> Mode:
        return self._services.mode

    @property
    def specialists(self) -> dict[str, str]:
        """Each specialist's name and description."""
        return {name: specialist.description for name, specialist in self._flows.specialists.items()}

    @property
    def is_demo(self) -> bool:
        """Whether its customers are the demo company's."""
        identity = self._flows.settings.identity
        return identity is not None and identity.find.python.startswith("supportbot.demo.")

    def who_sees(self, field: str) -> list[str]:
        """The agents that may see a fact."""
        return [agent for agent in (TRIAGE, *self._flows.specialists) if field in self._flows.visible_to(agent)]

    async def send(
        self, text: str, conversation: str | None = None, *, id: str | None = None, customer: str | None = None
    ) -> Turn:
        """Answers a message, in a new conversation if none is named.

        A message `id` seen before returns the turn that it had. `customer` is one whom the host application has
        signed in. Raises `MessageRefused` for a message that can't be taken, and `StoreError` if it can't be kept.
        """
        conversation = new_id() if conversation is None else conversation
        return await self._inbox.send(text, conversation, id, customer)

    async def hand_back(self, conversation: str, to: str = TRIAGE) -> Turn:
        """Returns an escalated conversation to the bot, with all that is known."""
        return await self._inbox.hand_back(conversation, to)

    async def history(self, conversation: str) -> list[Turn]:
        """Every turn that has ended."""
        turns: list[Turn] = []
        events: list[Event] = []
        for event in await self._services.store.events(conversation):
            events.append(event)
            if isinstance(event, TurnEnded):
                turns.append(turn_from(conversation, events))
                events = []
        return turns

    async def conversations(self, limit: int = 50) -> list[Conversation]:
        """The latest first."""
        return await self._services.store.conversations(limit)

    @property
    def _flows(self) -> Flows:
        return self._services.flows
