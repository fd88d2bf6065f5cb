"""One yes covers a loop's writes. Each has its own key and happens once, whatever goes wrong on the way."""

from itertools import count

import pytest

from supportbot import Bot, Declined
from tests.bots.library import backend
from tests.bots.library.fixtures import RENEW, SWAP, edited, renewed
from tests.support.chatting import Chat, said
from tests.support.crashes import Crash, crashing, no_sweep  # noqa: F401 - a fixture

THREE = (RENEW, "all but the winter one")


async def test_one_yes_covers_the_writes_that_it_names(wren):
    turn = await wren.say(*THREE)
    assert all(title in said(turn) for title in ("Pocket Atlas", "Kitchen Garden", "Sea Shanties"))
    assert (turn.asking, renewed()) == ("confirm", [])
    assert said(await wren.say("yes")).count("Renewed") == 3
    assert renewed() == ["L-101", "L-103", "L-104"] and len({key for _, key in backend.made("renew")}) == 3


@pytest.mark.parametrize(
    "yes", ["Yes please, renew them!", "Yep, all look good, thanks!", "yes to all of them", "all three, yes"]
)
async def test_a_yes_may_speak_of_the_writes_together(wren, yes):
    await wren.say(*THREE, yes)
    assert len(renewed()) == 3


@pytest.mark.parametrize("text", ["yes to all four", "yes to two", "yes to all?"])
async def test_a_yes_to_other_writes_is_none(wren, text):
    await wren.say(*THREE, text)
    assert renewed() == []


async def test_a_no_stops_them_all(wren):
    assert (await wren.say(*THREE, "no")).asking is None and renewed() == []


async def test_a_yes_that_comes_too_late_is_asked_for_again(wren, clock):
    await wren.say(*THREE)
    clock.advance(hours=1)
    assert (await wren.say("yes")).asking == "confirm" and renewed() == []


async def test_the_loop_goes_on_past_a_write_that_is_declined(wren):
    backend.faults["L-103"] = Declined("Someone is waiting for that one.")
    reply = said(await wren.say(*THREE, "yes"))
    done, _, not_done = reply.partition("Done:")[2].partition("Not done:")
    assert renewed() == ["L-101", "L-104"] and "Someone is waiting" in reply
    assert "Atlas" in done and "Shanties" in done and "Kitchen" in not_done


async def test_a_write_that_breaks_stops_the_loop_and_the_customer_hears_how_far_it_got(wren):
    backend.faults["L-103"] = RuntimeError("the line dropped")
    turn = await wren.say(*THREE, "yes")
    assert (turn.owner, renewed()) == ("human", ["L-101"])
    assert "Atlas" in said(turn).partition("Done:")[2] and "Shanties" in said(turn).partition("Not done:")[2]


async def test_gather_keeps_one_value_from_each_pass_in_order(wren):
    await wren.say(SWAP, "the shanties and the atlas", "regular paperback", "large hardback", "Central", "yes")
    assert backend.made("swap") == [[["L-104", "L-101"], ["L-104-pr", "L-101-hl"], "Central"]]


async def test_an_earlier_pass_can_be_changed_and_the_others_are_not_asked_again(wren):
    await wren.say(SWAP, "the shanties and the atlas", "regular paperback", "large hardback", "Central")
    assert (await wren.say("make the shanties large print")).asking == "confirm"
    await wren.say("yes")
    assert backend.made("swap") == [[["L-104", "L-101"], ["L-104-pl", "L-101-hl"], "Central"]]


async def test_more_values_than_the_limit_are_refused(wren, monkeypatch):
    monkeypatch.setattr(backend, "LOANS", [backend.LOANS[0] | {"id": f"L-{number}"} for number in range(100, 151)])
    turn = await wren.say(RENEW, "all of them")
    assert "50" in said(turn) and turn.asking == "loans"


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("idempotent", ["false", "true"])
@pytest.mark.slow
async def test_a_crash_anywhere_in_a_loop_repeats_no_write_and_fakes_no_outcome(tmp_path, idempotent):
    owners = set()
    async with Bot.open(edited(tmp_path / "flows", "idempotent: false", f"idempotent: {idempotent}")) as bot:
        for stop in count(1):
            backend.reset()
            chat = Chat(bot, f"crash-{stop}", "m1")
            await chat.say(*THREE)
            with crashing(lambda passed, stop=stop: len(passed) == stop) as passed:
                try:
                    await chat.say("yes", id="yes")
                except Crash:
                    pass
                else:
                    break
            turn = await chat.say("yes", id="yes")
            writes = list(dict.fromkeys(map(tuple, backend.made("renew"))))
            statuses = [run.status for run in turn.actions if run.name == "renew"]
            assert [loan for loan, _ in writes] == ["L-101", "L-103", "L-104"][: len(writes)], passed
            assert idempotent == "true" or len(writes) == len(renewed()), passed
            assert said(turn).count("Renewed") == statuses.count("done") <= len(writes), passed
            assert statuses == ["done"] * 3 or (turn.owner, statuses[-1]) == ("human", "unknown"), passed
            owners.add(turn.owner)
    assert owners == ({"loans"} if idempotent == "true" else {"loans", "human"})
