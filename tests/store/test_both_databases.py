"""What a store promises, on each database. `other` stands for a second process: it shares only the database."""

import asyncio
import sys
from contextlib import AsyncExitStack
from datetime import timedelta

import pytest

from supportbot import Claimed, MessageRefused, StoreError
from supportbot.conversation.events import MessageMissed
from supportbot.conversation.fold import apply, fold
from supportbot.store import InboxMessage, NoStore, existing_store, open_store
from tests.support.chatting import Chat
from tests.support.flows import HOTEL
from tests.support.hotel import DEPOSIT, INES, challenged
from tests.support.stores import COMPANY, PERSON, is_free, woken

pytestmark = pytest.mark.usefixtures("each_database")


@pytest.fixture
async def store():
    async with open_store(None, COMPANY) as opened:
        yield opened


@pytest.fixture
async def other():
    async with open_store(None, COMPANY) as opened:
        yield opened


async def append_one(store, state, clock, unless_claimed=False):
    state.now = clock()
    apply(state, MessageMissed())
    await store.append(state, [MessageMissed()], None, unless_claimed)


async def test_looking_back_makes_no_database():
    for _ in range(2):
        with pytest.raises(NoStore, match="made by the first chat"):
            async with existing_store(HOTEL, None):
                pass


async def test_stores_that_start_together_share_one_set_of_tables(clock):
    async def start(number):
        async with open_store(None, COMPANY) as store:
            await store.enqueue(f"chat {number}", InboxMessage("m1", "hello", None, 0), None, clock())

    await asyncio.gather(*map(start, range(6)))
    async with existing_store(HOTEL, None) as store:
        assert len(await store.unfinished()) == 6


async def test_a_message_is_kept_once_and_in_order(store, other, clock):
    for id in ("m3", "m1", "m2"):
        await asyncio.gather(
            *(each.enqueue("chat", InboxMessage(id, f"text {id}", None, 0), None, clock()) for each in (store, other))
        )
    assert [message.id for message in (await store.pending("chat"))[1]] == ["m3", "m1", "m2"]
    assert (await other.pending("chat", until="m3"))[1] == [InboxMessage("m3", "text m3", None, 0)]


async def test_a_refused_message_changes_nothing_and_spoils_no_other(store, clock):
    await store.enqueue("chat", InboxMessage("m1", "hello", "g1", 0), None, clock())
    clock.advance(days=1)
    sends = [
        store.enqueue(name, InboxMessage("m2", "hello", "g2", 0), None, clock()) for name in ("before", "chat", "after")
    ]
    before, refused, after = await asyncio.gather(*sends, return_exceptions=True)
    assert (before, type(refused), after) == (True, MessageRefused, True)
    assert sorted(await store.unfinished()) == ["after", "before", "chat"]
    assert await store.erasure.idle_since(clock()) == ["chat"] and await store.customer_of("chat") == "g1"


async def test_of_two_appends_at_one_sequence_number_one_is_stored(store, other, clock):
    await store.enqueue("chat", InboxMessage("m1", "hello", None, 0), None, clock())
    appends = [append_one(each, await each.state("chat"), clock) for each in (store, other)]
    [error] = filter(None, await asyncio.gather(*appends, return_exceptions=True))
    assert isinstance(error, StoreError) and "changed or erased by another process" in str(error)
    assert await store.events("chat", after=-1) == [MessageMissed()]


async def test_the_snapshot_is_the_fold_of_the_events(chat, store):
    await chat.say(DEPOSIT, "when is breakfast", "yes", "open my safe", "4821")
    assert await store.state("chat") == fold("chat", await store.events("chat"))
    assert await chat.bot.history("chat") == chat.turns and await store.unfinished() == []


async def test_any_text_comes_back_as_it_was(bot, store):
    chat = Chat(bot, "é :id %s '\\", "g1")
    await chat.say("zig\0zag \\u0000 %(id)s :text 🙂", "the TV is broken", "Ground", "it says \0", PERSON)
    assert await bot.history(chat.conversation) == chat.turns
    assert await store.erasure.belonging_to(None, INES, None) == [chat.conversation]
    assert [each.id for each in await store.directory.search(None, "zig\0zag")] == [chat.conversation]
    assert await store.events("\0\udcff") == await store.events(chat.conversation, after=10**12) == []


async def test_a_company_sees_nothing_of_another(chat, store):
    await chat.say(PERSON)
    async with open_store(None, "Hotel Borealis") as rival, store.lock("chat"):
        assert (
            await rival.events("chat")
            == await rival.directory.search(None)
            == await rival.directory.escalations()
            == []
        )
        assert await is_free(rival, "chat")
        await rival.erasure.erase(["chat"])
    assert len(await store.directory.search(None)) == 1


async def test_a_lock_excludes_only_its_own_conversation(store, other):
    async with store.lock("chat"):
        assert not await is_free(store, "chat") and not await is_free(other, "chat")
        assert await is_free(other, "next")
    assert await is_free(other, "chat")


async def test_a_lock_has_one_holder_at_a_time(store, other):
    holders = []

    async def hold(each):
        async with each.lock("chat"):
            holders.append(each)
            await each.state("chat")
            return len(holders), holders.pop()

    assert await asyncio.gather(*map(hold, [store, other] * 10)) == [(1, store), (1, other)] * 10


