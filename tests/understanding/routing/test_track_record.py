"""What the `reviewed` messages of bot.yaml change in routing, and what they leave alone."""

import json

import pytest

from supportbot import Bot, SupportbotError
from supportbot.config.flows import Target
from supportbot.config.loader import load_flows
from supportbot.config.settings import Thresholds
from supportbot.understanding.routing.encoder import encoder_for
from supportbot.understanding.routing.router import Router
from tests.support.flows import HOTEL, reader_of

EXAMPLES = {
    Target("hotel", "taxi"): ["I need a taxi", "call me a cab", "book a car to the airport", "arrange a ride for me"],
    Target("hotel", "breakfast"): ["when is breakfast", "what time is breakfast served", "breakfast hours"],
    Target("hotel", "safe"): ["the safe is locked", "open my safe", "I can't get into the safe"],
}
ABOUT_TAXIS = [
    "how much do taxi drivers earn here",
    "how much should I tip a cab driver",
    "how much is a taxi licence",
    "how much does a cab cost to buy",
]
FOR_TAXIS = ["please get us a taxi to the station", "please get me a cab for tonight", "we'd like a ride into town"]
REVIEWED = {"off_topic": ABOUT_TAXIS, "hotel.taxi": FOR_TAXIS}


def router(reviewed=None, has_encoder=True):
    encoder = encoder_for(reader_of(HOTEL).flows) if has_encoder else None
    return Router(EXAMPLES, {"off_topic": ["who won the football"]}, encoder, Thresholds(), reviewed=reviewed)


def test_a_message_worded_like_past_mistakes_is_only_offered_and_requests_still_start():
    before, after, asked = router(), router(REVIEWED), "how much luggage fits in a cab"
    assert before.route(asked).topic == Target("hotel", "taxi")
    assert after.route(asked).decision == "clarify" and after.route(asked).options[0] == Target("hotel", "taxi")
    for text in ("please get us a cab to the theatre", "could I have a taxi", "is breakfast still being served"):
        assert after.route(text) == before.route(text) and after.route(text).decision == "route"


@pytest.mark.parametrize("has_encoder", [True, False])
def test_a_ruled_out_message_is_turned_away_but_never_an_example(has_encoder):
    taught = router({"off_topic": [*ABOUT_TAXIS, "call me a cab"]}, has_encoder)
    assert [taught.route(text.upper() + "?").talk for text in ABOUT_TAXIS] == ["off_topic"] * len(ABOUT_TAXIS)
    assert all(taught.route(text).topic == target for target, texts in EXAMPLES.items() for text in texts)


def test_the_record_starts_nothing():
    vague = ["could you sort out some wheels", "we have to be somewhere by nine", "what about tomorrow morning"]
    unsure = [text for text in vague if not router().route(text).is_sure]
    assert unsure and not any(router({"hotel.taxi": vague}).route(text).is_sure for text in unsure)


def test_messages_that_misled_nobody_make_no_intent_timid():
    far = [f"what is the capital of {land}" for land in ("Peru", "Chad", "Laos", "Fiji", "Oman", "Mali")]
    for text in (*FOR_TAXIS, "the strongbox won't open", "is breakfast still being served"):
        assert router({"off_topic": far}).route(text) == router().route(text)


def test_a_long_record_is_sampled_and_one_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("supportbot.understanding.routing.track_record.MOST_FITTED", 3)
    assert router(REVIEWED | {"hotel.safe": ["safe stuck"]}).route(ABOUT_TAXIS[1]).talk == "off_topic"
    with pytest.raises(SupportbotError, match="25,001 messages under 'reviewed'"):
        router({"off_topic": ["what"] * 25_001}, has_encoder=False)


async def test_bot_yaml_holds_the_record_and_a_label_that_is_gone_gets_a_warning(edited_hotel, backend):
    reviewed = {"off_topic": ABOUT_TAXIS, "reception.taxi": [], "reception.sledge": "a sledge, please"}
    folder = edited_hotel("bot.yaml", "identity:", f"reviewed: {json.dumps(reviewed)}\nidentity:")
    [warning] = [each for each in load_flows(folder).warnings if "sledge" in each]
    assert "bot.yaml:" in warning and "rename or remove" in warning
    async with Bot.open(folder) as bot:
        assert [(await bot.send(text)).intent for text in (ABOUT_TAXIS[2], "I need a taxi")] == [None, "taxi"]


def test_messages_under_a_bare_specialist_are_warned_of_and_not_held_against_its_intents(edited_hotel):
    reviewed = json.dumps({"reception": FOR_TAXIS})
    flows = load_flows(edited_hotel("bot.yaml", "identity:", f"reviewed: {reviewed}\nidentity:"))
    assert any("'reception' is no specialist.intent" in each for each in flows.warnings)
    assert Router.for_flows(flows).route(FOR_TAXIS[0]) == reader_of(HOTEL).router.route(FOR_TAXIS[0])
