"""The agent that needs no key: it responds to the message, then follows the steps."""

from pydantic import JsonValue

from supportbot.agents.base import Moves
from supportbot.agents.dialogue import Dialogue
from supportbot.agents.steps import StepFollower
from supportbot.config.flows import Flows
from supportbot.conversation.state import State
from supportbot.understanding.reading.result import Reading


def local_moves(state: State, flows: Flows, reading: Reading | None, secrets: dict[str, JsonValue]) -> Moves:
    """`reading` is None when a turn is taken up again after a crash, its message having been dealt with."""
    if reading:
        yield from Dialogue(state, flows, reading, secrets).moves()
    yield from StepFollower(state, flows).moves()
