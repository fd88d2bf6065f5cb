"""Tells the company's own system of each escalation."""

from collections.abc import Sequence

from pydantic import JsonValue

from supportbot.actions.backends import Backends
from supportbot.config.calls import Call
from supportbot.config.flows import Flows
from supportbot.conversation.events import Announced, Event
from supportbot.conversation.state import State, fingerprint
from supportbot.engine.actions import credentials, described
from supportbot.store import Letter


class Announcements:
    def __init__(self, flows: Flows, how: Call, backends: Backends) -> None:
        self._flows, self._how, self._backends = flows, how, backends

    def contents_for(self, state: State, events: Sequence[Event]) -> list[dict[str, JsonValue]]:
        if not (state.escalation and any(isinstance(event, Announced) for event in events)):
            return []
        key = fingerprint(state.conversation, state.escalation.id, state.escalation.at.isoformat())
        return [{"handoff": state.escalation.model_dump(mode="json"), "key": key}]

    async def deliver(self, conversation: str, letter: Letter) -> None:
        arguments = {"conversation": conversation, "handoff": letter.content["handoff"]}
        try:
            await self._backends.call(self._flows, self._how, arguments, str(letter.content["key"]))
        except Exception as error:
            raise described(error, self._flows, credentials(self._how)) from None