async def test_a_lock_dies_with_its_process(store):
    script = f"""
import asyncio, supportbot.store
async def hold():
    async with supportbot.store.open_store(None, {COMPANY!r}) as store, store.lock("chat"):
        print("held", flush=True)
        await asyncio.sleep(60)
asyncio.run(hold())"""
    holder = await asyncio.create_subprocess_exec(sys.executable, "-c", script, stdout=asyncio.subprocess.PIPE)
    try:
        assert await holder.stdout.readline() == b"held\n" and not await is_free(store, "chat")
    finally:
        holder.kill()
        await holder.wait()
    async with asyncio.timeout(30), store.lock("chat") as held:
        assert held


async def test_a_task_that_is_cancelled_at_any_point_leaves_no_lock(store, other):
    async def hold():
        async with store.lock("chat"):
            await asyncio.sleep(0)

    for steps in range(40):
        task = asyncio.create_task(hold())
        for _ in range(steps):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        async with asyncio.timeout(30), other.lock("chat") as held:
            assert held


async def test_one_claim_wins_and_stops_the_bot(chat, store, other, clock):
    await chat.say("hello")
    [lost] = filter(
        None, await asyncio.gather(store.claim("chat", "Ana"), other.claim("chat", "Bo"), return_exceptions=True)
    )
    assert isinstance(lost, Claimed)
    await other.claim("chat", "Cy", force=True)
    before = await store.state("chat")
    with pytest.raises(Claimed, match="Cy"):
        await append_one(store, await store.state("chat"), clock, unless_claimed=True)
    assert await store.state("chat") == before


async def test_escalations_wait_oldest_first_until_they_are_closed(bot, other, clock):
    for name in ("z", "a", "m"):
        await bot.send(PERSON, name)
        clock.advance(minutes=1)
    await bot.desk("Ana").claim("a")
    await bot.desk("Ana").close("m")
    assert [(each.conversation, each.staff) for each in await other.directory.escalations()] == [
        ("z", None),
        ("a", "Ana"),
    ]
    await other.claim("m", "Bo")  # the close has ended Ana's claim


async def test_listeners_hear_of_another_process(bot, other):
    async with other.changes("chat") as turns, other.changes() as queue:
        for act in (
            lambda: bot.send(PERSON, "chat"),
            lambda: bot.desk("Ana").claim("chat"),
            lambda: bot.desk("Ana").close("chat"),
        ):
            await act()
            await woken(turns)
            await woken(queue)


async def test_a_turn_wakes_only_its_own_listeners(bot, other):
    async with AsyncExitStack() as stack:
        busy, *idle = [await stack.enter_async_context(other.changes(f"chat {n}")) for n in range(1_000)]
        await bot.send("hello", "chat 0")
        await woken(busy)
        for changed in idle:  # the first look at the database may wake anyone
            changed.clear()
        await bot.send("thanks", "chat 0")
        await woken(busy)
        assert not any(changed.is_set() for changed in idle)


async def test_an_hourly_limit_holds_across_processes(store, other, clock):
    tries = [each.tries.spend("account", "try", 3, clock()) for each in [store, other] * 10]
    assert sum(await asyncio.gather(*tries)) == 3
    assert await store.tries.spend("account", "mail", 3, clock())
    clock.advance(hours=1)
    assert await store.tries.spend("account", "try", 1, clock()) and not await store.tries.spend(
        "account", "try", 1, clock()
    )
    await other.tries.clear("account")
    assert await store.tries.spend("account", "try", 1, clock())


async def test_search_finds_stems_prefixes_and_ids_whatever_is_typed(bot, store, clock):
    await bot.send("The zebras were galloping to Inês at ines@example.com about INV-2041", "first")
    clock.advance(days=1)
    await bot.send("my zebra can't swim", "second")
    expected = {
        "ZEBRA": ["second", "first"],
        "gallops zeb": ["first"],
        "were": ["first"],
        "inês": ["first"],
        "example.com": ["first"],
        "inv-2041": ["first"],
        "can't": ["second"],
        "first": ["first"],
        "galloping swim": [],
        "zebra & !(\"'\\ xyz:* OR": [],
        "?": [],
    }
    assert {words: [each.id for each in await store.directory.search(None, words)] for words in expected} == expected
    [latest] = await store.directory.search(1)
    assert (latest.id, latest.updated, latest.opening) == ("second", clock(), "my zebra can't swim")
    assert await store.directory.search(None, since=clock() - timedelta(hours=1)) == [latest]


async def test_erasing_a_customer_takes_their_unverified_conversations_too(bot, store):
    await Chat(bot, "signed in", "g1").say("purple zigzags", PERSON)
    await challenged(bot, "never verified")
    kept = await Chat(bot, "other", "g2").say(DEPOSIT)
    hers = await store.erasure.belonging_to("g1", None, None)
    assert sorted(hers) == sorted(await store.erasure.belonging_to(None, INES, None)) == ["never verified", "signed in"]
    await store.erasure.erase(hers)
    assert await store.directory.search(None, "zigzags") == await store.directory.escalations() == []
    assert await bot.history("signed in") == [] and await bot.history("other") == [kept]
