"""Every message is taken once and in order, and a yes confirms only the question that it answers."""

import asyncio

import pytest

from supportbot import Bot, MessageRefused, StoreError
from supportbot.store import InboxMessage, conversations, open_store
from supportbot.understanding.reading.reader import Reader
from tests.support.chatting import Chat, said
from tests.support.flows import HOTEL
from tests.support.hotel import DEPOSIT, TWO_DEPOSITS, json_chat, returned, stuck_turn

pytestmark = pytest.mark.usefixtures("each_database")


async def queued(bot, *messages):
    """Sends without waiting for the turns, and returns once the messages are in the inbox."""
    sends = [asyncio.create_task(bot.send(text, "chat")) for text in messages]
    async with open_store(None, bot.company) as store, asyncio.timeout(30):
        while messages[-1] not in [message.text for message in (await store.pending("chat"))[1]]:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return sends


async def test_messages_that_arrive_during_a_turn_are_taken_next_in_order(bot, backend):
    messages = ["I need a taxi", "Inês Duarte", "tomorrow"]
    async with stuck_turn(bot, backend):
        sends = await queued(bot, *messages)
        assert await bot.history("chat") == []
    turns = await asyncio.gather(*sends)
    assert [turn.asking for turn in turns] == ["day", "day", "confirm"]
    assert [turn.text for turn in (await bot.history("chat"))[1:]] == messages


async def test_a_message_that_needs_masking_is_not_overtaken(bot):
    turns = await asyncio.gather(bot.send("my card is 4111 1111 1111 1111", "chat"), bot.send("hello", "chat"))
    assert await bot.history("chat") == turns


async def test_a_slow_conversation_holds_up_no_other(bot, backend):
    async with stuck_turn(bot, backend) as slow:
        assert "R-77" in said(await Chat(bot, "other").say(DEPOSIT, "yes"))
        assert not slow.done()
    assert "120 points" in said(slow.result())


async def test_a_second_bot_waits_for_the_turn_of_the_first(bot, backend):
    async with Bot.open(HOTEL) as other:
        async with stuck_turn(bot, backend) as slow:
            duplicate = asyncio.create_task(other.send("how many points do I have", "chat", id="stuck"))
            await other.send("hello", "other")
            assert not duplicate.done()
        assert await duplicate == slow.result()
    assert len(backend.made("points")) == 1


async def test_a_known_id_returns_its_turn_whatever_the_text(chat, backend):
    await chat.say(DEPOSIT)
    first, second = await asyncio.gather(chat.say("yes", id="m2"), chat.say("yes", id="m2"))
    await chat.say("when is breakfast")
    assert first == second == await chat.say("no", id="m2")
    assert returned(backend) == ["BK-1234"]
    assert len(await chat.bot.history("chat")) == 3


async def test_an_id_counts_only_within_its_conversation(bot):
    await bot.send(DEPOSIT, "one", id="m1")
    assert "seven to ten" in said(await bot.send("when is breakfast", "two", id="m1"))


async def test_a_yes_sent_twice_confirms_one_thing(chat, backend):
    await chat.say(TWO_DEPOSITS)
    _, second = await asyncio.gather(chat.say("yes"), chat.say("yes"))
    assert returned(backend) == ["BK-1111"]
    assert second.asking == "confirm" and "BK-2222" in said(second)
    await chat.say("yes")
    assert returned(backend) == ["BK-1111", "BK-2222"]


async def test_a_yes_sent_before_the_question_confirms_nothing(chat, backend):
    _, early = await asyncio.gather(chat.say(DEPOSIT), chat.say("yes"))
    assert early.asking == "confirm" and returned(backend) == []


@pytest.mark.slow
def test_a_yes_written_twice_to_the_json_chat_confirms_one_thing():
    _, first, second = json_chat({"text": TWO_DEPOSITS}, {"text": "yes"}, {"text": "yes"})
    writes = [run for run in first["actions"] + second["actions"] if run["name"] == "return_deposit"]
    assert [run["inputs"] for run in writes] == [{"booking": "BK-1111"}]
    assert second["asking"] == "confirm"


async def test_a_flood_is_refused_and_what_was_taken_is_answered(bot, backend, monkeypatch):
    monkeypatch.setattr(conversations, "MAX_PENDING", 3)
    async with stuck_turn(bot, backend):
        sends = await queued(bot, "hello", "thanks")
        with pytest.raises(MessageRefused) as refusal:
            await bot.send("hello again", "chat")
    assert refusal.value.code == "too_many"
    assert all(turn.replies for turn in await asyncio.gather(*sends))
    assert len(await bot.history("chat")) == 3


async def test_a_message_whose_sender_gave_up_is_taken_before_the_next(bot, backend):
    async with stuck_turn(bot, backend) as abandoned:
        abandoned.cancel()
    await bot.send("thanks", "chat")
    first, second = await bot.history("chat")
    assert "120 points" in said(first) and second.text == "thanks"


async def test_a_second_yes_that_is_slow_to_be_stored_still_confirms_nothing(chat, backend, monkeypatch):
    await chat.say(TWO_DEPOSITS)
    enqueue = chat.bot._store.enqueue

    async def slow_for_the_second(conversation, message, *rest):
        await asyncio.sleep(0.3 if message.id == "second" else 0)
        return await enqueue(conversation, message, *rest)

    monkeypatch.setattr(chat.bot._store, "enqueue", slow_for_the_second)
    await asyncio.gather(chat.say("yes", id="first"), chat.say("yes", id="second"))
    assert returned(backend) == ["BK-1111"]


async def test_a_repeated_id_never_replaces_the_text_that_is_waiting(chat, backend, clock):
    await chat.say(DEPOSIT)
    await chat.bot._store.enqueue("chat", InboxMessage("m2", "no", None, 0), None, clock())
    assert (await chat.say("yes", id="m2")).text == "no" and not backend.made("return_deposit")


async def test_a_yes_counts_for_a_question_that_was_seen_in_the_history(bot, clock):
    await bot._store.enqueue("chat", InboxMessage("m1", DEPOSIT, None, 0), None, clock())
    await bot._runner._recover("chat")
    assert (await bot.send("yes", "chat", turns_seen=len(await bot.history("chat")))).confirmed


async def test_closing_a_bot_finishes_its_turns_and_refuses_more(backend):
    async with Bot.open(HOTEL) as bot:
        sending = asyncio.create_task(bot.send(DEPOSIT, "chat"))
        await asyncio.sleep(0)
    assert (await sending).asking == "confirm"
    with pytest.raises(StoreError, match="closed"):
        await bot.send("yes", "chat")


async def test_a_message_that_breaks_the_reader_goes_to_a_person(chat, monkeypatch, internal_faults):
    monkeypatch.setattr(Reader, "read", lambda *_: 1 / 0)
    turn = await chat.say("hello")
    assert turn.owner == "human" and turn.replies
    assert isinstance(internal_faults.pop(), ZeroDivisionError)
