"""An action runs with the values confirmed, at most once, and its outcome is told truthfully."""

import asyncio
import sys
import threading

import pytest

from supportbot import Bot, Declined
from supportbot.actions.base import CallFailed, TimeLimit
from supportbot.actions.python import ActionExited, call_python
from tests.support.chatting import Chat, said
from tests.support.hotel import DEPOSIT, raising, returned

TAXI = ("I need a taxi", "Inês Duarte", "tomorrow")


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("supportbot.system.retrying.FIRST_PAUSE_SECONDS", 0)


def outcomes(turn, name):
    return [run.status for run in turn.actions if run.name == name]


async def test_only_a_yes_runs_a_write(chat, backend):
    for answer in ("maybe", "yes, if it is the full amount", "what happens if I say yes?", "no"):
        await Chat(chat.bot, answer).say(DEPOSIT, answer)
    assert returned(backend) == []
    assert outcomes(await chat.say(DEPOSIT, "yes"), "return_deposit") == ["done"]


async def test_a_yes_with_a_correction_is_asked_about_again(chat, backend):
    turn = await chat.say(DEPOSIT, "yes, but it's BK-5678")
    assert turn.asking == "confirm" and returned(backend) == []
    await chat.say("yes")
    assert returned(backend) == ["BK-5678"]


async def test_a_confirmation_expires(chat, backend, clock):
    await chat.say(DEPOSIT)
    clock.advance(minutes=15, seconds=1)
    assert (await chat.say("yes")).asking == "confirm" and returned(backend) == []
    clock.advance(minutes=15)
    await chat.say("yes")
    assert returned(backend) == ["BK-1234"]


async def test_a_write_is_not_repeated_in_one_conversation(chat, backend):
    assert "won't do it twice" in said(await chat.say(DEPOSIT, "yes", "yes", DEPOSIT))
    await chat.say("yes")
    assert returned(backend) == ["BK-1234"]


async def test_an_idempotent_write_is_not_repeated_under_a_new_key(backend, edited_hotel):
    async with Bot.open(edited_hotel("accounts.yaml", "timeout: 1", "idempotent: true")) as bot:
        await Chat(bot).say(DEPOSIT, "yes", DEPOSIT, "yes")
    assert len({call["key"] for call in backend.made("return_deposit")}) == 1


async def test_each_confirmed_request_has_a_key_of_its_own(bot, backend):
    await Chat(bot, "one").say(DEPOSIT, "yes", "I want my deposit back for BK-5678", "yes")
    await Chat(bot, "two").say(DEPOSIT, "yes")
    assert len({call["key"] for call in backend.made("return_deposit")}) == 3


@pytest.mark.parametrize("deposit", [201, None], ids=["over the limit", "not a number"])
async def test_the_limit_is_checked_against_the_backend_again_at_the_yes(chat, backend, deposit):
    assert (await chat.say(DEPOSIT)).asking == "confirm"
    backend.deposits["BK-1234"] = deposit
    assert (await chat.say("yes")).owner == "human" and returned(backend) == []


async def test_an_amount_that_changed_within_the_limit_is_confirmed_anew(chat, backend):
    await chat.say(DEPOSIT)
    backend.deposits["BK-1234"] = 200
    assert "return 200 euros" in said(await chat.say("yes")) and returned(backend) == []
    await chat.say("yes")
    assert returned(backend) == ["BK-1234"]


async def test_nothing_is_written_if_the_limit_cannot_be_checked(chat, backend):
    await chat.say(DEPOSIT)
    backend.faults["look_up"] = raising(*[ConnectionError()] * 9)
    turn = await chat.say("yes")
    assert (turn.owner, outcomes(turn, "look_up"), returned(backend)) == ("human", ["failed"], [])
    assert len(backend.made("look_up")) == 1 + 3


