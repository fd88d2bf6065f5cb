"""The other places where customers write. A channel checks and translates what comes in, and sends what goes out."""

from collections.abc import Mapping
from typing import Protocol

from supportbot.config.flows import Flows
from supportbot.engine.outbox import Destination, Outbox
from supportbot.engine.runner import TurnRunner
from supportbot.store import Store


class Channel(Destination, Protocol):
    async def receive(self, headers: Mapping[str, str], body: bytes) -> None:
        """Returns once the event is stored. Raises `MessageRefused` if the event did not come from the channel."""


def channels_of(flows: Flows, store: Store, runner: TurnRunner, outbox: Outbox) -> dict[str, Channel]:
    if not (settings := flows.settings.channels.chatwoot):
        return {}
    from supportbot.channels.chatwoot import ChatwootChannel

    return {"chatwoot": ChatwootChannel(settings, flows, store, runner, outbox)}
