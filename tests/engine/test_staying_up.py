"""No one message, process, edit or chore stops the service."""

import asyncio
import logging
import threading
from datetime import timedelta

import pytest

from supportbot import Bot, prune
from supportbot.conversation.fold import fold
from supportbot.store import InboxMessage
from supportbot.store.erasure import Erasure
from supportbot.understanding.reading.reader import Reader
from tests.support.chatting import Chat, said
from tests.support.crashes import Crash, crash_in, no_sweep  # noqa: F401 - a fixture
from tests.support.flows import HOTEL
from tests.support.hotel import DEPOSIT, returned, stuck_turn
from tests.support.serving import until

pytestmark = pytest.mark.usefixtures("each_database")


async def test_a_message_that_kills_three_processes_goes_to_a_person(chat, backend, caplog):
    for _ in range(3):
        await crash_in(chat, DEPOSIT, "after look_up")
    turn = await chat.say(DEPOSIT, id="cut short")
    assert (turn.text, turn.owner, turn.handoffs[-1].code) == (DEPOSIT, "human", "crashed") and turn.replies
    assert len(backend.made("look_up")) == 3
    [record] = [record for record in caplog.records if record.levelno == logging.ERROR]
    assert "Message cut short of conversation chat" in record.getMessage()
    assert not any(turn.differences for turn in await chat.bot.replay("chat"))


async def test_a_message_that_kills_even_the_masking_is_withheld(chat, monkeypatch):
    def crash(*_):
        raise Crash

    monkeypatch.setattr("supportbot.engine.turn_loop.conceal", crash)
    for _ in range(4):
        with pytest.raises(Crash):
            await chat.say("my code is 123456", id="m1")
    assert (await chat.say("my code is 123456", id="m1")).text == "[withheld]"


async def test_an_internal_fault_throws_the_turns_copy_away(chat, monkeypatch, internal_faults):
    def half_applied(state, *_):
        state.foreign_language = "half applied"
        raise ZeroDivisionError

    await chat.say("I want my deposit back")
    with monkeypatch.context() as patch:
        patch.setattr("supportbot.conversation.fold._learn", half_applied)
        turn = await chat.say("BK-1234")
    assert (turn.text, turn.handoffs[-1].code) == ("BK-1234", "internal_fault") and internal_faults.pop()
    assert await chat.bot._store.state("chat") == fold("chat", await chat.bot._store.events("chat"))


async def test_a_slow_recovery_delays_no_other(backend, clock, monkeypatch):
    monkeypatch.setattr("supportbot.engine.runner.SWEEP_SECONDS", 0.02)
    backend.faults["points"] = (release := threading.Event()).wait
    async with Bot.open(HOTEL) as bot:
        store = bot._store
        try:
            await store.enqueue("slow", InboxMessage("m1", "how many points do I have", "g1", 0), None, clock())
            await until(lambda: backend.made("points"))
            await store.enqueue("quick", InboxMessage("m1", DEPOSIT, None, 0), None, clock())
            assert (await asyncio.wait_for(anext(bot.follow("quick")), 30)).asking == "confirm"
        finally:
            release.set()


async def test_a_stalled_process_loses_its_conversation_and_its_sender_gets_the_same_turn(backend, monkeypatch):
    monkeypatch.setattr("supportbot.store.locks.STALE_SECONDS", 0.3)
    async with Bot.open(HOTEL) as stalled, Bot.open(HOTEL) as other:
        async with stuck_turn(stalled, backend) as late:
            stalled._store._database.locks.close()  # It shows no more sign of life.
            backend.faults.clear()
            taken_over = await other.send("how many points do I have", "chat", id="stuck")
            assert "120 points" in said(taken_over) and not late.done()
        assert late.result() == taken_over and len(await other.history("chat")) == 1


async def test_a_long_message_is_read_beside_the_others(bot, monkeypatch):
    read, reached, release = Reader.read, threading.Event(), threading.Event()

    def slow_if_long(reader, text, expectation):
        if len(text) > 1_000:
            reached.set()
            assert release.wait(30)
        return read(reader, text, expectation)

    monkeypatch.setattr(Reader, "read", slow_if_long)
    long = asyncio.create_task(bot.send("12 " * 2_600, "long"))
    await until(reached.is_set)
    assert (await bot.send(DEPOSIT, "short")).asking == "confirm" and not long.done()
    release.set()
    assert (await long).replies


async def test_prune_keeps_a_conversation_that_has_become_active(chat, clock, monkeypatch):
    clock.now = clock.now.replace(year=2020)
    await chat.say(DEPOSIT)
    await chat.bot.send("hello", "idle")
    idle_since = Erasure.idle_since

    async def then_the_customer_returns(erasure, moment):
        found = await idle_since(erasure, moment)
        clock.now = clock.now.replace(year=2099)
        await chat.say("hello again")
        return found

    monkeypatch.setattr(Erasure, "idle_since", then_the_customer_returns)
    assert await prune(HOTEL, older_than=timedelta(days=1)) == ["idle"]
    assert len(await chat.bot.history("chat")) == 2


@pytest.mark.parametrize(
    ("old", "new", "is_asked_again"),
    [
        ("Returned for", "Sent back for", False),
        ("      - run: return_deposit", "      - run: look_up\n      - run: return_deposit", False),
        ("euros for", "dollars for", True),
    ],
    ids=["wording", "steps", "confirmation"],
)
async def test_a_rolling_change_shows_only_if_what_is_confirmed_has_changed(
    chat, backend, clock, edited_hotel, old, new, is_asked_again
):
    async with Bot.open(edited_hotel("accounts.yaml", old, new), clock=clock) as newer:
        await Chat(newer).say("I want my deposit back")
        await chat.say("BK-1234")
        turn = await Chat(newer).say("yes")
    assert (turn.asking, returned(backend)) == (("confirm", []) if is_asked_again else (None, ["BK-1234"]))


@pytest.mark.parametrize(("question", "asking"), [("Is it urgent?", "confirm"), ("Is it a gift?", None)])
async def test_an_answer_outlasts_an_edit_only_if_its_question_does(backend, edited_hotel, question, asking):
    step = "      - run: return_deposit"
    async with Bot.open(edited_hotel("accounts.yaml", step, f"      - ask: Is it urgent?\n{step}")) as bot:
        await bot.send(DEPOSIT, "chat")
        edited_hotel("accounts.yaml", "- ask: Is it urgent?", f"- run: look_up\n      - ask: {question}")
        await bot.reload()
        turn = await bot.send("yes", "chat")
    assert ("Shall I return" if asking else question) in said(turn) and returned(backend) == []
