"""Plays a recording through the engine itself, with the recording in place of other systems and nothing saved."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any

from pydantic import JsonValue

from supportbot.config.base import HUMAN
from supportbot.config.flows import Flows
from supportbot.config.specialist import EMAIL
from supportbot.config.templates import shown
from supportbot.conversation import events as e
from supportbot.conversation.handoff import Record
from supportbot.conversation.moves import ModelUnavailable, Refused
from supportbot.conversation.state import State, fingerprint
from supportbot.conversation.turn import Turn, turn_from
from supportbot.engine import identity
from supportbot.engine.claude_client import ClaudeClient
from supportbot.engine.turn_loop import EngineParts, TurnLoop
from supportbot.engine.vault import SecretVault
from supportbot.errors import Claimed
from supportbot.replay.comparison import WORDING, Difference, compare, outcome_of
from supportbot.replay.recording import ActionStub, RecordedTurn, Recording
from supportbot.store import InboxMessage
from supportbot.understanding.reading.reader import Reader

NOT_COMPARABLE = "not comparable"


class Replayed(Record):
    turn: Turn
    differences: list[Difference]
    lacking: list[str]
    """This lists what the turn needed that the recording does not have."""
    fits: bool
    """This is false from the first message that answered a question which the bot no longer asks."""
    understood: bool


class Player:
    def __init__(
        self, reader: Reader, *, mode: e.Mode | None = None, model: ClaudeClient | None = None, wording: bool = False
    ) -> None:
        """Each turn runs in the mode that it was recorded in, unless given a `mode`. A `model` is called afresh."""
        self._reader, self._mode, self._model, self._wording = reader, mode, model, wording

    async def play(self, recording: Recording) -> AsyncIterator[Replayed]:
        state, vault, fits = State(conversation=recording.id), SecretVault(), True
        was_asking = None
        for number, recorded in enumerate(recording.lines, 1):
            if recorded.act and recorded.act.did in ("close", "hand_back") and state.owner != HUMAN:
                continue  # The bot did not escalate this time, which an earlier turn has reported.
            asking = question.asking if (question := state.question("asked")) else None
            outside = _RecordedOutside(recording, recorded, self._reader.flows, self._model)
            vault = SecretVault() if recorded.after_restart else vault
            behind = number - 1 - (recorded.turns_seen or 0)  # The customer had not yet seen this many replies.
            events = await self._run(recorded, str(number), state, outside, vault, behind)
            understood = not any(isinstance(event, e.MessageMissed) for event in events)
            if recording.kind == "transcript":
                fits = fits and (understood or asking is None)
            else:
                fits = fits and (asking == was_asking or was_asking == "")
                was_asking = recorded.expected.get("asking", "")
            differences = self._differences(recording, recorded, events, outside.lacking)
            turn = turn_from(recording.id, events)
            yield Replayed(
                turn=turn, differences=differences, lacking=outside.lacking, fits=fits, understood=understood
            )

    async def _run(
        self,
        recorded: RecordedTurn,
        number: str,
        state: State,
        outside: "_RecordedOutside",
        vault: SecretVault,
        behind: int,
    ) -> list[e.Event]:
        events: list[e.Event] = []

        async def save_events(
            state: State, saved: Sequence[e.Event], finished: InboxMessage | None, unless_claimed: bool
        ) -> None:
            if recorded.interrupted_by and unless_claimed and not outside.was_started(saved[-1]):
                raise Claimed(recorded.interrupted_by)
            events.extend(saved)

        reader, mode = self._reader, self._mode or recorded.mode
        loop = TurnLoop(
            EngineParts(reader.flows, lambda: reader, outside, vault, save_events, lambda: recorded.at, mode), state
        )
        if recorded.text is None:
            assert recorded.act
            to = recorded.act.to if recorded.act.to in self._reader.flows.specialists else None
            act = recorded.act.model_copy(update={"to": to})
            await loop.take(InboxMessage(act.id, "", None, state.turns, act=act))
        else:
            seen = state.turns - (0 if recorded.turns_seen is None else behind)
            message = InboxMessage(
                recorded.id or number,
                recorded.text,
                recorded.customer,
                seen,
                channel=recorded.channel,
                language=recorded.language,
            )
            await (loop.give_up(message) if recorded.crashed else loop.take(message, recorded.secrets))
        return events

    def _differences(
        self, recording: Recording, recorded: RecordedTurn, events: list[e.Event], lacking: list[str]
    ) -> list[Difference]:
        if recording.kind == "transcript":
            return []
        expected = {what: was for what, was in recorded.expected.items() if what != WORDING or self._wording}
        gaps = [Difference(what=NOT_COMPARABLE, was=None, now=gap) for gap in lacking]
        return gaps + compare(expected, outcome_of(events), exactly=recording.kind == "stored")


class _RecordedOutside:
    """An `Outside` that answers one turn from the recording. What the recording lacks is noted, and never made up."""

    def __init__(self, recording: Recording, recorded: RecordedTurn, flows: Flows, model: ClaudeClient | None) -> None:
        self._recording, self._turn, self._flows, self._model = recording, recorded, flows, model
        self._stubs, self._replies = list(recorded.stubs), list(recorded.model_replies)
        self._misses = recorded.wrong_details
        self.lacking: list[str] = []

    async def act(
        self, started: e.ActionStarted, state: State, secrets: Mapping[str, JsonValue], in_doubt: bool
    ) -> e.ActionFinished:
        stub = self._stub_for(started)
        if stub is None:
            inputs = ", ".join(f"{name}={shown(value)}" for name, value in started.inputs.items())
            gap = f"the recording has no result of {started.name}{f'({inputs})' if inputs else ''}"
            self.lacking.append(gap)
            stub = ActionStub(started.name, None, "failed", declined=f"[The replay of this task stops here: {gap}.]")
        outcome = {"status": stub.status, "result": stub.result, "declined": stub.declined, "error": stub.error}
        return e.ActionFinished.model_validate({"name": started.name, "inputs": started.inputs, **outcome})

    def was_started(self, event: e.Event) -> bool:
        """Returns whether the event starts an action that the recorded turn also started."""
        return isinstance(event, e.ActionStarted) and any(stub.name == event.name for stub in self._stubs)

    def _stub_for(self, started: e.ActionStarted) -> ActionStub | None:
        """Prefers this turn's results, in order. An edit can move an action, so other turns' results serve too."""

        def fits(stub: ActionStub) -> bool:
            public = [name for name in started.inputs if name not in self._flows.secrets]
            same = stub.inputs is None or all(stub.inputs.get(name) == started.inputs[name] for name in public)
            return stub.name == started.name and same

        if stub := next(filter(fits, self._stubs), None):
            self._stubs.remove(stub)
            return stub
        turns = self._recording.lines
        here = next(index for index, recorded in enumerate(turns) if recorded is self._turn)
        nearest = (stub for recorded in [*turns[here::-1], *turns[here + 1 :]] for stub in reversed(recorded.stubs))
        return next(filter(fits, nearest), None)

    async def sign_in(self, customer_id: str) -> list[e.Event]:
        return identity.sign_in_events(customer_id, self._recording.record, self._flows)

    async def read_again(self, state: State) -> list[e.Event]:
        return identity.changed_detail_events(self._turn.details, state, self._flows)

    async def identify(self, details: dict[str, JsonValue], state: State) -> list[e.Event]:
        self._misses -= 1
        if self._misses >= 0:
            return [e.DetailsRejected(details=details)]
        self._refuse_as_recorded("Identify")
        record = {"customer_id": "recorded", **self._recording.record, **details}
        return identity.verification_events(record, state, self._flows, "details")

    async def send_code(self, by: dict[str, JsonValue], state: State) -> list[e.Event]:
        self._refuse_as_recorded("SendCode")
        return [identity.code_sent("", by, state, self._flows)]

    async def check_code(self, code: str, state: State) -> list[e.Event]:
        if self._turn.code_was_right is None:
            self._refuse_as_recorded("CheckCode")
            self.lacking.append("the recording does not say whether the code was right")
        if not self._turn.code_was_right:
            return [e.CodeRejected()]
        by = state.challenge.by or {EMAIL: state.challenge.email} if state.challenge else {}
        return identity.verification_events(
            {"customer_id": "recorded", **by, **self._recording.record}, state, self._flows, "code"
        )

    async def ask_model(self, state: State, request: dict[str, Any], seconds_left: float) -> e.ModelCalled:
        if self._model:
            called = await self._model.ask(state.owner, request, seconds_left)
            if called.call.error:
                self.lacking.append(f"Claude gave no answer: {called.call.error}")
            return called
        if reply := next((reply for reply in self._replies if reply.request == fingerprint(request)), None):
            self._replies.remove(reply)
            return reply
        if self._turn.interrupted_by and not self._replies:
            raise Claimed(self._turn.interrupted_by)
        if self._replies or "AskModel" not in self._turn.refusals:
            self.lacking.append(f"the recording has no reply to what {state.owner} would now send to Claude")
        raise ModelUnavailable(self._turn.refusals.get("AskModel", "not in the recording"))

    def time_limit(self, service: str, seconds: float) -> AbstractAsyncContextManager[object]:
        if service in self._turn.timed_out:
            raise TimeoutError
        return nullcontext()

    def _refuse_as_recorded(self, move: str) -> None:
        if move in self._turn.refusals:
            raise Refused(self._turn.refusals[move])
