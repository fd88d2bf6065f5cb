"""The hooks by which telemetry watches the engine. This base class does nothing."""

from contextlib import AbstractContextManager, nullcontext

from supportbot.config.flows import Flows
from supportbot.conversation.events import Event
from supportbot.conversation.state import State
from supportbot.engine.outside import Outside


class Observer:
    def turn(self, state: State) -> AbstractContextManager[list[Event]]:
        """Lasts for one try of a turn, which adds to the list each event that it commits."""
        return nullcontext([])

    def around(self, outside: Outside, flows: Flows) -> Outside:
        return outside
