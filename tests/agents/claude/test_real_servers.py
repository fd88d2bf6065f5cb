"""Opt-in tests against servers that are not ours. docs/claude.md says how to run them."""

import os

import pytest

from supportbot import Bot, demo
from supportbot.system import paths
from tests.support.chatting import Chat, said

# Read on import, before the fixtures clear the environment.
LIVE_KEY = os.environ.get("SUPPORTBOT_LIVE_KEY")
OTHER_SERVER = os.environ.get("SUPPORTBOT_OTHER_SERVER")


@pytest.mark.skipif(not LIVE_KEY, reason="SUPPORTBOT_LIVE_KEY is not set")
@pytest.mark.parametrize(("opening", "yes"), [("I was charged twice", "yes"), ("Tôi bị tính phí hai lần", "Vâng")])
async def test_anthropics_service_sees_a_refund_through(monkeypatch, opening, yes):
    monkeypatch.setenv("ANTHROPIC_API_KEY", LIVE_KEY)
    async with Bot.open(paths.DEMO_FLOWS, mode="claude") as bot:
        chat, mailbox = Chat(bot), demo.Mailbox()
        await chat.say(opening, "dana@example.com")
        turn = await chat.say(mailbox.new_mail()[0].body, yes)
    calls = [call for earlier in chat.turns for call in earlier.usage]
    assert calls and [call.error for call in calls if call.error] == []
    assert any(call.cached_tokens for call in calls)
    assert ("refund_invoice", "done") in [(action.name, action.status) for action in turn.actions], said(turn)


@pytest.mark.skipif(not OTHER_SERVER, reason="SUPPORTBOT_OTHER_SERVER is not set")
async def test_every_turn_ends_properly_with_a_useless_model(monkeypatch, edited_hotel, backend):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", OTHER_SERVER)
    flows = edited_hotel(
        "bot.yaml", "fields:", "claude: {max_tokens: 80, call_seconds: 120, turn_seconds: 120}\nfields:"
    )
    async with Bot.open(flows, mode="claude") as bot:
        chat = Chat(bot)
        for message in ["Hello", "I want my deposit back", "BK-1234", "hmm", "When is breakfast?", "Tôi cần taxi"]:
            turn = await chat.say(message)
            print(message, "→", said(turn), turn.usage)
            assert turn.replies and turn.asking not in turn.already_asked
            if turn.owner == "human":
                assert "fault" not in turn.handoffs[-1].reason
                await bot.desk("Ana").hand_back("chat")
    assert any(call.output_tokens for turn in chat.turns for call in turn.usage)
    assert backend.made("return_deposit") == []
