"""A database that can't be used says why, and keeps what it had."""

import sqlite3
from contextlib import aclosing, closing

import pytest

from supportbot import Bot, StoreError
from supportbot.conversation.events import MessageMissed
from supportbot.conversation.fold import apply, fold
from supportbot.store import connection
from supportbot.store.schema import FORMAT_VERSION
from supportbot.store.sqlite import SqliteStore
from tests.conftest import HOTEL, said
from tests.test_inbox import DEPOSIT, returned

COMPANY = "Hotel Marisol"


@pytest.fixture
def path(home):
    home.mkdir(mode=0o700, exist_ok=True)
    return home / "supportbot.db"


@pytest.fixture
async def store(path):
    async with aclosing(await SqliteStore.open(path, COMPANY)) as opened:
        yield opened


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


async def assert_refused_and_untouched(path, cause):
    before = path.read_bytes()
    with pytest.raises(StoreError, match=cause) as error:
        async with Bot.open(HOTEL):
            pass
    assert str(path) in str(error.value) and path.read_bytes() == before


async def test_a_file_that_is_no_database(path):
    path.write_text("These are somebody's notes.\n" * 100)
    await assert_refused_and_untouched(path, "no database at all")


async def test_a_database_of_another_program(path):
    execute(path, "CREATE TABLE recipes (name TEXT)")
    await assert_refused_and_untouched(path, "belongs to another program")


async def test_a_database_from_a_newer_version(path):
    await (await SqliteStore.open(path, COMPANY)).aclose()
    execute(path, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    await assert_refused_and_untouched(path, "newer version of supportbot")


async def test_a_database_that_was_cut_off(path):
    await (await SqliteStore.open(path, COMPANY)).aclose()
    path.write_bytes(path.read_bytes()[:8192])
    await assert_refused_and_untouched(path, "corrupt")


async def test_a_folder_in_place_of_the_database(path):
    path.mkdir()
    with pytest.raises(StoreError, match="Check that it is a file"):
        await SqliteStore.open(path, COMPANY)


async def test_damage_inside_a_row_is_called_corruption_and_not_quoted(chat, path):
    await chat.say(DEPOSIT)
    execute(path, "UPDATE conversations SET snapshot = substr(snapshot, 2)")
    assert (await chat.say("pardon?")).asking == "confirm"  # from the events
    for damaged in ("substr(data, 2)", "data || CAST(x'ff' AS TEXT)"):
        execute(path, "UPDATE conversations SET snapshot = NULL")
        execute(path, f"UPDATE events SET data = {damaged}")
        with pytest.raises(StoreError, match="corrupt") as error:
            await chat.say("yes")
        assert "BK-1234" not in str(error.value)


async def test_a_locked_database_takes_the_message_once_it_is_free(backend, path, monkeypatch):
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0)
    async with Bot.open(HOTEL) as bot:
        await bot.send(DEPOSIT, "chat")
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StoreError, match="keeps it locked"):
                await bot.send("yes", "chat", id="m2")
        assert returned(backend) == []
        assert "R-77" in said(await bot.send("yes", "chat", id="m2"))


async def test_a_disk_that_fills_at_any_write_loses_nothing_and_repeats_nothing(chat, backend, monkeypatch):
    write, writes_left = connection.Connection.write, 0

    async def on_a_filling_disk(self, work):
        nonlocal writes_left
        writes_left -= 1
        if writes_left != -1:
            return await write(self, work)
        await self.run(lambda db: db.execute("PRAGMA max_page_count = 1").fetchall())
        try:
            return await write(self, lambda db: (work(db), db.execute("CREATE TABLE big AS SELECT zeroblob(1e6)")))
        finally:
            await self.run(lambda db: db.execute("PRAGMA max_page_count = 1000000").fetchall())

    monkeypatch.setattr(connection.Connection, "write", on_a_filling_disk)
    outcomes = []
    for room in range(4):
        chat.conversation, writes_left = f"room for {room}", -1
        await chat.say(f"I want my deposit back for BK-100{room}")
        writes_left = room
        with pytest.raises(StoreError, match="the disk is full"):
            await chat.say("yes", id="m2")
        outcomes.append((await chat.say("yes", id="m2")).actions[-1].status)
        assert await chat.bot.history(chat.conversation) == chat.turns[-2:]
    assert outcomes == ["done", "done", "unknown", "done"]
    assert returned(backend) == ["BK-1000", "BK-1001", "BK-1002", "BK-1003"]


async def test_events_are_appended_only_at_the_expected_sequence_number(store, clock):
    await store.enqueue("chat", "m1", "hello", None, None, clock())
    current, stale = await store.state("chat"), await store.state("chat")
    for state in (current, stale):
        state.now = clock()
        apply(state, MessageMissed())
    await store.append(current, [MessageMissed()], None, False)
    with pytest.raises(StoreError, match="changed or erased by another process"):
        await store.append(stale, [MessageMissed()], None, False)
    assert await store.events("chat", after=-1) == [MessageMissed()]


async def test_the_snapshot_is_the_fold_of_the_events(chat, store):
    await chat.say(DEPOSIT, "when is breakfast", "yes", "open my safe", "4821")
    assert await store.state("chat") == fold("chat", await store.events("chat"))


async def test_a_lock_excludes_only_its_own_conversation_and_leaves_no_file(store, path):
    async with aclosing(await SqliteStore.open(path, COMPANY)) as other:
        async with store.lock("chat"):
            for rival, conversation, is_free in [(store, "chat", False), (other, "chat", False), (other, "next", True)]:
                async with rival.lock(conversation, wait=False) as held:
                    assert held == is_free
        async with other.lock("chat", wait=False) as held:
            assert held
    assert {file.name for file in path.with_name("supportbot.db-locks").iterdir()} <= {"setup"}
