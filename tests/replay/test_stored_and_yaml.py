"""Stored conversations and conversation tests, run again."""

import json
import random
from xml.etree import ElementTree

import pytest

from supportbot import Bot, ConfigError, Difference, SupportbotError
from supportbot.replay.report import describe
from supportbot.replay.yaml_tests import read_test
from supportbot.system import paths
from tests.support.chatting import Chat, stored
from tests.support.fake_api import Raw, start
from tests.support.flows import HOTEL
from tests.support.random_chats import next_message
from tests.support.replaying import differences, play

DEPOSIT = ("I want my deposit back", "BK-1234", "yes")


@pytest.mark.slow
async def test_random_conversations_replay_the_same_and_so_do_their_exports(bot, backend, clock, home, tmp_path):
    chance = random.Random(7)
    for number in range(4):
        turn = None
        for _ in range(25):
            clock.advance(minutes=chance.choice([0, 0, 1, 20]))
            turn = await bot.send(next_message(chance, turn, backend), f"c{number}")
            turn = await bot.desk("Ana").hand_back(f"c{number}") if turn.owner == "human" else turn
    calls, before = list(backend.calls), stored(home)
    clock.advance(days=400)
    for number in range(4):
        replayed = await bot.replay(f"c{number}")
        assert [turn.turn for turn in replayed] == await bot.history(f"c{number}")
        assert not any(differences(replayed)) and all(turn.fits for turn in replayed)
        assert not any(differences(await play(await bot.export(f"c{number}", tmp_path / f"{number}.yaml"))))
    assert (backend.calls, stored(home)) == (calls, before)


async def test_codes_secrets_and_limits_replay_with_their_recorded_outcome(chat, backend, clock, tmp_path):
    await chat.say("how many points do I have", "ines@example.org", "000000")
    await chat.say(backend.codes["ines@example.org"], "open my safe", "7391")
    async with Bot.open(HOTEL, clock=clock) as restarted:
        assert (await Chat(restarted).say("yes")).asking == "safe_pin"
    for number in range(6):
        await Chat(chat.bot, f"mail-{number}").say("my points please, I'm kofi@example.org")
    for conversation in ("chat", "mail-5"):
        path = await chat.bot.export(conversation, tmp_path / f"{conversation}.yaml")
        assert not any(differences(await chat.bot.replay(conversation)) + differences(await play(path)))
        assert "7391" not in path.read_text()
    assert (await chat.bot.history("mail-5"))[0].owner == "human"


async def test_a_new_question_shows_where_the_answers_stop_fitting(chat, edited_hotel):
    await chat.say(*DEPOSIT)
    async with Bot.open(
        edited_hotel("accounts.yaml", "- collect: booking", "- collect: name\n      - collect: booking")
    ) as edited:
        replayed = await edited.replay("chat")
    assert differences(replayed)[0] == [("asking", "booking", "name")]
    assert [turn.fits for turn in replayed] == [True, False, False]


async def test_a_lower_limit_shows_as_another_outcome(chat, edited_hotel):
    await chat.say(*DEPOSIT)
    async with Bot.open(edited_hotel("accounts.yaml", "<= 200", "<= 50")) as edited:
        second = differences(await edited.replay("chat"))[1]
    assert second == [("owner", "accounts", "human"), ("asking", "confirm", None), ("outcome", [], ["escalated"])]


async def test_a_result_that_was_never_recorded_is_reported_and_not_invented(chat, edited_hotel, backend):
    await chat.say("When is breakfast?")
    async with Bot.open(
        edited_hotel("reception.yaml", "- say: Breakfast", "- run: latest\n      - say: Breakfast")
    ) as edited:
        (turn,) = await edited.replay("chat")
    assert turn.differences[0].what == "not comparable" and turn.lacking == ["the recording has no result of latest"]


async def test_claudes_replies_come_from_the_recording_unless_its_request_changed(api, backend, edited_hotel, tmp_path):
    api.script = [[start("repairs")], "Have you tried oil?", Raw(401)]
    async with Bot.open(HOTEL, mode="claude") as bot:
        await Chat(bot).say("the door squeaks", "no")
        assert not any(
            differences(await bot.replay("chat"))
            + differences(await play(await bot.export("chat", tmp_path / "t.yaml")))
        )
    async with Bot.open(
        edited_hotel("repairs.yaml", "fields:", "instructions: Be curt.\nfields:"), mode="local"
    ) as edited:
        first, _ = await edited.replay("chat")
    assert first.differences[0].what == "not comparable" and len(api.requests) == 3


def test_the_demos_conversation_tests_pass(run):
    result = run("replay")
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "12 conversations: 12 same.")


async def test_the_command_reports_differences_in_its_status_json_and_junit(chat, run, edited_hotel, tmp_path):
    await chat.say(*DEPOSIT)
    reworded = edited_hotel("accounts.yaml", "Returned for", "<Paid> back for")
    assert run("replay", "--all", "--flows", reworded).returncode == 0
    result = run("replay", "chat", "--flows", reworded, "--wording", "--json", "--junit", "out.xml")
    turns = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 1 and [[each["what"] for each in turn["differences"]] for turn in turns] == [
        [],
        [],
        ["wording"],
    ]
    assert "<Paid> back" in ElementTree.parse(tmp_path / "out.xml").find("testcase/failure").text
    assert "neither a file nor a stored conversation" in run("replay", "chta", "--flows", HOTEL).stderr


async def test_an_export_goes_among_the_bots_tests_and_overwrites_nothing(backend, edited_hotel, run):
    flows = edited_hotel("bot.yaml", "Marisol", "Marisol")
    async with Bot.open(flows) as bot:
        await Chat(bot, "../stay/1").say(*DEPOSIT)
        path = await bot.export("../stay/1")
        assert path == flows / "conversations" / "i_want_my_deposit_back.yaml"
        assert (await bot.export("../stay/1")).name == "i_want_my_deposit_back_2.yaml"
        with pytest.raises(SupportbotError, match="exists already"):
            await bot.export("../stay/1", path)
    assert "2 same" in run("replay", "--flows", flows).stdout


async def test_a_test_fails_on_just_what_it_names(tmp_path):
    path = tmp_path / "test.yaml"
    path.write_text(
        "turns:\n- say: Which room is BK-1234?\n  results: {look_up: {room: Attic}}\n"
        "  expect: {owner: reception, facts: {booking: BK-4321}, says: [the attic, cellar]}\n"
    )
    assert [(what, was) for what, was, _ in differences(await play(path))[0]] == [
        ("facts", {"booking": "BK-4321"}),
        ("says", "cellar"),
    ]


def test_a_mistake_in_a_test_is_named_with_its_line(tmp_path):
    (tmp_path / "test.yaml").write_text("turns:\n- say: Hello\n  expect: {onwer: triage}\n- expect: {}\n")
    with pytest.raises(
        ConfigError, match=r"(?s)test.yaml:3: unknown key 'onwer'; did you mean 'owner'.*:4: a turn needs"
    ):
        read_test(tmp_path / "test.yaml")


def test_the_demo_ships_tests_for_every_desk():
    tests = [read_test(path) for path in (paths.DEMO_DATA / "conversations").glob("*.yaml")]
    assert {line.expected.get("owner") for test in tests for line in test.lines} >= {
        "billing",
        "tech",
        "account",
        "human",
    }


def test_a_difference_shows_money_as_a_price():
    difference = Difference(what="facts", was={"tip": {"amount": "20.00", "currency": "USD"}}, now={})
    assert describe(difference) == "facts: tip=$20.00 → nothing"
