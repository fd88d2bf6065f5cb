"""However a model call fails, the customer gets a reply and the operator sees why."""

import asyncio
import json
import random
import re
import threading
from functools import partial

import anthropic
import pytest

from supportbot import Bot
from supportbot.conversation.fold import fold
from supportbot.store import open_store
from tests.bots.garage.fixtures import flows_with
from tests.support.chatting import Chat, said
from tests.support.fake_api import HANG, HANG_UP, KEY, Raw, Stopped, call, fault_in, learn, start
from tests.support.flows import HOTEL
from tests.support.random_chats import check_each_event, next_message
from tests.support.terminal import window

TAXI = "I need a taxi"


@pytest.fixture
def limited(api, backend, edited_hotel):
    return lambda settings: Bot.open(
        edited_hotel("bot.yaml", "fields:", f"claude: {{{settings}}}\nfields:"), mode="claude"
    )


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ([Stopped("max_tokens", [call("escalate")])], "cut off"),
        ([Stopped("refusal")], "declined"),
        ([Stopped("model_context_window_exceeded")], "too large"),
        ([Stopped("schema_enforcement_failed", [call("escalate", reason="x")])], "schema"),
        ([Stopped("something_new")], "something_new"),
        ([Stopped(None)], "not one of the Messages API"),
        ([Stopped("tool_use")], "not one of the Messages API"),
        ([Raw(200, "<html>Sign in</html>", {"content-type": "text/html"})], "not one of the Messages API"),
        ([Raw(200, '{"content": [')], "not one of the Messages API"),
        ([Raw(200, "{}")], "not one of the Messages API"),
        ([Raw(400)], "400"),
        ([Raw(413)], "413"),
        ([Raw(402)], "no credit (scripted)"),
        ([Raw(403)], "scripted"),
        ([Raw(500, headers={"x-should-retry": "false"})], "500"),
        ([Raw(429, headers={"retry-after": "86400"})], "429"),
        ([Raw(529)] * 3, "529"),
        ([HANG_UP] * 3, "can't be reached"),
    ],
)
async def test_the_local_agent_carries_on(limited, api, caplog, replies, reason):
    api.script = list(replies)
    async with limited("") as bot:
        turn = await Chat(bot).say(TAXI)
    assert (turn.owner, turn.asking) == ("reception", "name")
    assert reason in turn.usage[0].error and reason in caplog.text


@pytest.mark.parametrize(
    "first",
    [
        Raw(500),
        Raw(400, headers={"x-should-retry": "true"}),
        Raw(429, headers={"retry-after": "0"}),
        Stopped("pause_turn", [{"type": "text", "text": "(paused)"}]),
    ],
)
async def test_a_passing_fault_is_tried_again(limited, api, first):
    api.script = [first, [start("reception.breakfast")]]
    async with limited("") as bot:
        assert "seven to ten" in said(await Chat(bot).say(TAXI))


async def test_a_turn_has_one_deadline(limited, api):
    api.otherwise = HANG
    async with limited("turn_seconds: 0.3") as bot:
        turn = await Chat(bot).say(TAXI)
    assert turn.asking == "name" and turn.usage[0].error == "the turn ran out of time"


async def test_an_empty_reply_leaves_the_turn_to_the_local_agent(limited, api):
    api.script = [""]
    async with limited("") as bot:
        assert (await Chat(bot).say(TAXI)).asking == "name"


async def test_a_task_without_steps_goes_to_a_person_when_claude_fails(limited, api):
    api.script = [[start("repairs")], Raw(400)]
    async with limited("") as bot:
        assert (await Chat(bot).say("the door squeaks")).owner == "human"


@pytest.mark.parametrize(
    ("key", "settings", "reason"),
    [("wrong", "", "API key was refused"), ("dummy", "triage_model: claude-1", "no such model")],
)
async def test_a_bad_setup_is_said_once_and_not_tried_on_every_turn(
    limited, api, caplog, monkeypatch, key, settings, reason
):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    async with limited(settings) as bot:
        assert (await Chat(bot).say("hello", "hello again", TAXI)).asking == "name"
    assert len(api.requests) == caplog.text.count(reason) == 1


