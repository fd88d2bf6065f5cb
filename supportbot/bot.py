"""The bot, as a program uses it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from supportbot.actions.backends import Backends
from supportbot.channels import channels_of
from supportbot.config.base import TRIAGE
from supportbot.config.flows import Flows
from supportbot.config.loader import load_flows
from supportbot.conversation.events import Mode
from supportbot.conversation.turn import Turn, by_turn, turn_from
from supportbot.engine.announcements import OnEscalation, OnUnread
from supportbot.engine.background import BackgroundTasks
from supportbot.engine.claude_client import ClaudeClient, checked_mode
from supportbot.engine.desk import Desk
from supportbot.engine.guide import Guide, guide_for
from supportbot.engine.identity import account_of
from supportbot.engine.inbox import new_id
from supportbot.engine.intake import check_ids, check_text
from supportbot.engine.observer import Observer
from supportbot.engine.outbox import Outbox
from supportbot.engine.outside import LiveOutside
from supportbot.engine.runner import TurnRunner
from supportbot.engine.turn_loop import EngineParts
from supportbot.engine.vault import SecretVault
from supportbot.errors import ConfigError, MessageRefused, SupportbotError
from supportbot.store import Conversation, InboxMessage, Store, open_store
from supportbot.system.paths import PathLike
from supportbot.telemetry import observing
from supportbot.understanding.reading.reader import Reader

if TYPE_CHECKING:
    from supportbot.replay.player import Replayed

RETURN_WITHIN = timedelta(hours=1)


class Bot:
    """One company's bot. Any number of tasks may use it at once, and any number of processes its database."""

    def __init__(
        self,
        flows: Flows,
        reader: Reader | None,
        store: Store,
        backends: Backends,
        model: ClaudeClient,
        observer: Observer,
        mode: Mode,
        clock: Callable[[], datetime],
    ) -> None:
        """Use `Bot.open`."""
        self.mode, self._runs_turns = mode, reader is not None
        self._store, self._backends, self._model, self._observer = store, backends, model, observer
        self._clock, self._vault, self._outbox = clock, SecretVault(), Outbox(store, sends=self._runs_turns)
        self._runner = TurnRunner(*self._adopt_flows(flows, reader), store, self._outbox, observer)
        self._set_destinations(flows)

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        flows: PathLike | Flows | None = None,
        db: PathLike | None = None,
        *,
        mode: Mode | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        desk_only: bool = False,
        progress: Callable[[int, int], None] | None = None,
    ) -> AsyncIterator[Self]:
        """Loads the flows and opens the database. Turns that a crash cut short are finished in the background.

        Leaving the block waits for the turns in flight, unless it is left by an exception.

        `mode` is `hybrid` by default if ANTHROPIC_API_KEY is set or `claude.provider` names a cloud, and
        otherwise `local`. With `desk_only` it answers no message, finishes no turn and calls no backend.
        `progress` gets the steps done and their total while examples and articles that are new are learned.
        """
        loaded = await asyncio.to_thread(load_flows, flows)
        mode = checked_mode(mode, loaded.settings.claude)
        async with (
            open_store(db, loaded.settings.company) as store,
            observing(store) as observer,
            aclosing(Backends()) as backends,
            aclosing(ClaudeClient(loaded.settings.claude)) as model,
        ):
            reader = None if desk_only else await asyncio.to_thread(Reader.for_flows, loaded, progress)
            bot, background = cls(loaded, reader, store, backends, model, observer, mode, clock), BackgroundTasks()
            try:
                if not desk_only:
                    bot._runner.recover(unfinished := set(await store.unfinished()))
                    background.start(bot._runner.sweep(unfinished))
                    background.start(bot._outbox.keep_sending())
                yield bot
                await bot._runner.close(finish=True)
                await bot._outbox.close(finish=True)
            finally:
                await background.cancel()
                await bot._runner.close(finish=False)
                await bot._outbox.close(finish=False)

    async def reload(self) -> None:
        """Reads the flows again. If they have a mistake, this raises `ConfigError` and the bot goes on as it was."""
        flows = await asyncio.to_thread(load_flows, self.folder, also_in=self._flows.added_language)
        if flows.settings.company != self.company:
            raise ConfigError(
                f"{self.folder}: the company was renamed. Its conversations are stored by name, so restart."
            )
        reader = await asyncio.to_thread(Reader.for_flows, flows) if self._runs_turns else None
        self._runner.parts, self._runner.verifier = self._adopt_flows(flows, reader)
        self._set_destinations(flows)
        self._backends.restart()

    def _set_destinations(self, flows: Flows) -> None:
        """Sets up the hooks and channels to which the outbox sends."""
        kinds: list[type[OnEscalation | OnUnread]] = [OnEscalation, OnUnread]
        hooks = [kind(flows, self._backends, self._store) for kind in kinds if kind.name in flows.calls]
        self._channels = channels_of(flows, self._store, self._runner, self._outbox)
        self._outbox.destinations = {**{hook.name: hook for hook in hooks}, **self._channels}

    def _adopt_flows(self, flows: Flows, reader: Reader | None) -> tuple[EngineParts, LiveOutside]:
        """Switches to these flows, and returns what the runner needs for them: the parts and the verifier."""
        self._flows, self._model.settings = flows, flows.settings.claude
        self._reader = cache(lambda: reader or Reader.for_flows(flows))
        live = LiveOutside(flows, self._store, self._backends, self._model)
        outside = self._observer.around(live, flows)
        return EngineParts(flows, self._reader, outside, self._vault, self._store.append, self._clock, self.mode), live

    async def check_ready(self) -> None:
        """Raises `StoreError` unless the database takes a write."""
        await self._store.check_writable()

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
        return guide_for(self._flows) is not None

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
        language: str | None = None,
    ) -> Turn:
        """Answers a message, in a new conversation if none is named.

        A message `id` seen before returns the turn that it had. `customer` is one whom the host application has
        signed in. `turns_seen` is the number of the last turn that the customer had seen, if the caller knows it: a
        yes never confirms a later turn's question. `language` is the customer's as far as the host knows, such as `vi`.
        Raises `MessageRefused` for a message that can't be taken, and `StoreError` if it can't be kept.
        """
        conversation = new_id() if conversation is None else conversation
        check_text(text)
        check_ids(conversation=conversation, id=id, customer=customer, language=language)
        if not self._runs_turns:
            raise SupportbotError("This bot was opened with desk_only, so it answers no message.")
        message = InboxMessage(id or new_id(), text, customer, 0, language=language)
        return await self._runner.send(conversation, message, turns_seen)

    async def receive(self, channel: str, headers: Mapping[str, str], body: bytes) -> None:
        """Takes a channel's webhook, and returns once it is stored. The reply is sent to the channel."""
        if channel not in self._channels or not self._runs_turns:
            raise MessageRefused("not_found", "That channel is not set up. Add it to channels in bot.yaml.")
        await self._channels[channel].receive(headers, body)

    async def mark_read(self, conversation: str, turn: int) -> None:
        """Notes that the customer has seen the turns up to this number."""
        await self._store.directory.mark_read(conversation, turn, self._clock())

    async def turns_read(self, conversation: str) -> int:
        """The number of the last turn that the customer has seen."""
        return (await self._store.directory.reading(conversation))[0]

    async def with_staff(self, customer: str) -> list[str]:
        """The conversations to which a signed-in customer should return: with a person, or with a reply to read.

        A conversation that began without a sign-in is left out, since whoever began it could still write there.
        """
        found = await self._store.directory.with_staff(customer, self._clock() - RETURN_WITHIN)
        states = [await self._store.state(conversation) for conversation in found]
        return [it.conversation for it in states if it.began_signed_in and not it.channel]

    def desk(self, staff: str) -> Desk:
        """The escalations, as the staff member of this name works on them."""
        return Desk(staff, self._runner, self._store, runs_turns=self._runs_turns)

    async def unlock(self, customer: str) -> None:
        """Lets a customer who has used up the hour's codes or tries be verified again."""
        await self._store.tries.clear(account_of(customer))

    async def conversations(self, search: str = "", limit: int = 50) -> list[Conversation]:
        """The latest come first. All the words of `search` must be in one turn, or in the customer's names."""
        return await self._store.directory.search(limit, search)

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
        return [replayed async for replayed in Player(self._reader()).play(recording)]

    async def export(self, conversation: str, path: PathLike | None = None) -> Path:
        """Writes a conversation as a test, by default among the bot's own, and returns where."""
        from supportbot.replay.sources import save_test
        from supportbot.replay.stored import stored_recording
        from supportbot.replay.trimming import trimmed

        recording = await trimmed(await stored_recording(self._store, conversation), self._reader())
        return save_test(recording, self._flows, Path(path) if path else None)


def flows_of(bot: Bot) -> Flows:
    """Gives the package's own front ends a bot's flows. It is no part of the public API."""
    return bot._flows


def guide_of(bot: Bot) -> Guide | None:
    return guide_for(bot._flows)
