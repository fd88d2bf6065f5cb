"""Who takes a turn: the local agent, Claude, or each for its part."""

from collections.abc import Generator

from pydantic import JsonValue

from supportbot.agents.agenda import Agenda
from supportbot.agents.base import Moves
from supportbot.agents.claude.agent import ClaudeAgent
from supportbot.agents.edits import FlowsEditRecovery
from supportbot.agents.policy import Policy
from supportbot.config.base import OTHER_REQUEST
from supportbot.conversation import moves as m
from supportbot.conversation.events import Mode
from supportbot.conversation.state import State
from supportbot.understanding.reading import acts as a
from supportbot.understanding.reading.reader import Reader


def turn_moves(
    mode: Mode, state: State, reader: Reader, message: str, acts: a.Acts | None, secrets: dict[str, JsonValue]
) -> Moves:
    """`acts` is None when a turn is taken up again after a crash, its message having been dealt with."""
    flows = reader.flows
    claude = None if mode == "local" else ClaudeAgent(state, reader, message, acts or a.Acts())

    def let_claude_read() -> Generator[m.Move, None, bool]:
        assert claude
        if state.task and not flows.has_steps(state.task.target):
            return True  # Claude leads that task, so it is about to read the message anyway.
        return (yield from claude.attempt())

    yield from FlowsEditRecovery(state, flows).moves()
    if acts is not None:
        is_sure = mode == "local" or (mode == "hybrid" and _local_is_sure(acts, state, bool(secrets)))
        if is_sure and acts.of(a.RequestAct):
            yield m.NoteLanguage(None)
        yield from Policy(state, flows, acts, secrets).moves(None if is_sure else let_claude_read)
    yield from Agenda(state, flows).moves(claude.attempt if claude else None)
    if claude:
        yield from claude.translate()


def _local_is_sure(acts: a.Acts, state: State, has_secret: bool) -> bool:
    task = state.task
    if (
        task
        and task.target.intent == OTHER_REQUEST
        and any(it.target.agent == state.owner for it in acts.of(a.RequestAct))
    ):
        return False  # It may well be more about the task that Claude is leading.
    answers_claude = state.prose_turn == state.turns - 1 and not acts.says("person", "cancel", "bye")
    return has_secret or (acts.are_certain and not answers_claude)