async def test_a_spend_limit_is_not_tried_again(limited, api):
    error = {"type": "rate_limit_error", "message": "Over.", "details": {"error_code": "enforced_spend_limit_reached"}}
    api.script = [Raw(429, json.dumps({"type": "error", "error": error}))]
    async with limited("") as bot:
        chat = Chat(bot)
        await chat.say("hello", TAXI)
    assert len(api.requests) == 1 and "spend limit" in chat.turns[0].usage[0].error


@pytest.mark.parametrize(
    ("provider", "model", "path"),
    [
        ("bedrock", "global.anthropic.claude-haiku-5-5", "/model/global.anthropic.claude-haiku-5-5/invoke"),
        ("bedrock_mantle", "anthropic.claude-haiku-5-5", "/v1/messages"),
        ("vertex", "claude-haiku-5-5", "/models/claude-haiku-5-5:rawPredict"),
        ("foundry", "claude-haiku-5-5", "/v1/messages"),
    ],
)
async def test_a_cloud_is_called_through_its_own_client(api, edited_hotel, monkeypatch, provider, model, path):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv(f"ANTHROPIC_{provider.upper()}_BASE_URL", api.url)
    for name in ("AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_VERTEX_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    for name in ("AWS_REGION", "CLOUD_ML_REGION"):
        monkeypatch.setenv(name, "nowhere")
    # With a token at hand, the client looks for no credentials.
    monkeypatch.setattr(anthropic, "AsyncAnthropicVertex", partial(anthropic.AsyncAnthropicVertex, access_token=KEY))
    api.script = ["We have no zorp, sorry."]
    settings = f"claude: {{provider: {provider}, triage_model: {model}}}\nfields:"
    async with Bot.open(edited_hotel("bot.yaml", "fields:", settings)) as bot:
        turn = await bot.send("got any zorp?")
    assert said(turn) == "We have no zorp, sorry." and turn.usage[0].cost and api.path.endswith(path)


async def test_a_workspace_is_named_and_cache_reads_have_their_own_price(limited, api):
    api.script = ["Hello!", "Hello again!"]
    async with limited("workspace_id: wrkspc_1, triage_model: claude-sonnet-5-6") as bot:
        turn = await Chat(bot).say("hi", "hi")
    assert api.headers["anthropic-workspace-id"] == "wrkspc_1"
    assert turn.usage[0].cost == pytest.approx((100 * 2 + 1000 * 0.1 + 20 * 10) / 1e6)


async def test_an_address_that_cannot_be_read_is_a_bad_setup(limited, caplog, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://me:hush@127.0.0.1:port")
    async with limited("") as bot:
        assert (await Chat(bot).say("hello", TAXI)).asking == "name"
    assert caplog.text.count("the SDK can't start") == 1 and "hush" not in caplog.text


@pytest.mark.parametrize("settings", ["tokens_per_conversation: 2000", "calls_per_minute: 2"])
async def test_past_a_budget_the_local_agent_carries_on(limited, api, settings):
    api.script = ["Hello!", "Hello again!"]
    async with limited(settings) as bot:
        assert (await Chat(bot).say("hi", "hi", TAXI)).asking == "name"
    assert len(api.requests) == 2


async def test_calls_in_a_turn_are_bounded(limited, api):
    api.otherwise = [call("language", name="English")]
    async with limited("calls_per_turn: 3") as bot:
        turn = await Chat(bot).say(TAXI)
    assert (turn.model_calls, turn.asking) == (3, "name")


async def test_calls_at_once_are_bounded(limited, api):
    pair, running, most = threading.Barrier(2, timeout=30), [], []

    def reply(request):
        running.append(request)
        pair.wait()
        most.append(len(running))
        pair.wait()
        running.pop()
        return "Hello!"

    api.otherwise = reply
    async with limited("calls_at_once: 2") as bot:
        await asyncio.gather(*(bot.send("hi") for _ in range(6)))
    assert most == [2] * 6


async def test_the_window_shows_who_answered_and_what_it_cost(api, backend):
    api.script = ["We have no zorp, sorry."]
    async with Bot.open(HOTEL) as bot, window(bot) as ui:
        await ui.send("got any zorp?", TAXI)
        assert re.fullmatch(
            r"Claude ×1 · 1,100 in \(0 cached\) · 20 out · [\d.]+ s · \$0.0001\nlocal", ui.text(".usage")
        )


def test_doctor_tries_every_request_that_the_bot_can_make(api, tmp_path, run):
    api.otherwise = "Hello!"
    services = "verdict: {description: An opinion., result: [verdict], model: claude-1}\n"
    result = run("doctor", "--flows", flows_with(tmp_path / "garage", services=services))
    assert {"triage", "counter", "workshop", "translation"} <= set(re.findall(r"\((.*)\): answered", result.stdout))
    assert "✗ claude-1 (workshop.verdict): there is no such model" in result.stdout and result.returncode == 2


USER = {"role": "user", "content": "Hi"}


@pytest.mark.parametrize(
    "change",
    [
        {"temperature": 0},
        {"tool_choice": {"type": "any"}},
        {"messages": [USER, {"role": "assistant", "content": [{"type": "thinking", "signature": "forged"}]}, USER]},
        {"messages": [{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "none"}]}]},
        {"tools": [{"name": "open", "strict": True, "input_schema": {"type": "object"}}]},
    ],
)
def test_the_fake_is_strict(change):
    request = {"model": "claude-haiku-5-5", "system": "", "messages": [USER]}
    assert fault_in(request) is None and fault_in(request | change)