async def test_a_write_that_breaks_off_goes_to_a_person_who_alone_learns_why(chat, backend):
    backend.faults["return_deposit"] = raising(ConnectionError("ledger-7 is down"))
    turn = await chat.say(DEPOSIT, "yes")
    assert (turn.owner, outcomes(turn, "return_deposit"), returned(backend)) == ("human", ["unknown"], ["BK-1234"])
    assert "couldn't confirm" in said(turn) and "ledger-7" not in said(turn)
    [question] = turn.handoffs[-1].context.open_questions
    assert all(part in question for part in ("return_deposit", "BK-1234", "ledger-7 is down"))


async def test_an_unknown_outcome_is_not_called_done_later(chat, backend):
    backend.faults["return_deposit"] = raising(ConnectionError())
    await chat.say(DEPOSIT, "yes")
    await chat.bot.desk("Ana").hand_back("chat")
    assert "already gone through" not in said(await chat.say(DEPOSIT))


@pytest.mark.parametrize(
    ("errors", "outcome", "runs"),
    [
        ([OSError()] * 2, "done", 3),
        ([OSError()] * 9, "unknown", 3),
        ([OSError(), Declined("Booked already.")], "unknown", 2),
        ([Declined("No cars.")], "failed", 1),
    ],
    ids=["recovers", "keeps failing", "declines a retry", "declines"],
)
async def test_an_idempotent_write_is_retried_with_the_same_key(chat, backend, errors, outcome, runs):
    backend.faults["book_taxi"] = raising(*errors)
    turn = await chat.say(*TAXI, "yes")
    keys = [call["key"] for call in backend.made("book_taxi")]
    assert (outcomes(turn, "book_taxi"), len(keys), len(set(keys))) == ([outcome], runs, 1)
    assert (turn.owner == "human") == (outcome == "unknown")
    assert ("is booked" in said(turn)) == (outcome == "done")


async def test_a_declined_write_gives_its_reason_and_may_be_asked_for_again(chat, backend):
    backend.faults["return_deposit"] = raising(Declined("The room has not been inspected."))
    turn = await chat.say(DEPOSIT, "yes")
    assert (turn.owner, outcomes(turn, "return_deposit")) == ("accounts", ["failed"])
    assert "not been inspected" in said(turn) and "Returned" not in said(turn)
    assert "R-77" in said(await chat.say(DEPOSIT, "yes"))


async def test_broken_unicode_from_a_backend_does_not_block_the_conversation(chat, backend):
    backend.faults["look_up"] = raising(*[Declined("Closed for the holidays \ud83c")] * 9)
    assert "Closed for the holidays" in said(await chat.say(DEPOSIT))


async def test_a_blocking_write_times_out_as_unknown(backend, edited_hotel):
    release = threading.Event()
    backend.faults["return_deposit"] = release.wait
    async with Bot.open(edited_hotel("accounts.yaml", "timeout: 1", "timeout: 0.05")) as bot:
        turn = await Chat(bot).say(DEPOSIT, "yes")
    release.set()
    assert (turn.owner, outcomes(turn, "return_deposit")) == ("human", ["unknown"])


async def ignore_cancellation(release):
    try:
        await release.wait()
    except asyncio.CancelledError:
        await release.wait()


async def test_an_async_action_times_out_even_if_it_ignores_its_cancellation():
    release = asyncio.Event()
    with pytest.raises(CallFailed, match="within"):
        await TimeLimit(0.01).wait_for(call_python(ignore_cancellation, {"release": release}, "key"))
    release.set()


class Panic(BaseException):
    pass


def run(fault):
    fault()


@pytest.mark.parametrize(
    ("fault", "error"),
    [(sys.exit, ActionExited), (raising(Panic()), ActionExited), (iter(()).__next__, RuntimeError)],
    ids=["exit", "panic", "StopIteration"],
)
async def test_whatever_an_action_raises_becomes_an_ordinary_exception(fault, error):
    with pytest.raises(error):
        await TimeLimit(30).wait_for(call_python(run, {"fault": fault}, "key"))
