"""Tells the company's own system of each escalation, and of replies that stay unread."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from pydantic import JsonValue

from supportbot.actions.backends import Backends
from supportbot.config.flows import Flows
from supportbot.config.specialist import EMAIL
from supportbot.conversation.events import Announced, Event, StaffActed
from supportbot.conversation.state import State, fingerprint, values_of
from supportbot.engine.actions import credentials, masked_failure
from supportbot.store import OutboxLetter, Store


class Hook:
    """An outbox destination that calls the company's own system."""

    name: str
    """The hook's key in `bot.yaml`."""

    def __init__(self, flows: Flows, backends: Backends, store: Store) -> None:
        self._flows, self._call_config, self._backends, self._store = flows, flows.calls[self.name], backends, store
        request = self._call_config.http or self._call_config.mcp
        self.can_send = not (request and request.unset_variables)

    async def _call(self, conversation: str, content: Mapping[str, JsonValue]) -> None:
        arguments = {"conversation": conversation, **{k: v for k, v in content.items() if k not in ("key", "turn")}}
        try:
            await self._backends.call(self._flows, self._call_config, arguments, str(content["key"]))
        except Exception as error:
            raise masked_failure(error, self._flows, credentials(self._call_config)) from None


class OnEscalation(Hook):
    name = "on_escalation"

    def letters_for(self, state: State, events: Sequence[Event]) -> list[OutboxLetter]:
        if not (state.escalation and any(isinstance(event, Announced) for event in events)):
            return []
        key = fingerprint(state.conversation, state.escalation.id, state.escalation.at.isoformat())
        return [OutboxLetter(self.name, {"handoff": state.escalation.model_dump(mode="json"), "key": key})]

    async def deliver(self, conversation: str, letter: OutboxLetter) -> None:
        await self._call(conversation, letter.content)


class OnUnread(Hook):
    name = "on_unread"

    def letters_for(self, state: State, events: Sequence[Event]) -> list[OutboxLetter]:
        """Anyone can type an address, so only a verified customer is told. A channel notifies its own users."""
        act = events[0]
        if not (isinstance(act, StaffActed) and act.text and state.customer_id) or state.channel:
            return []
        about = {"customer_id": state.customer_id, EMAIL: values_of(state.known).get(EMAIL), "text": act.text}
        delay = timedelta(minutes=self._flows.settings.staff.unread_minutes)
        return [OutboxLetter(self.name, {**about, "key": act.id, "turn": state.turns}, delay)]

    async def deliver(self, conversation: str, letter: OutboxLetter) -> None:
        """Calls the hook only if the reply is still unread. One call covers all the replies made by then."""
        read, replied = await self._store.directory.reading(conversation)
        if max(read, await self._store.notes.get(conversation, self.name) or 0) < int(str(letter.content["turn"])):
            await self._call(conversation, letter.content)
            await self._store.notes.put(conversation, {self.name: replied})
