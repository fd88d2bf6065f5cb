"""What is private reaches no file, log or turn, and what is erased leaves no bytes."""

import re
import sqlite3
import stat
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from supportbot import Bot, Declined, StoreError, SupportbotError, forget, prune
from supportbot.engine import vault
from supportbot.store.sqlite import file
from tests.support.chatting import Chat, said, stored
from tests.support.crashes import crash_in
from tests.support.flows import HOTEL
from tests.support.hotel import DEPOSIT, INES, KOFI, challenged, raising, stuck_turn

CARD = "4111 1111 1111 1111"
SAFE, PIN = "open my safe", "4821"


def kept(value, home, *also):
    """Whether the value is in any file or in what else is given, other than by chance inside a hash or a time."""
    everything = stored(home) + " ".join(map(str, also)).encode()
    return bool(re.search(rb"(?<![\w.])%b(?![a-f\d+/])" % re.escape(value.encode()), everything))


def pins_tried(backend):
    return [call["safe_pin"] for call in backend.made("open_safe")]


async def test_private_values_are_masked_before_anything_is_written(bot, home, caplog):
    messages = {
        CARD: f"you charged {CARD} twice",
        "378282246310005": "my card is 378282246310005",
        "DE89370400440532013000": "pay it into DE89370400440532013000",
        "Tr0ub4dor&3": "my password is Tr0ub4dor&3",
    }
    caplog.set_level("DEBUG")
    for value, text in messages.items():
        chat = Chat(bot, value[:2])
        await crash_in(chat, text, "after write")
        assert not kept(value, home)
        assert not kept(value, home, await chat.say(text, id="cut short"), caplog.text)
    assert b"you charged [card ending 1111] twice" in (home / "supportbot.db-wal").read_bytes()


async def test_a_card_is_masked_in_free_text_and_while_a_person_has_the_conversation(chat, home):
    await chat.say("the TV is broken", "Ground", f"Payment with {CARD} failed", "I want to talk to a person")
    assert (await chat.say(CARD)).owner == "human"
    assert not kept(CARD, home, *chat.turns)


async def test_a_long_number_that_was_asked_for_is_not_taken_for_a_card(backend, edited_hotel):
    async with Bot.open(edited_hotel("bot.yaml", r"BK-\d{4}", r"\d{16}")) as bot:
        turn = await Chat(bot).say("which room do I have", "4111111111111111")
    assert turn.facts["booking"] == "4111111111111111"


async def test_a_card_from_the_backend_is_masked(bot, backend, home, caplog, monkeypatch):
    backend.faults["return_deposit"] = raising(Declined(f"{CARD} has expired."), OSError(f"{CARD} was rejected"))
    turns = [await Chat(bot, name).say(DEPOSIT, "yes") for name in ("declined", "broken")]
    monkeypatch.setattr(backend, "look_up", lambda booking: {"room": "suite", "paid": [{"with": CARD}]})
    turns.append(await bot.send("which room is BK-1234"))
    assert "[card ending 1111] was rejected" in caplog.text and "suite" in said(turns[-1])
    assert not kept(CARD, home, *turns, caplog.text)


async def test_a_code_is_in_no_file_once_its_turn_has_ended(bot, backend, home):
    chat = await challenged(bot)
    code = backend.codes[INES]
    assert not kept(code, home)
    assert "120 points" in said(await chat.say(f"it's {code}", id="code"))
    await chat.say(f"it's {code}", id="code")
    assert not kept(code, home, *chat.turns)


async def test_a_secret_reaches_its_action_and_nothing_else(chat, backend, home):
    await chat.say(SAFE, "48217", PIN)
    assert not kept("48217", home) and not kept(PIN, home)
    assert "opened with [secret]" in said(await chat.say("yes"))
    assert pins_tried(backend) == [PIN] and not kept(PIN, home, *chat.turns)


async def test_a_secret_sent_twice_is_not_stored(chat, home):
    await chat.say(SAFE, PIN, PIN)
    assert not kept(PIN, home, *chat.turns)


async def test_a_secret_is_masked_in_an_error(chat, backend, home, caplog):
    backend.faults["open_safe"] = raising(OSError(f"lock jammed at {PIN}"))
    turn = await chat.say(SAFE, PIN, "yes")
    assert "lock jammed at [secret]" in caplog.text and not kept(PIN, home, turn, caplog.text)


async def test_a_secret_is_asked_for_again_after_a_restart(chat, backend, clock):
    await chat.say(SAFE, PIN)
    async with Bot.open(HOTEL, clock=clock) as restarted:
        chat = Chat(restarted)
        assert (await chat.say("yes")).asking == "safe_pin" and pins_tried(backend) == []
        await chat.say(PIN, "yes")
    assert pins_tried(backend) == [PIN]


