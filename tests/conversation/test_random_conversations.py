"""The promises, over seeded random conversations."""

import random
import re

import pytest

from supportbot import Declined
from supportbot.conversation.fold import fold
from supportbot.store import open_store
from tests.bots.library import backend as lending
from tests.bots.library.fixtures import POST, RENEW, SWAP
from tests.support.chatting import Chat
from tests.support.random_chats import check_each_event, next_message


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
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


LIBRARY_REQUESTS = [RENEW, SWAP, POST, "please renew the atlas", "put a book on hold", "renew all my books"]
EDITS = [
    *["only the atlas", "and the shanties too", "all but the winter one", "both garden books", "the cheapest", "2"],
    *["the same but hardback", "large print", "L-999", "Harbour", "Hillside", "how much was each?", "the other one"],
    *["yes", "no", "never mind", "I don't know", "wibble", "18 Birch Road, Dayton", "45402", "none of these"],
]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
async def test_the_promises_hold_over_lists_and_loops(library, clock, seed):
    chance = random.Random(seed)
    for number in range(14):
        lending.faults.clear()
        lending.faults["L-103"] = chance.choice([Declined("Someone is waiting for it."), RuntimeError("down")])
        chat, turn = Chat(library, f"random-{number}", "m1"), None
        for _ in range(25):
            clock.advance(minutes=chance.choice([0, 0, 0, 1, 20]))
            buttons = [option.text for option in turn.options[:3]] if turn else []
            usual = [buttons[:1], buttons, ["all of them"]] if buttons else [LIBRARY_REQUESTS]
            turn = await chat.say(chance.choice(chance.choice([*usual, *usual, EDITS, EDITS, LIBRARY_REQUESTS])))
            assert turn.replies and turn.asking not in turn.facts
            if turn.owner == "human":
                assert not re.search("refused|fault|mistake", turn.handoffs[-1].reason), chat.turns
                turn = await library.desk("Ana").hand_back(chat.conversation)
        events = await library._store.events(chat.conversation)
        assert fold(chat.conversation, events) == await library._store.state(chat.conversation)
        assert not any(turn.differences for turn in await library.replay(chat.conversation))
        check_each_event(chat.conversation, events, library)
    keys = [key for _, key in lending.made("renew")]
    assert len(keys) == len(set(keys)) > 3 and "L-999" not in str(lending.calls)
