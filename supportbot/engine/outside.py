"""All that a turn gets from the world outside it. A replay answers the same questions from a recording."""

import asyncio
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager
from typing import Any, Protocol

from pydantic import JsonValue

from supportbot.actions.backends import Backends
from supportbot.config.flows import Flows
from supportbot.conversation.events import ActionFinished, ActionStarted, Event, ModelCalled
from supportbot.conversation.moves import ModelUnavailable
from supportbot.conversation.state import State
from supportbot.engine.actions import perform
from supportbot.engine.claude_client import ClaudeClient
from supportbot.engine.identity import Verifier
from supportbot.errors import Claimed
from supportbot.store import Store


class Outside(Protocol):
    async def act(
        self, started: ActionStarted, state: State, secrets: Mapping[str, JsonValue], in_doubt: bool
    ) -> ActionFinished: ...

    async def sign_in(self, customer_id: str) -> list[Event]: ...

    async def read_again(self, state: State) -> list[Event]:
        """Reads a signed-in customer's record again, and returns events for the details that have changed."""

    async def identify(self, details: dict[str, JsonValue], state: State) -> list[Event]: ...

    async def send_code(self, by: dict[str, JsonValue], state: State) -> list[Event]: ...

    async def check_code(self, code: str, state: State) -> list[Event]: ...

    async def ask_model(self, state: State, request: dict[str, Any], seconds_left: float) -> ModelCalled: ...

    def time_limit(self, service: str, seconds: float) -> AbstractAsyncContextManager[object]: ...


class LiveOutside(Verifier):
    """The company's real systems, and the real Claude."""

    def __init__(self, flows: Flows, store: Store, backends: Backends, model: ClaudeClient) -> None:
        super().__init__(flows, store, backends)
        self._model = model

    async def act(
        self, started: ActionStarted, state: State, secrets: Mapping[str, JsonValue], in_doubt: bool
    ) -> ActionFinished:
        return await perform(self._backends, self._flows, started, state.customer_id, secrets, in_doubt=in_doubt)

    async def ask_model(self, state: State, request: dict[str, Any], seconds_left: float) -> ModelCalled:
        if reason := self._model.why_resting(request["model"]):
            raise ModelUnavailable(f"the model is left alone for now: {reason}", "model_resting")
        await self._stop_if_claimed(state)
        return await self._model.ask(state.owner, request, seconds_left)

    async def send_code(self, by: dict[str, JsonValue], state: State) -> list[Event]:
        await self._stop_if_claimed(state)
        return await super().send_code(by, state)

    def time_limit(self, service: str, seconds: float) -> AbstractAsyncContextManager[object]:
        return asyncio.timeout(seconds)

    async def _stop_if_claimed(self, state: State) -> None:
        """This only saves cost and time. It is the store's `append` that keeps the bot's reply from going out."""
        if staff := await self._store.claimed_by(state.conversation):
            raise Claimed(staff)
