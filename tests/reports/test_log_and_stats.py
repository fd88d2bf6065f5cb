"""Looking back: search, the log, the statistics and playback."""

import csv
import json

import pytest
from textual.widgets import OptionList

from supportbot import Bot, forget
from supportbot.reports import tables
from supportbot.reports.stats import Stats
from supportbot.tui.playback import PlaybackScreen
from tests.support.chatting import Chat, stored
from tests.support.flows import HOTEL
from tests.support.hotel import DEPOSIT, HUMAN
from tests.support.terminal import window


@pytest.fixture
async def past(bot, clock):
    await Chat(bot, "room").say("Which room is BK-1234?", "I want my deposit back", "yes")
    clock.advance(minutes=1)
    await Chat(bot, "odd").say("=cmd|' /C calc'!A0 zanzibar", "Wibble!", "get me a human")
    return bot


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("", ["odd", "room"]),
        ("euro", ["room"]),
        ("bk-1234 gard", ["room"]),
        ("zanzi", ["odd"]),
        ("odd", ["odd"]),
        ('" OR NEAR( *', []),
    ],
)
async def test_search_takes_any_text_as_words(past, words, found):
    assert [conversation.id for conversation in await past.conversations(words)] == found


async def test_forgetting_empties_the_search_index_too(past, home):
    await forget(HOTEL, conversation="odd")
    assert b"zanzibar" not in stored(home) and [each.id for each in await past.conversations("room")] == ["room"]


async def test_the_log_lists_safely_and_shows_a_conversation_as_a_tree(past, run):
    rows = list(csv.DictReader(run("log", "--csv", "--flows", HOTEL).stdout.splitlines()))
    assert [(row["id"], row["opening"][:5]) for row in rows] == [("odd", "'=cmd"), ("room", "Which")]
    tree = run("log", "room", "--flows", HOTEL).stdout
    assert "h2 reception → accounts (transfer)" in tree and "return_deposit(booking=BK-1234): done" in tree


async def test_the_statistics_add_up(past, run):
    stats = json.loads(run("stats", "--json", "--flows", HOTEL).stdout)
    assert (stats["conversations"], stats["turns"], stats["without_a_person"]) == (2, 6, 1)
    assert stats["routes"] == {"triage → reception": 1, "reception → accounts": 1, "triage → human": 1}
    assert stats["escalations"] == {"the customer asked for a person": 1}
    assert stats["saved_by_field"] == {"booking": 2} and stats["not_understood"]["wibble"] == 1
    report = run("stats", "--flows", HOTEL).stdout
    assert "Passed to a person" in report and "already_asked" not in report


@pytest.mark.slow
async def test_a_past_conversation_is_found_stepped_through_and_resumed(past, edited_hotel):
    flows = edited_hotel("accounts.yaml", "<= 200", "<= 50")
    async with Bot.open(flows) as bot, window(bot) as ui:
        await ui.press("ctrl+o")
        await ui.until(lambda: ui.app.screen.is_modal)
        await ui.press(*"garden")
        await ui.until(lambda: ui.app.screen.query_one(OptionList).option_count == 1)
        await ui.press("enter")
        await ui.until(lambda: isinstance(ui.app.screen, PlaybackScreen) and "2 would differ" in ui.text("#heading"))
        await ui.press("left", "left", "left")
        assert "paused · turn 1 of 3" in ui.text("#heading") and "deposit" not in ui.text()
        assert ui.app.screen.query_one(OptionList).option_count == 1
        await ui.press("d")
        assert "owner: accounts → human" in ui.text() and ui.app.screen.query_one(OptionList).option_count == 2
        await ui.press("space")
        await ui.until(lambda: "turn 3 of 3" in ui.text("#heading"))
        await ui.press("s", "r")
        await ui.until(lambda: ui.app.conversation == "room")
    assert (flows / "conversations" / "which_room_is_bk_1234.yaml").exists()


async def test_a_task_that_only_transfers_saves_no_question_twice(demo_bot):
    await demo_bot.send("I was charged twice", "chat", customer="8841")
    stats = Stats()
    stats.add(await demo_bot._store.events("chat"))
    assert stats.saved["email"] == 1


@pytest.mark.parametrize(
    "command", ["log", "log room", "stats", "review", "desk", "forget --conversation room", "prune --older-than 0"]
)
async def test_an_empty_result_names_the_company_that_has_the_conversations(past, edited_hotel, run, command):
    renamed = edited_hotel("bot.yaml", f"company: {past.company}", "company: Renamed")
    assert f"has conversations under '{past.company}'" in run(*command.split(), "--flows", renamed).stderr


async def test_no_other_company_is_named_if_there_is_none(past):
    assert await past._store.directory.other_companies_note() == ""


async def test_the_log_keeps_the_lines_of_a_reply(past, capsys):
    await past.desk("Ana").reply("odd", "Two ways:\n1. By post\n2. By hand")
    tables.show(tables.conversation_tree("odd", await past.history("odd")))
    assert [line.strip() for line in capsys.readouterr().out.splitlines()[-2:]] == ["1. By post", "2. By hand"]


@pytest.mark.parametrize(("minutes", "endings"), [(1, ["to_a_person"]), (31, ["unsolved", "to_a_person"])])
async def test_an_unsolved_request_passes_to_a_person_only_in_the_same_sitting(bot, clock, minutes, endings):
    await Chat(bot).say(DEPOSIT, "no")
    clock.advance(minutes=minutes)
    await Chat(bot).say(HUMAN)
    stats = Stats()
    stats.add(await bot._store.events("chat"))
    assert [request.ending for request in stats.requests] == endings
