"""Who takes a turn: the local agent, Claude, or each for its part."""

from collections.abc import Generator

from pydantic import JsonValue

from supportbot.agents.agenda import Agenda
from supportbot.agents.base import Moves
from supportbot.agents.claude.agent import ClaudeAgent
from supportbot.agents.dialogue import Dialogue
from supportbot.agents.edits import Edits
from supportbot.conversation import moves as m
from supportbot.conversation.events import Mode
from supportbot.conversation.state import State
from supportbot.understanding.reading.reader import Reader
from supportbot.understanding.reading.result import Reading


def turn_moves(
    mode: Mode, state: State, reader: Reader, message: str, reading: Reading | None, secrets: dict[str, JsonValue]
) -> Moves:
    """`reading` is None when a turn is taken up again after a crash, its message having been dealt with."""
    flows = reader.flows
    claude = None if mode == "local" else ClaudeAgent(state, reader, message)

    def let_claude_read() -> Generator[m.Move, None, bool]:
        assert claude
        if state.task and not flows.has_steps(state.task.target):
            return True  # Claude leads that task, so it is about to read the message anyway
        return (yield from claude.attempt())

    yield from Edits(state, flows).moves()
    if reading:
        is_sure = mode == "local" or (mode == "hybrid" and _local_is_sure(reading, state, bool(secrets), reader))
        if is_sure and reading.requests:
            yield m.NoteLanguage(None)
        yield from Dialogue(state, flows, reading, secrets).moves(None if is_sure else let_claude_read)
    yield from Agenda(state, flows).moves(claude.attempt if claude else None)
    if claude:
        yield from claude.translate()


def _local_is_sure(reading: Reading, state: State, has_secret: bool, reader: Reader) -> bool:
    question = state.question
    if reading.passages:
        return False  # Claude can search for it too, and answer the very question
    if reading.requests:
        has_no_intents = [not reader.flows.intents_of(request.target.agent) for request in reading.requests]
        return all(
            r.route.decision == "route" or bare for r, bare in zip(reading.requests, has_no_intents, strict=True)
        )
    answered = question and any(fact.field == question.subject for fact in reading.facts)
    if has_secret or answered or reading.declined or reading.choice or (question and reading.yes is not None):
        return True
    if state.prose_turn == state.turns - 1 and not reading.talk & {"person", "cancel", "bye"}:
        return False  # it answers something that Claude asked
    return not (reading.unexplained or reading.candidates or reading.talk & {"other_language", "off_topic", "question"})
