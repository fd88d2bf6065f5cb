"""Seeded random conversations, and the promises that each of their events has to keep."""

from supportbot.conversation import events as e
from supportbot.conversation.fold import apply
from supportbot.conversation.state import State

REQUESTS = [
    "I want my deposit back",
    "return the deposit for BK-1111",
    "which room is BK-2222",
    "which room do I have",
    "when is breakfast",
    "I need a taxi",
    "the TV is broken",
    "how many points do I have",
    "open my safe",
    "I need the deposit for another booking",
]
REMARKS = [
    "yes",
    "no",
    "ok",
    "never mind",
    "I don't have it",
    "I already told you",
    "why?",
    "that's not it",
    "the first one",
    "both",
    "thanks",
    "hello",
    "wibble",
    "not BK-1111, BK-3333",
    "it's not BK-2222",
    "BK-0000",
    "my name is Kofi Mensah",
    "kofi@example.org",
    "what?",
    "bye",
    "my room",
    "BK-1111 and BK-2222",
    "Penthouse",
    "123456",
    "tomorrow instead",
]
ANSWERS = {
    "booking": "BK-1111",
    "name": "Inês Duarte",
    "day": "4 May 2027",
    "floor": "Ground",
    "display": "No signal",
    "safe_pin": "7391",
    "email": "ines@example.org",
    "confirm": "yes",
    "clarify": "2",
}


def next_message(chance, turn, backend):
    answer = (
        backend.codes.get(turn.facts.get("email"))
        if turn and turn.asking == "code"
        else turn and ANSWERS.get(turn.asking)
    )
    parts = [answer if answer and chance.random() < 0.55 else chance.choice(chance.choice([REQUESTS, REMARKS]))]
    if chance.random() < 0.2:
        parts.append(chance.choice(REQUESTS + REMARKS))
    return chance.choice([", ", ". Also ", " and "]).join(parts)


def check_each_event(conversation, events, bot):
    state = State(conversation=conversation)
    for event in events:
        match event:
            case e.HandedOff(handoff=handoff):
                assert handoff.sender == state.owner
                assert handoff.receiver == "human" or all(
                    handoff.receiver in bot.who_sees(f) for f in handoff.context.facts
                )
            case e.Said() | e.Asked():
                assert event.agent == state.owner != "human"
            case e.ActionStarted(writes=True):
                confirmed = state.question("yes")
                covered = [(each.subject, each.inputs) for each in confirmed.parts or [confirmed]]
                assert (event.name, event.inputs) in covered
            case e.ActionStarted(name="points"):
                assert state.verified
        apply(state, event)
