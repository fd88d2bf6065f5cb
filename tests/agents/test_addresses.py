"""Addresses: typed whole or in parts, or picked from those on file."""

import pytest

from tests.bots.library import backend
from tests.bots.library.fixtures import POST
from tests.support.chatting import Chat, said

BIRCH = {"line1": "18 Birch Road", "line2": None, "city": "Dayton", "region": "OH", "postcode": "45402"}


def posted():
    [[address, _]] = backend.made("post")
    return {part: value or None for part, value in address.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("18 Birch Road, Dayton, OH 45402", BIRCH),
        ("18 Birch Road\nDayton, Ohio 45402\nUSA", BIRCH),
        ("please send them to 18 Birch Road Dayton OH 45402, thanks", BIRCH),
        ("18 Birch Road, Apt 4, Dayton, OH, 45402", BIRCH | {"line2": "Apt 4"}),
        ("7 King Street, Toronto, ON m5h 1a1, Canada", {"region": "ON", "postcode": "M5H 1A1", "country": "CA"}),
        ("3 Mill Lane, Leeds LS1 4AB, United Kingdom", {"city": "Leeds", "postcode": "LS1 4AB", "country": "GB"}),
        ("5 elm st apt 2, bend or 97701", {"city": "bend", "region": "OR", "postcode": "97701"}),
        ("5 elm st, gary in 46402", {"city": "gary", "region": "IN", "postcode": "46402"}),
        ("home, I'm there after 5", {"line1": "4 Larch Lane"}),
        ("home", {"line1": "4 Larch Lane"}),
        ("the one in Eugene", {"line1": "900 Mill Street", "line2": "Suite 12"}),
    ],
)
async def test_an_address_is_typed_or_picked(wren, text, expected):
    await wren.say(POST, text, "yes")
    assert ({"country": "US"} | expected).items() <= posted().items()


async def test_a_missing_part_is_asked_for(wren):
    turn = await wren.say(POST, "18 Birch Road, Dayton, OH")
    assert turn.asking == "address" and "zip code" in said(turn).lower()
    assert "18 Birch Road, Dayton, OH 45402" in said(await wren.say("45402"))


async def test_a_postcode_from_another_state_is_not_taken(wren):
    assert (await wren.say(POST, "18 Birch Road, Dayton, OH 9999")).asking == "address"


async def test_one_part_can_be_corrected_at_the_confirmation(wren):
    await wren.say(POST, "18 Birch Road, Dayton, OH 45402", "no, the zip is 45403", "yes")
    assert posted() == BIRCH | {"postcode": "45403", "country": "US"}


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("oops, 81 not 18", {"line1": "81 Birch Road"}),
        ("not 18, it's 81", {"line1": "81 Birch Road"}),
        ("the house number is 81", {"line1": "81 Birch Road"}),
        ("81 Birch Rd", {"line1": "81 Birch Rd"}),
        ("7 rather than 4", {"line2": "Apt 7"}),
    ],
)
async def test_a_number_can_be_corrected_at_the_confirmation(wren, text, change):
    await wren.say(POST, "18 Birch Road, Apt 4, Dayton, OH 45402", text, "yes")
    assert posted() == BIRCH | {"line2": "Apt 4", "country": "US"} | change


async def test_another_street_is_not_taken_to_be_in_the_same_town(wren):
    assert (await wren.say(POST, "18 Birch Road, Dayton, OH 45402", "18 Birch Avenue")).asking == "address"


@pytest.mark.parametrize("text", ["home, though we're at number 6 these days", "home, but make it 6"])
async def test_an_address_on_file_is_not_proposed_with_a_number_that_has_changed(wren, text):
    assert (await wren.say(POST, text)).asking == "address"


async def test_the_fields_own_name_picks_nothing(wren):
    assert (await wren.say("send the books to my address")).asking == "address"


async def test_an_address_that_was_begun_is_not_replaced_by_one_on_file(wren):
    turn = await wren.say("send the books to 7 Larch Lane, Salem, Oregon")
    assert said(turn) == "I have 7 Larch Lane, Salem, OR so far. What is the zip code?"


async def test_the_opening_can_give_it(library):
    turn = await Chat(library, customer="m1").say("send the books to 18 Birch Road, Dayton, OH 45402")
    assert said(turn) == "Shall I post your books to 18 Birch Road, Dayton, OH 45402?"
