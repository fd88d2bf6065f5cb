"""The bot, as a program uses it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

from supportbot.config.base import TRIAGE
from supportbot.config.flows import Flows
from supportbot.config.loader import load_flows
from supportbot.conversation.events import Mode
from supportbot.conversation.turn import Turn, by_turn, turn_from
from supportbot.desk import Desk
from supportbot.engine.identity import account_of
from supportbot.engine.inbox import Inbox, new_id
from supportbot.engine.model import Model, checked_mode
from supportbot.engine.outside import Live
from supportbot.engine.turn_loop import Services
from supportbot.engine.vault import Vault
from supportbot.errors import ConfigError
from supportbot.paths import PathLike
from supportbot.store import Conversation, Store, open_store
from supportbot.understanding.reading.reader import Reader

if TYPE_CHECKING:
    from supportbot.replay.player import Replayed


class Bot:
    """One company's bot. Any number of tasks may use it at once, and any number of processes its database."""

    def __init__(self, reader: Reader, store: Store, model: Model, mode: Mode, clock: Callable[[], datetime]) -> None:
        """Use `Bot.open`."""
        self.mode = mode
        self._flows, self._reader, self._store, self._model = reader.flows, reader, store, model
        outside = Live(reader.flows, store, model)
        self._services = Services(reader, outside, Vault(), store.append, clock, mode)
        self._inbox = Inbox(self._services, store, outside)

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        flows: PathLike | Flows | None = None,
        db: PathLike | None = None,
        *,
        mode: Mode | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> AsyncIterator[Self]:
        """Loads the flows and opens the database. Turns that a crash cut short are finished in the background.

        Leaving the block waits for the turns in flight, unless it is left by an exception.

        `mode` is `hybrid` by default if ANTHROPIC_API_KEY is set or `claude.provider` names a cloud, and
        otherwise `local`.
        """
        loaded = await asyncio.to_thread(load_flows, flows)
        mode = checked_mode(mode, loaded.settings.claude)
        async with (
            open_store(db, loaded.settings.company) as store,
            aclosing(Model(loaded.settings.claude)) as model,
        ):
            bot = cls(await asyncio.to_thread(Reader.for_flows, loaded), store, model, mode, clock)
            closing = asyncio.Event()
            sweeping = asyncio.create_task(bot._inbox.sweep(await store.unfinished(), closing))
            try:
                yield bot
                await bot._inbox.close(finish=True)
            finally:
                closing.set()
                await bot._inbox.close(finish=False)
                await sweeping

    async def reload(self) -> None:
        """Reads the flows again. If they have a mistake, this raises `ConfigError` and the bot goes on as it was."""
        flows = await asyncio.to_thread(load_flows, self.folder)
        if flows.settings.company != self.company:
            raise ConfigError(
                f"{self.folder}: the company was renamed. Its conversations are stored by name, so restart."
            )
        reader, outside = await asyncio.to_thread(Reader.for_flows, flows), Live(flows, self._store, self._model)
        self._flows, self._reader, self._model.settings = flows, reader, flows.settings.claude
        self._inbox.use(replace(self._services, reader=reader, outside=outside), outside)

    @property
    def folder(self) -> Path:
        return self._flows.folder

    @property
    def company(self) -> str:
        return self._flows.settings.company

    @property
    def specialists(self) -> dict[str, str]:
        """Each specialist's name and description."""
        return {name: specialist.description for name, specialist in self._flows.specialists.items()}

    @property
    def is_demo(self) -> bool:
        """Whether its customers are the demo company's."""
        identity = self._flows.settings.identity
        return identity is not None and (identity.find.python or "").startswith("supportbot.demo.")

    def who_sees(self, field: str) -> list[str]:
        """The agents that may see a fact."""
        return [agent for agent in (TRIAGE, *self._flows.specialists) if field in self._flows.visible_to(agent)]

    async def send(
        self,
        text: str,
        conversation: str | None = None,
        *,
        id: str | None = None,
        customer: str | None = None,
        turns_seen: int | None = None,
    ) -> Turn:
        """Answers a message, in a new conversation if none is named.

        A message `id` seen before returns the turn that it had. `customer` is one whom the host application has
        signed in. `turns_seen` is the number of the last turn that the customer had seen, if the caller knows it: a
        yes never confirms a later turn's question. Raises `MessageRefused` for a message that can't be taken, and
        `StoreError` if it can't be kept.
        """
        conversation = new_id() if conversation is None else conversation
        return await self._inbox.send(text, conversation, id, customer, turns_seen)

    def desk(self, staff: str) -> Desk:
        """The escalations, as the staff member of this name works on them."""
        return Desk(staff, self._inbox, self._store)

    async def unlock(self, customer: str) -> None:
        """Lets a customer who has used up the hour's codes or tries be verified again."""
        await self._store.refund(account_of(customer))

    async def conversations(self, search: str = "", limit: int = 50) -> list[Conversation]:
        """The latest first; with `search`, those with a turn that has all of its words."""
        return await self._store.conversations(limit, search)

    async def history(self, conversation: str, after: int = 0) -> list[Turn]:
        """Every turn that has ended, or those with a number above `after`."""
        return [turn_from(conversation, events) for events in by_turn(await self._store.events(conversation, after))]

    async def follow(self, conversation: str, after: int = 0) -> AsyncIterator[Turn]:
        """Like `history`, and then each further turn as it ends, in this process or another."""
        async with self._store.changes(conversation) as changed:
            while True:
                changed.clear()
                for turn in await self.history(conversation, after):
                    after = turn.number
                    yield turn
                await changed.wait()

    async def replay(self, conversation: str) -> list["Replayed"]:
        """How each turn would go with these flows. It touches no backend, and changes nothing."""
        from supportbot.replay.player import Player
        from supportbot.replay.stored import stored_recording

        recording = await stored_recording(self._store, conversation)
        return [replayed async for replayed in Player(self._reader).play(recording)]

    async def export(self, conversation: str, path: PathLike | None = None) -> Path:
        """Writes a conversation as a test, by default among the bot's own, and returns where."""
        from supportbot.replay.sources import save_test
        from supportbot.replay.stored import stored_recording
        from supportbot.replay.trimming import trimmed

        recording = await trimmed(await stored_recording(self._store, conversation), self._reader)
        return save_test(recording, self._flows, Path(path) if path else None)
