"""What is SQLite's own. A file that can't be used says why, and keeps what it had."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import aclosing, closing

import pytest

from supportbot import Bot, StoreError
from supportbot.store import open_store
from supportbot.store.schema import FORMAT_VERSION
from supportbot.store.sqlite import database, file
from supportbot.store.sqlite.database import Sqlite
from supportbot.store.sqlite.worker import Worker
from tests.support.chatting import said
from tests.support.flows import HOTEL
from tests.support.hotel import DEPOSIT, returned

COMPANY = "Hotel Marisol"


@pytest.fixture
def path(home):
    home.mkdir(mode=0o700, exist_ok=True)
    return home / "supportbot.db"


async def create(path):
    async with open_store(path, COMPANY):
        pass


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


@pytest.mark.parametrize("version", [0, FORMAT_VERSION])
async def test_a_database_of_another_program(path, version):
    execute(path, f"CREATE TABLE recipes (name TEXT); PRAGMA user_version = {version}")
    await assert_refused_and_untouched(path, "belongs to another program")


async def test_a_database_from_a_newer_version(path):
    await create(path)
    execute(path, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    await assert_refused_and_untouched(path, "newer version of supportbot")


async def test_a_database_that_was_cut_off(path):
    await create(path)
    path.write_bytes(path.read_bytes()[:8192])
    await assert_refused_and_untouched(path, "corrupt")


async def test_a_folder_in_place_of_the_database(path):
    path.mkdir()
    with pytest.raises(StoreError, match="Check that it is a file"):
        await create(path)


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
    monkeypatch.setattr(file, "BUSY_SECONDS", 0)
    async with Bot.open(HOTEL) as bot:
        await bot.send(DEPOSIT, "chat")
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StoreError, match="keeps it locked"):
                await bot.send("yes", "chat", id="m2")
        assert returned(backend) == []
        assert "R-77" in said(await bot.send("yes", "chat", id="m2"))


async def test_a_disk_that_fills_at_any_write_loses_nothing_and_repeats_nothing(chat, backend, monkeypatch):
    write, writes_left = Sqlite.write, 0

    async def on_a_filling_disk(self, work, *wakes):
        nonlocal writes_left
        writes_left -= 1
        if writes_left != -1:
            return await write(self, work, *wakes)
        await self.read(lambda sql: sql("PRAGMA max_page_count = 1", {}))
        try:
            return await write(self, lambda sql: (work(sql), sql("CREATE TABLE big AS SELECT zeroblob(1e6)", {})))
        finally:
            await self.read(lambda sql: sql("PRAGMA max_page_count = 1000000", {}))

    monkeypatch.setattr(Sqlite, "write", on_a_filling_disk)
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


async def test_writes_that_wait_together_share_a_commit(path):
    statements, worker = [], Worker(path)
    await worker.run(lambda db: db.execute("CREATE TABLE numbers (n)") and db.set_trace_callback(statements.append))
    writes = [worker.write(lambda db: db.execute("INSERT INTO numbers VALUES (1)").lastrowid, list) for _ in range(20)]
    assert await asyncio.gather(*writes) == list(range(1, 21))
    await worker.close()
    assert statements.count("COMMIT") == 1


async def test_listeners_are_woken_by_their_own_process_without_a_poll(bot, monkeypatch):
    monkeypatch.setattr(database, "POLL_SECONDS", 3600)
    async with aclosing(bot.follow("chat")) as turns:
        following = asyncio.create_task(anext(turns))
        turn = await bot.send("hello", "chat")
        assert await asyncio.wait_for(following, 30) == turn


async def test_a_lock_leaves_no_file(chat, path):
    await chat.say("hello")
    assert {each.name for each in file.locks_folder(path).iterdir()} <= {"setup"}


@pytest.mark.slow
async def test_a_current_database_opens_without_the_migration_library(path):
    await create(path)
    script = """
import asyncio, sys, supportbot
asyncio.run(supportbot.forget(conversation="chat", dry_run=True))
print({"sqlite3", "sqlite_utils", "psycopg"} & sys.modules.keys())"""
    finished = await asyncio.to_thread(subprocess.run, [sys.executable, "-c", script], capture_output=True, text=True)
    assert finished.stdout == "{'sqlite3'}\n"
