"""Claude leads a task with its actions: their arguments, what it may infer, and one yes for several writes."""

import json
from itertools import count

import pytest

from supportbot import Bot, Declined
from supportbot.system import paths
from tests.bots.library import backend
from tests.bots.library.fixtures import RENEW, SWAP, edited, renewed
from tests.support.chatting import Chat, said
from tests.support.crashes import Crash, crashing, no_sweep  # noqa: F401 - a fixture
from tests.support.fake_api import call, learn, start
from tests.support.flows import LIBRARY

POLICY = "A late fee will be waived when the library was closed. Loans are extended by three weeks."
VAGUE = "zorb the maps and the songs"
LEAD, SHELF = [start("loans")], [call("run_shelf")]
BOTH = [call("run_renew", loan="L-101"), call("run_renew", loan="L-104")]


@pytest.fixture
async def chat(api, tmp_path):
    """Whatever a test does with it has to replay the same."""
    backend.reset()
    flows = edited(tmp_path / "flows", "fields:", f"instructions: {POLICY}\nfields:")
    async with Bot.open(flows) as bot:
        yield Chat(bot, customer="m1")
        assert not any(turn.differences for turn in await bot.replay("chat"))


async def test_lookups_run_in_their_order_and_each_result_is_kept(chat, api):
    printings = [call("run_printings", loan="L-101"), call("run_printings", loan="L-102")]
    api.script = [LEAD, SHELF, printings, "Both come in large print.", "Yes, in hardback too."]
    await chat.say(VAGUE)
    first, second = api.feedback().split("\n")
    assert "L-101-hl" in first and "L-102-hl" in second
    await chat.say("and is there a zorbier one?")
    assert [*api.view()["results"]] == ["shelf", 'printings(loan="L-101")', 'printings(loan="L-102")']


async def test_a_lookup_leaves_the_task_in_hand_as_it_is(chat, api):
    await chat.say("please renew the atlas")
    api.script = [[call("run_printings", loan="L-102")], "Winter Garden comes in large print."]
    turn = await chat.say("does the zorby one come any bigger?")
    assert said(turn) == "Winter Garden comes in large print. Shall I renew Pocket Atlas?"
    await chat.say("yes")
    assert renewed() == ["L-101"]


async def test_several_writes_share_one_yes(chat, api):
    api.script = [LEAD, SHELF, BOTH, "Both are renewed."]
    turn = await chat.say(VAGUE)
    assert "Pocket Atlas" in said(turn) and "Sea Shanties" in said(turn) and renewed() == []
    assert "Both are renewed." in said(await chat.say("yes")) and renewed() == ["L-101", "L-104"]


async def test_a_declined_write_stops_no_other_and_claude_goes_on(chat, api):
    backend.faults["L-101"] = Declined("Someone is waiting for the atlas.")
    api.script = [LEAD, SHELF, BOTH, "Would you like another atlas?"]
    turn = await chat.say(VAGUE, "yes")
    assert said(turn) == "Someone is waiting for the atlas. Would you like another atlas?" and renewed() == ["L-104"]


async def test_a_write_that_breaks_stops_the_rest_and_the_customer_hears_how_far_it_got(chat, api):
    backend.faults["L-104"] = RuntimeError("the line dropped")
    api.script = [LEAD, SHELF, [*BOTH, call("run_renew", loan="L-102")]]
    turn = await chat.say(VAGUE, "yes")
    assert (turn.owner, renewed()) == ("human", ["L-101"])
    assert "Done: renew (L-101)" in said(turn) and "Not done: renew (L-102)" in said(turn)


async def test_after_a_no_claude_goes_on_with_the_same_request(chat, api):
    api.script = [LEAD, SHELF, BOTH, BOTH[:1], "It is renewed."]
    await chat.say(VAGUE, "no")
    assert "Sea Shanties" in api.view()["customer_said_no_to"] and api.view()["requested_with"] == [VAGUE]
    await chat.say("yes")
    assert renewed() == ["L-101"]


@pytest.mark.slow
async def test_a_crash_between_writes_that_share_a_yes_repeats_none(api):
    def reply(request):
        view = json.loads(request["messages"][0]["content"])
        return (
            "Noted."
            if view["message"] == "yes"
            else BOTH
            if request["messages"][1:]
            else SHELF
            if view["task"]
            else LEAD
        )

    api.otherwise = reply
    async with Bot.open(LIBRARY) as bot:
        for stop in count(1):
            backend.reset()
            chat = Chat(bot, str(stop), "m1")
            await chat.say(VAGUE)
            try:
                with crashing(lambda passed, stop=stop: len(passed) == stop):
                    await chat.say("yes", id="yes")
                break
            except Crash:
                turn = await chat.say("yes", id="yes")
            assert renewed() == ["L-101", "L-104"][: len(renewed())]
            assert len(renewed()) == 2 or turn.owner == "human"
    assert stop > 8


async def test_lists_and_addresses_are_arguments(chat, api):
    address = {"line1": "4 Larch Lane", "line2": "Apt 2", "city": "Salem", "region": "Oregon", "postcode": "97301"}
    schemas = lambda: {tool["name"]: tool["input_schema"]["properties"] for tool in api.requests[-1]["tools"]}  # noqa: E731
    api.script = [LEAD, SHELF, [call("run_post", address=address)], "I can't."]
    await chat.say("zorb them to my home, but it's Apt 2 now")
    assert "needs tier" in api.feedback() and [*schemas()["run_post"]] == ["address"]
    swap = call("run_swap", loans=["L-101"], branch="Central")
    api.script = [[swap], "I can't."]
    await chat.say(VAGUE)
    assert "needs editions" in api.feedback() and schemas()["run_swap"]["loans"]["type"] == "array"