def random_reply(chance):
    requests = [
        "accounts.deposit",
        "accounts",
        "reception.taxi",
        "reception",
        "repairs.television",
        "accounts.points",
        "triage",
        "human",
        "x.y",
    ]
    facts = [
        ("booking", "BK-1111", "BK-1111"),
        ("booking", "BK-6666", "BK-1111"),
        ("day", "2027-05-04", "4 May"),
        ("email", "kofi@example.org", "yes"),
    ]
    actions = ["return_deposit", "look_up", "book_taxi", "points", "open_safe", "latest"]
    arguments = [{"day": "2027-05-04"}, {"customer_id": "g2"}, {"safe_pin": "7391"}, {"booking": ["BK-1111", {}]}]
    moves = [
        lambda: start(
            chance.choice(requests), *chance.sample(facts, chance.randrange(2)), another=chance.random() < 0.2
        ),
        lambda: learn(*chance.choice(facts)),
        lambda: call(f"run_{chance.choice(actions)}"),
        lambda: call(f"run_{chance.choice(actions[:2])}", booking=chance.choice(["BK-1111", "BK-2222", "BK-6666"])),
        lambda: call(f"run_{chance.choice(actions)}", **chance.choice(arguments)),
        lambda: call("forget", field=chance.choice(["booking", "email", "day", "safe_pin"])),
        lambda: call("ask", field=chance.choice(["booking", "name", "day", "email", "code", "floor", "safe_pin"])),
        lambda: call("answer", answer=chance.choice(["yes", "yes", "no"])),
        lambda: call(chance.choice(["verify", "cancel", "decline", "proceed", "proceed"])),
        lambda: call("say", text=chance.choice(["I see.", "I've refunded it.", "Anything else?"])),
    ]

    def reply(request):
        if chance.random() < 0.25:
            return chance.choice(
                ["I see.", "Which would you like?", "", "What is the booking number?", Stopped("refusal")]
            )
        return [chance.choice(moves)() for _ in range(chance.choice([1, 1, 2, 3]))]

    return reply


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
async def test_the_promises_hold_whatever_the_model_does(limited, api, backend, seed):
    chance = random.Random(seed)
    api.otherwise = random_reply(chance)
    async with (
        limited("calls_per_minute: 9999") as bot,
        open_store(None, bot.company) as store,
    ):
        for number in range(8):
            conversation, turn = f"random-{number}", None
            for _ in range(15):
                writes = len(backend.calls)
                turn = await bot.send(next_message(chance, turn, backend), conversation)
                assert turn.replies and turn.asking not in turn.already_asked
                assert "BK-6666" not in json.dumps([turn.facts, backend.calls])
                assert "I've refunded" not in said(turn) or backend.made("return_deposit")
                if any(name in ("return_deposit", "book_taxi", "open_safe") for name, _ in backend.calls[writes:]):
                    assert re.match("yes|ok", turn.text)
                if turn.owner == "human":
                    assert "fault" not in turn.handoffs[-1].reason
                    turn = await bot.desk("Ana").hand_back(conversation)
            events = await store.events(conversation)
            assert fold(conversation, events) == await store.state(conversation)
            check_each_event(conversation, events, bot)