async def test_a_secret_leaves_memory_after_a_while(chat, backend, monkeypatch):
    monkeypatch.setattr(vault, "KEEP_SECONDS", -1)
    assert (await chat.say(SAFE, PIN, "yes")).asking == "safe_pin" and pins_tried(backend) == []


async def test_a_secret_that_a_crash_left_in_the_inbox_is_wiped_by_recovery(chat, home, clock):
    await chat.say(SAFE)
    await crash_in(chat, PIN, "after write")
    async with Bot.open(HOTEL, clock=clock):
        pass
    assert (await chat.bot.history("chat"))[-1].text == "[secret]" and not kept(PIN, home)


async def test_a_secret_corrected_through_another_process_is_not_used(chat, backend, clock):
    await chat.say(SAFE, PIN)
    async with Bot.open(HOTEL, clock=clock) as other:
        await Chat(other).say("sorry, the safe PIN is 7395")
    await chat.say("yes")
    assert PIN not in pins_tried(backend)


async def test_a_write_with_another_secret_is_not_called_done(backend, edited_hotel):
    async with Bot.open(edited_hotel("reception.yaml", "secret: true", "secret: true, per: task")) as bot:
        await Chat(bot).say(SAFE, PIN, "yes", SAFE, "7395", "yes")
    assert pins_tried(backend) == [PIN, "7395"]


def open_to_others(home):
    return [path.name for path in [home, *home.rglob("*")] if stat.S_IMODE(path.stat().st_mode) & 0o077]


async def test_only_the_owner_can_read_the_files(bot, backend, home):
    async with stuck_turn(bot, backend):
        assert (home / "supportbot.db-wal").exists() and open_to_others(home) == []


async def test_a_restored_database_is_made_private(home):
    async with Bot.open(HOTEL):
        pass
    (home / "supportbot.db").chmod(0o644)
    async with Bot.open(HOTEL) as bot:
        await bot.send("hello")
        assert open_to_others(home) == []


async def test_forgetting_a_customer_leaves_no_bytes_even_while_the_bot_runs(bot, backend, home):
    await Chat(bot, "signed in", "g1").say("the TV is broken", "Ground", "purple zigzags " * 500)
    await (await challenged(bot, "verified")).say(backend.codes[INES])
    await challenged(bot, "never verified")
    other = await Chat(bot, "other", "g2").say(DEPOSIT)
    hers = ["never verified", "signed in", "verified"]

    assert sorted(await forget(HOTEL, email=f" {INES.upper()}", dry_run=True)) == hers
    assert kept("zigzags", home)
    assert sorted(await forget(HOTEL, customer="g1")) == hers
    assert not any(trace.encode() in stored(home) for trace in ("zigzags", INES, "Duarte", "signed in"))
    assert await bot.history("other") == [other] and kept(KOFI, home)
    assert (await bot.send("hello", "signed in")).facts == {}


async def test_a_running_turn_does_not_bring_a_forgotten_conversation_back(bot, backend, home):
    async with stuck_turn(bot, backend) as turn:
        assert await forget(HOTEL, conversation="chat") == ["chat"]
    with pytest.raises(StoreError, match="erased"):
        turn.result()
    assert not kept(INES, home)


async def test_forget_says_so_if_a_reader_keeps_the_old_bytes(chat, home, monkeypatch):
    monkeypatch.setattr(file, "BUSY_SECONDS", 0)
    await chat.say("purple zigzags")
    with closing(sqlite3.connect(home / "supportbot.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM events").fetchall()
        with pytest.raises(StoreError, match="another program is reading"):
            await forget(HOTEL, conversation="chat")
    await forget(HOTEL, conversation="chat")
    assert b"zigzags" not in stored(home)


async def test_prune_erases_by_the_age_of_the_last_message(bot, clock, home):
    clock.now = datetime.now(UTC) - timedelta(days=31)
    await bot.send("purple zigzags", "idle")
    await bot.send("orange stripes", "active")
    clock.advance(days=2)
    await bot.send("hello", "active")
    assert await prune(HOTEL, older_than=timedelta(days=30), dry_run=True) == ["idle"] and kept("zigzags", home)
    assert await prune(HOTEL, older_than=timedelta(days=30)) == ["idle"]
    assert b"zigzags" not in stored(home) and kept("stripes", home)


@pytest.mark.parametrize("older_than", [90, timedelta(days=-90)])
async def test_prune_takes_only_a_time_that_has_passed(chat, older_than):
    with pytest.raises(SupportbotError, match="timedelta"):
        await prune(HOTEL, older_than=older_than)


async def test_erasing_spares_another_company_in_the_same_database(chat, clock, edited_hotel):
    clock.advance(days=-36_500)
    await chat.say("hello")
    other = edited_hotel("bot.yaml", "Hotel Marisol", "Hotel Borealis")
    assert await forget(other, conversation="chat") == await prune(other, older_than=timedelta(0)) == []
    assert len(await chat.bot.history("chat")) == 1
