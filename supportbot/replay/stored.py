"""A stored conversation as a recording."""

from supportbot.conversation import events as e
from supportbot.conversation.turn import by_turn, runs_in
from supportbot.errors import UnknownConversation
from supportbot.replay.comparison import observe
from supportbot.replay.recording import ActionStub, RecordedTurn, Recording
from supportbot.store import Store

_FROM_OUTSIDE = ("Identify", "SendCode", "CheckCode")


async def stored_recording(store: Store, conversation: str) -> Recording:
    recording = Recording(conversation, "stored", [])
    for events in by_turn(await store.events(conversation)):
        recording.lines.append(_line(events, recording))
    if not recording.lines:
        raise UnknownConversation(conversation)
    return recording


def _line(events: list[e.Event], recording: Recording) -> RecordedTurn:
    opening = events[0]
    assert isinstance(opening, e.MessageReceived | e.StaffActed)
    line = RecordedTurn(None, opening.at, opening.id, expected=observe(events))
    if isinstance(opening, e.MessageReceived):
        line.text, line.turns_seen, line.mode = opening.text, opening.turns_seen, opening.mode
        line.secrets, line.channel = opening.secrets, opening.channel
    line.stubs = [ActionStub(r.name, r.inputs, r.status, r.result, r.declined, r.error) for r in runs_in(events)]
    in_record = False
    for event in events:
        match event:
            case e.StaffActed():
                line.act = event
            case e.Interrupted():
                line.interrupted_by = event.staff
            case e.HandedOff(handoff=handoff) if handoff.service and handoff.code == "timed_out":
                line.timed_out.append(handoff.service)
            case e.HandedOff(handoff=handoff) if handoff.code == "crashed":
                line.crashed = True
            case e.CustomerVerified(by="host"):
                line.customer = event.customer_id
            case e.CustomerVerified():
                line.code_was_right, recording.record["customer_id"] = event.by == "code" or None, event.customer_id
            case e.DetailsRejected():
                line.wrong_details += 1
            case e.LanguageChosen(by_the_host=True):
                line.language = event.language
            case e.FactLearned() if in_record and event.fact.source != "customer":
                recording.record.setdefault(event.field, event.fact.value)
                continue
            case e.FactLearned() if event.fact.source == "host":
                line.details[event.field] = event.fact.value
            case e.CodeRejected():
                line.code_was_right = False
            case e.ModelCalled():
                line.model_replies.append(event)
            case e.MoveRefused() if event.move in _FROM_OUTSIDE or event.code == "model_resting":
                line.refusals[event.move] = event.reason
            case e.MoveRefused(code="secret_lost"):
                line.after_restart = True
        in_record = isinstance(event, e.CustomerVerified)
    return line
