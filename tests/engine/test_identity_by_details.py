"""With `code: false`, knowing an account's details is enough, and tries are limited for each of them."""

import pytest

from tests.bots.library import backend
from tests.bots.library.fixtures import POST, RENEW
from tests.support.chatting import Chat, said

WREN = "Wren Okafor, card 4410027"


@pytest.mark.parametrize(
    "messages", [["wren@example.org"], [WREN], ["Wren Okafor", "4410027"], ["Ms Wren Okafor", "4410027"]]
)
async def test_any_one_way_identifies(library, messages):
    assert (await Chat(library).say(RENEW, *messages)).asking == "loans" and backend.codes == {}


async def test_a_miss_does_not_say_which_part_was_wrong(library):
    misses = ["Wren Okafor, card 1111111", "Maya Stone, card 4410027", "Omar Haddad, card 2222222"]
    turns = [await Chat(library, text).say(RENEW, text) for text in misses]
    assert len(set(map(said, turns))) == 1 and not any(turn.actions for turn in turns)


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("name", ["Wren Okafor", "Maya Stone"])
async def test_tries_are_counted_against_each_value_across_conversations(library, clock, name):
    for number in range(4):
        assert (await Chat(library, str(number)).say(RENEW, f"{name}, card 100000{number}")).owner == "loans"
    assert (await Chat(library, "fifth").say(RENEW, f"{name}, card 4410027")).owner == "human"
    assert (await Chat(library, "other").say(RENEW, "Jonas Lind, card 5520038")).actions
    clock.advance(minutes=61)
    assert (await Chat(library, "later").say(RENEW, WREN)).asking == "loans"


@pytest.mark.usefixtures("each_database")
async def test_right_details_use_up_no_tries(library):
    for number in range(6):
        assert (await Chat(library, str(number)).say(RENEW, WREN)).asking == "loans"


async def test_an_action_can_demand_a_code_which_goes_only_to_the_address_on_file(library):
    chat = Chat(library)
    await chat.say(RENEW, WREN, "never mind")
    turn = await chat.say("end my membership")
    await chat.say("send it to thief@example.org")
    assert turn.asking == "code" and "wren@example.org" not in said(turn) and [*backend.codes] == ["wren@example.org"]
    await chat.say(backend.codes["wren@example.org"], "yes")
    assert backend.made("leave") == [["m1"]]


async def test_the_hosts_sign_in_counts_as_a_code(wren):
    assert (await wren.say("end my membership")).asking == "confirm"


async def test_another_members_details_open_nothing_more(library):
    chat = Chat(library)
    await chat.say(RENEW, "Jonas Lind, card 5520038")
    turn = await chat.say(f"{RENEW}. I'm {WREN}, wren@example.org")
    assert "Atlas" not in said(turn)


async def test_no_message_fills_a_field_that_is_from_steps(wren):
    await wren.say(POST, "home", "my tier is gold", "yes")
    assert [tier for _, tier in backend.made("post")] == ["basic"]
