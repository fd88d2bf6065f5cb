"""A stored conversation as a recording."""

from supportbot.conversation import events as e
from supportbot.conversation.turn import by_turn, runs_in
from supportbot.errors import UnknownConversation
from supportbot.replay.comparison import outcome_of
from supportbot.replay.recording import ActionStub, RecordedTurn, Recording
from supportbot.store import Store

_FROM_OUTSIDE = ("Identify", "SendCode", "CheckCode")


async def stored_recording(store: Store, conversation: str) -> Recording:
    recording = Recording(conversation, "stored", [])
    for events in by_turn(await store.events(conversation)):
        recording.lines.append(_recorded_turn(events, recording))
    if not recording.lines:
        raise UnknownConversation(conversation)
    return recording


def _recorded_turn(events: list[e.Event], recording: Recording) -> RecordedTurn:
    opening = events[0]
    assert isinstance(opening, e.MessageReceived | e.StaffActed)
    turn = RecordedTurn(None, opening.at, opening.id, expected=outcome_of(events))
    if isinstance(opening, e.MessageReceived):
        turn.text, turn.turns_seen, turn.mode = opening.text, opening.turns_seen, opening.mode
        turn.secrets, turn.channel = opening.secrets, opening.channel
    turn.stubs = [ActionStub(r.name, r.inputs, r.status, r.result, r.declined, r.error) for r in runs_in(events)]
    in_record = False
    for event in events:
        match event:
            case e.StaffActed():
                turn.act = event
            case e.Interrupted():
                turn.interrupted_by = event.staff
            case e.HandedOff(handoff=handoff) if handoff.service and handoff.code == "timed_out":
                turn.timed_out.append(handoff.service)
            case e.HandedOff(handoff=handoff) if handoff.code == "crashed":
                turn.crashed = True
            case e.CustomerVerified(by="host"):
                turn.customer = event.customer_id
            case e.CustomerVerified():
                turn.code_was_right, recording.record["customer_id"] = event.by == "code" or None, event.customer_id
            case e.DetailsRejected():
                turn.wrong_details += 1
            case e.LanguageChosen(by_the_host=True):
                turn.language = event.language
            case e.FactLearned() if in_record and event.fact.source != "customer":
                recording.record.setdefault(event.field, event.fact.value)
                continue
            case e.FactLearned() if event.fact.source == "host":
                turn.details[event.field] = event.fact.value
            case e.CodeRejected():
                turn.code_was_right = False
            case e.ModelCalled():
                turn.model_replies.append(event)
            case e.MoveRefused() if event.move in _FROM_OUTSIDE or event.code == "model_resting":
                turn.refusals[event.move] = event.reason
            case e.MoveRefused(code="secret_lost"):
                turn.after_restart = True
        in_record = isinstance(event, e.CustomerVerified)
    return turn
