"""The promises, over seeded random conversations."""

import random
import re

import pytest

from supportbot.conversation import events as e
from supportbot.conversation.fold import apply, fold
from supportbot.conversation.state import State
from supportbot.store import open_store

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


@pytest.mark.parametrize("seed", range(2))
async def test_the_promises_hold_in_random_conversations(bot, backend, clock, seed):
    chance = random.Random(seed)
    async with open_store(None, bot.company) as store:
        for number in range(15):
            conversation, turn = f"random-{number}", None
            for _ in range(25):
                clock.advance(minutes=chance.choice([0, 0, 1, 1, 20]))
                turn = await bot.send(next_message(chance, turn, backend), conversation)
                assert turn.replies
                assert turn.asking not in turn.already_asked and turn.asking not in turn.facts
                if turn.owner == "human":
                    assert not re.search("refused|fault|mistake", turn.handoffs[-1].reason), await bot.history(
                        conversation
                    )
                    turn = await bot.desk("Ana").hand_back(conversation)
            events = await store.events(conversation)
            assert fold(conversation, events) == await store.state(conversation)
            check_each_event(conversation, events, bot)
    assert backend.made("return_deposit")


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
                assert (confirmed.subject, confirmed.inputs) == (event.name, event.inputs)
            case e.ActionStarted(name="points"):
                assert state.verified
        apply(state, event)