@pytest.mark.parametrize(
    ("proposal", "reason"),
    [
        (call("run_renew", loan="L-999"), "look it up"),
        (call("run_renew", loan="soon"), "not a valid loan"),
        (call("run_renew", loan=["L-101", "L-102"]), "call once for each"),
        (call("run_renew", loan="L-101", customer_id="m2"), "customer_id is no argument"),
        (call("run_post", address="4 Larch Lane, Salem, OR 97301", tier="basic"), "tier is no argument"),
        (call("run_post", address={"line1": "4 Larch Lane", "city": "Salem"}), "lacks a valid state"),
        (call("run_post", address="1 Thief Street, Salem, OR 97301"), "nor your results"),
        (learn("tier", "basic", ""), "unknown field"),
        (learn("card", "5520038", ""), "nor your results"),
    ],
)
async def test_nothing_is_said_from_a_reply_with_a_refused_call(chat, api, proposal, reason):
    api.script = [LEAD, SHELF, [call("say", text="Here you are."), BOTH[1], proposal], "Which book?"]
    assert said(await chat.say(VAGUE)) == "Which book?" and reason in api.feedback()


async def test_a_reply_is_one_strike_however_many_of_its_calls_are_refused(chat, api):
    api.script = [LEAD, [call("run_renew", loan=f"L-90{number}") for number in range(6)], "Which book?"]
    assert (await chat.say(VAGUE)).owner == "loans"


async def test_an_inferred_choice_reaches_a_write_through_its_confirmation(api):
    api.script = [[start("billing.change_plan", ("plan", "Starter", "the bare-bones one"))]]
    async with Bot.open(paths.DEMO_FLOWS) as bot:
        turn = await bot.send("zorb me onto the bare-bones one, whatever it is called", customer="8841")
    assert turn.asking == "confirm" and said(turn).endswith("Shall I switch you to Starter?")


@pytest.mark.parametrize("confirm", ['"Shall I swap them?"', "false"])
async def test_an_inferred_value_is_shown_even_if_the_flows_would_not(api, tmp_path, confirm):
    backend.reset()
    wording = "Shall I swap {{ loans | map(attribute='title') | list }} for {{ editions }} at {{ branch }}?"
    async with Bot.open(edited(tmp_path / "flows", wording, confirm)) as bot:
        chat = Chat(bot, customer="m1")
        api.script = [[learn("branch", "Central", "the one downtown")]]
        turn = await chat.say(SWAP, "the atlas", "large hardback", "the one downtown by the fountain")
        assert "branch: Central" in said(turn) and backend.calls == []
        await chat.say("yes")
    assert len(backend.made("swap")) == 1


async def test_claude_corrects_the_provisional_reading(chat, api):
    api.script = [[learn("loans", "L-104", "the songs")]]
    turn = await chat.say(RENEW, "my sister took the atlas abroad, so do the songs")
    assert api.view()["provisional_reading"][0]["act"] == "pick" and said(turn) == "Shall I renew Sea Shanties?"


async def test_a_no_with_more_to_it_may_be_a_correction(chat, api):
    api.script = [[learn("loans", "L-104", "the songs")]]
    assert (
        said(await chat.say("please renew the atlas", "No. Do the songs sailors sing")) == "Shall I renew Sea Shanties?"
    )


async def test_buttons_bare_values_and_a_plain_yes_need_no_call(chat):
    await chat.say(SWAP, "1", "the large hardback", "Central", "no thanks", RENEW, "L-102", "Yes please, thank you")
    assert renewed() == ["L-102"] and not any(turn.model_calls for turn in chat.turns)


@pytest.mark.slow
async def test_a_long_request_stays_whole(chat, api):
    request = f"{VAGUE}. {'It is a long story. ' * 250}The last word is xylophone."
    api.script = [LEAD, *["Which one?"] * 11]
    await chat.say(request, *["wibble"] * 10)
    assert api.view()["requested_with"] == [request]


@pytest.mark.parametrize(
    ("text", "is_sent"),
    [
        ("A late fee will be waived when the library was closed.", True),
        ("Late fees will be waived for days that the library was closed.", True),
        ("Your late fee has been waived.", False),
        ("Your deposit will be refunded.", False),
        ("Shall I renew the atlas, so that the due date will be changed, and leave the rest?", True),
        ("If you return it today, the fee will be waived.", True),
        ("The fee for the atlas is $1.50.", True),
        ("Your fees come to $19.75.", True),
        ("The atlas is $1.50 and the shanties $12, which makes $13.50.", True),
        ("Your fees come to $21.10.", False),
        ("The fees of $12, $6.25 and $1.50 leave $16.75 once the last is taken off the others.", True),
    ],
)
async def test_prose_may_say_what_is_true(chat, api, text, is_sent):
    api.script = [LEAD, SHELF, text, *["I don't know."] * (not is_sent)]
    assert said(await chat.say(VAGUE)).startswith(text) == is_sent


async def test_every_name_is_one_that_the_api_takes(api, tmp_path):
    lookup = '{python: "tests.bots.library.backend:printings", inputs: {loan_id: größe}, read_only: true}'
    actions = f"actions:\n  prüfen: {lookup}\n  prufen: {lookup}\n  {'long' * 20}: {lookup}\n"

    def use_the_first(request):
        tool = next(tool for tool in request["tools"] if tool["name"].startswith("run_"))
        return [call(tool["name"], **dict.fromkeys(tool["input_schema"]["properties"], "maps"))]

    api.script = [LEAD, use_the_first, "It comes in large print."]
    async with Bot.open(edited(tmp_path / "flows", "\nactions:\n", f"  größe: {{per: task}}\n{actions}")) as bot:
        [run] = (await bot.send(VAGUE)).actions
    assert (run.name, run.inputs) == ("prüfen", {"größe": "maps"})
