"""Past a limit there is a clear refusal, and nothing hangs."""

import pytest

from supportbot import Bot, ConfigError, MessageRefused
from supportbot.config import source
from supportbot.formats import patterns
from tests.support.chatting import Chat, said
from tests.support.hotel import DEPOSIT, json_chat

SLOW_PATTERN = r"BK(\d|\d\d|\d| )+X"


async def test_a_message_past_a_limit_is_refused_and_changes_nothing(bot):
    for code, text, ids in [
        ("too_long", "x" * 8_001, {}),
        ("no_text", " \n", {}),
        ("bad_text", "half \ud83d", {}),
        ("bad_id", "hello", {"conversation": "c" * 201}),
        ("bad_id", "hello", {"id": ""}),
        ("bad_id", "hello", {"customer": "g1\n"}),
    ]:
        with pytest.raises(MessageRefused) as refusal:
            await bot.send(text, **ids)
        assert refusal.value.code == code
    assert await bot.conversations() == []


async def test_any_message_up_to_the_limit_is_answered(bot):
    for piece in ("9", "\0🙂", "my password is ", "BK-1234 ", "{{ 7*7 }}"):
        assert (await bot.send((piece * 8_000)[:8_000], conversation=repr(piece), id="m" * 200)).replies


@pytest.mark.slow
def test_the_json_chat_refuses_a_bad_line_and_goes_on():
    lines = [b"hello", b"[" * 50_000, {"text": 5}, {"text": "hi", "id": []}, b"\xff", {"text": "x" * 8_001}]
    *refusals, turn = json_chat(*lines, b"x" * 500_000, {"text": DEPOSIT})
    codes = ["bad_json", "bad_json", "no_text", "bad_id", "bad_text", "too_long", "too_long"]
    assert [refusal["error"]["code"] for refusal in refusals] == codes
    assert turn["asking"] == "confirm"


async def test_a_result_past_the_limit_fails_its_action(chat, backend, monkeypatch):
    monkeypatch.setattr(backend, "look_up", lambda booking: {"room": "x" * 1_000_000})
    turn = await chat.say("which room is BK-1234")
    assert (turn.owner, turn.actions[-1].status) == ("human", "failed")
    assert "over 1,000,000 bytes" in turn.handoffs[-1].reason


def aliases_of(value, levels):
    lines = [f"l{level + 1}: &l{level + 1} [{f'*l{level}, ' * 10}]" for level in range(levels)]
    return "\n".join([f"l0: &l0 {value}", *lines])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        pytest.param("#" * 500_001, "over 500,000 bytes", id="size"),
        pytest.param("a: " + "[" * 41 + "]" * 41, "nested over 40 deep", id="nesting"),
        pytest.param(aliases_of("x", 12), "aliases expand", id="many values"),
        pytest.param(aliases_of("x" * 10_000, 3), "aliases expand", id="much text"),
        pytest.param("a: &a [*a]", "aliases expand", id="a cycle"),
        pytest.param(r'a: "\U00110000"', "not valid YAML", id="no such character"),
        pytest.param(r'a: "\UFFFFFFFF"', "not valid YAML", id="an escape that overflows"),
        pytest.param("%YAML 1.3\n---\na: b", "not valid YAML", id="no such version"),
    ],
)
def test_a_yaml_file_past_a_limit_is_refused_by_name(tmp_path, text, problem):
    (tmp_path / "desk.yaml").write_text(text)
    with pytest.raises(ConfigError, match=rf"desk\.yaml:\d+: .*{problem}"):
        source.YamlFile(tmp_path / "desk.yaml")


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [
        pytest.param("a" * 501, "over 500 characters", id="length"),
        ("((a{200}){200}){200}", "repeats more than"),
        ("(?x)((a{200}) {200}) {200}", "repeats more than"),
        pytest.param("(" * 500, "not a usable", id="nesting"),
        ("a*", "matches empty text"),
    ],
)
def test_a_pattern_past_a_limit_is_refused(pattern, problem):
    with pytest.raises(ValueError, match=problem):
        patterns.check_pattern(pattern)


async def test_a_pattern_that_backtracks_without_end_is_given_up(backend, edited_hotel, caplog):
    async with Bot.open(edited_hotel("bot.yaml", r"BK-\d{4}", SLOW_PATTERN)) as bot:
        chat = Chat(bot)
        turn = await chat.say("I want my deposit back", f"BK{'1' * 60} " * 40)
        assert turn.asking == "booking" and 0 < caplog.text.count("Simplify it") < 20
        assert "BK12X" in said(await chat.say("BK12X"))
