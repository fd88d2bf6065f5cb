"""A refund conversation, cut short at every point that matters, and then taken up again."""

from collections import Counter
from itertools import count

import pytest

from supportbot import Bot
from tests.support.chatting import Chat, said
from tests.support.crashes import Crash, crash_in, crashing, no_sweep  # noqa: F401 - a fixture
from tests.support.flows import HOTEL
from tests.support.hotel import DEPOSIT, TWO_DEPOSITS, returned

pytestmark = pytest.mark.usefixtures("each_database")


def script(booking):
    return {"m1": "I want my deposit back", "m2": booking, "m3": "yes"}


async def crash_everywhere(bot):
    """Holds one conversation for each point. Yields its booking, the message cut short and the points passed."""
    for stop in count(1):
        booking = f"BK-{stop:04}"
        with crashing(lambda passed, stop=stop: len(passed) == stop) as passed:
            try:
                for id, text in script(booking).items():
                    passed_before = len(passed)
                    await bot.send(text, booking, id=id)
            except Crash:
                pass
            else:
                return
        yield booking, id, passed[passed_before:]


@pytest.mark.parametrize("resume", ["sending again", "reopening"])
@pytest.mark.parametrize("idempotent", [False, True], ids=["plain", "idempotent"])
async def test_a_crash_loses_no_message_repeats_no_refund_and_fakes_no_outcome(
    backend, edited_hotel, idempotent, resume
):
    flows = edited_hotel("accounts.yaml", "timeout: 1", f"idempotent: {idempotent}")
    endings = Counter()
    async with Bot.open(flows) as bot:
        crashes = [crash async for crash in crash_everywhere(bot)]
        if resume == "reopening":
            async with Bot.open(flows):
                pass
        for booking, cut_short, passed in crashes:
            if resume == "reopening":
                finished = [turn.id for turn in await bot.history(booking)]
                assert (cut_short in finished) == ("after write" in passed), passed
            for id, text in script(booking).items():
                await bot.send(text, booking, id=id)

            turns = await bot.history(booking)
            assert {turn.id: turn.text for turn in turns if turn.replies} == script(booking), passed
            keys = [call["key"] for call in backend.made("return_deposit") if call["booking"] == booking]
            [status] = [run.status for turn in turns for run in turn.actions if run.name == "return_deposit"]
            assert len(set(keys)) <= 1, passed
            assert ("Returned" in said(turns[-1])) == (status == "done"), passed
            assert (turns[-1].owner == "human") == (status == "unknown"), passed
            endings[status, len(keys)] += 1

    assert {"before return_deposit", "after return_deposit"} <= {passed[-1] for _, _, passed in crashes}
    assert set(endings) == ({("done", 1), ("done", 2)} if idempotent else {("done", 1), ("unknown", 0), ("unknown", 1)})


async def test_an_action_that_crashes_every_process_is_given_up(backend, edited_hotel):
    async with Bot.open(edited_hotel("accounts.yaml", "timeout: 1", "idempotent: true")) as bot:
        chat = Chat(bot)
        await chat.say(DEPOSIT)
        for _ in range(3):
            await crash_in(chat, "yes", "after return_deposit")
        turn = await chat.say("yes", id="cut short")
    assert (turn.owner, turn.actions[-1].status, len(returned(backend))) == ("human", "unknown", 3)


async def test_a_yes_that_waited_out_a_long_outage_is_asked_for_again(chat, backend, clock):
    await chat.say(DEPOSIT)
    await crash_in(chat, "yes", "after write")
    clock.advance(hours=1)
    assert (await chat.say("yes", id="cut short")).asking == "confirm" and returned(backend) == []


async def test_a_yes_repeated_after_a_crash_does_not_confirm_a_question_that_was_never_shown(chat, backend, clock):
    await chat.say(TWO_DEPOSITS)
    await crash_in(chat, "yes", "after write")
    async with Bot.open(HOTEL, clock=clock):
        pass
    await chat.say("yes")
    assert returned(backend) == ["BK-1111"]
