"""Actions without Python, against real servers on loopback."""

import asyncio
import json
import logging
import os
import signal
import socket
import sys
import threading
from contextlib import aclosing
from types import SimpleNamespace

import pytest
import uvicorn

from supportbot import Bot, ConfigError
from supportbot.actions.backends import Backends
from supportbot.actions.base import CallFailed, NoEffect, TemplateFiller
from supportbot.config.calls import Call, Http
from supportbot.config.loader import load_flows
from supportbot.errors import Declined
from tests.support import mcp_server
from tests.support.chatting import Chat, said, stored
from tests.support.flows import HOTEL, reader_of
from tests.support.http_backend import TOKEN
from tests.support.serving import until

PYTHON = "python: tests.bots.hotel.backend:return_deposit"
HTTP = """http:
      url: "{{ env.SHOP_URL }}/deposits/{{ booking }}?key={{ env.SHOP_TOKEN }}"
      headers: {Authorization: "Bearer {{ env.SHOP_TOKEN }}"}
      json: {booking: "{{ booking }}", times: 1, codes: ["007", true]}
      statuses: {402: The till is empty., 503: failed}"""
DEPOSIT = ("Return the deposit for BK-1234", "yes")


@pytest.fixture
def flows(edited_hotel):
    edited_hotel("accounts.yaml", "timeout: 1", "timeout: 60")
    return edited_hotel("accounts.yaml", PYTHON, HTTP)


async def test_a_request_is_sent_once_confirmed_and_its_secret_is_kept_nowhere(shop, flows, home, caplog):
    caplog.set_level(logging.INFO)
    shop.statuses = [201]
    async with Bot.open(flows) as bot:
        chat = Chat(bot)
        assert (await chat.say(DEPOSIT[0])).asking == "confirm" and shop.requests == []
        assert "reference R-1" in said(await chat.say("yes"))
    ((path, headers, body),) = shop.requests
    assert (path, headers["authorization"]) == (f"/deposits/BK-1234?key={TOKEN}", f"Bearer {TOKEN}")
    assert body == {"booking": "BK-1234", "times": 1, "codes": ["007", True]} and headers["idempotency-key"]
    assert TOKEN.encode() not in stored(home) and TOKEN not in caplog.text


@pytest.mark.parametrize(
    ("status", "outcome", "owner"),
    [
        (402, "failed", "accounts"),
        (400, "failed", "human"),
        (503, "failed", "human"),
        (500, "unknown", "human"),
        (307, "unknown", "human"),
        (None, "unknown", "human"),
    ],
)
async def test_a_status_says_whether_a_write_happened(shop, flows, status, outcome, owner):
    shop.statuses = [status]
    async with Bot.open(flows) as bot:
        turn = await Chat(bot).say(*DEPOSIT)
    assert (turn.actions[-1].status, turn.owner, len(shop.requests)) == (outcome, owner, 1)
    assert ("The till is empty." in said(turn)) == (status == 402)


async def test_an_idempotent_request_is_retried_with_the_same_key(shop, flows, edited_hotel):
    shop.statuses = [500, 200]
    async with Bot.open(edited_hotel("accounts.yaml", "timeout: 60", "idempotent: true")) as bot:
        assert "R-1" in said(await Chat(bot).say(*DEPOSIT))
    first, second = (headers["idempotency-key"] for _, headers, _ in shop.requests)
    assert first == second


@pytest.mark.parametrize("fault", ["server down", "variable unset"])
async def test_a_request_that_was_never_sent_has_surely_failed(shop, flows, monkeypatch, fault):
    if fault == "server down":
        shop.shutdown()
        shop.server_close()
    else:
        monkeypatch.delenv("SHOP_TOKEN")
        assert "SHOP_TOKEN is not set" in load_flows(flows).warnings[0]
    async with Bot.open(flows) as bot:
        assert (await Chat(bot).say(*DEPOSIT)).actions[-1].status == "failed"


def test_a_value_stays_in_its_place(monkeypatch):
    monkeypatch.setenv("BASE", "https://shop.example/v1")
    http = Http(url="{{ env.BASE }}/a/{{ x }}?q={{ x | lower }}")

    def fill(value):
        return TemplateFiller(http, {"x": value}, "key")

    assert (
        fill("../B?c=#&@").url(http.url) == "https://shop.example/v1/a/..%2FB%3Fc%3D%23%26%40?q=..%2Fb%3Fc%3D%23%26%40"
    )
    assert fill("a\r\nHost: é").headers({"X": "{{ x }}"}) == {"X": "a%0D%0AHost: %C3%A9"}
    assert fill('", "admin": {{ env }}').json({"x": "{{ x }}"}) == {"x": '", "admin": {{ env }}'}
    for dots in ("..", ".", ""):
        with pytest.raises(Declined):
            fill(dots).url(http.url)
    with pytest.raises(NoEffect, match="fixed"):
        fill("evil.example").url("https://{% if x %}{{ x }}{% endif %}/")


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        (
            "{{ env.SHOP_URL }}/deposits/{{ booking }}",
            "https://{{ booking }}.example/",
            "only env values may stand in a URL's host",
        ),
        ("/deposits/{{ booking }}", "/{{ boking }}", "did you mean 'booking'"),
        ("timeout: 60", PYTHON, "exactly one of python, http and mcp"),
    ],
)
def test_a_mistake_in_a_request_is_found(flows, edited_hotel, old, new, problem):
    with pytest.raises(ConfigError, match=problem):
        load_flows(edited_hotel("accounts.yaml", old, new))


@pytest.mark.parametrize(
    ("booking", "status", "reply"),
    [
        ("BK-1234", "done", "at noon"),
        ("BK-0000", "failed", "The spa is full."),
        ("BK-6666", "unknown", "couldn't confirm"),
    ],
)
@pytest.mark.slow
async def test_an_mcp_tool_is_an_action(tmp_path, monkeypatch, booking, status, reply):
    monkeypatch.setenv("SPA_LEDGER", str(ledger := tmp_path / "ledger"))
    command = json.dumps([sys.executable, mcp_server.__file__])
    (tmp_path / "spa.yaml").write_text(f"""
        description: The spa.
        fields: {{booking: {{pattern: 'BK-\\d{{4}}'}}}}
        actions:
          book:
            mcp:
              command: {command}
              tool: book
              env: {{LEDGER: "{{{{ env.SPA_LEDGER }}}}"}}
              arguments: {{booking: "{{{{ booking }}}}", guests: 2}}
            inputs: [booking]
            confirm: Shall I book it?
            timeout: 120
        intents:
          massage:
            examples: [book a massage, I need a back rub]
            steps: [run: book, say: "See you at {{{{ book.time }}}}."]
        """)
    async with Bot.open(tmp_path) as bot:
        turn = await Chat(bot).say(f"Book a massage on {booking}", "yes")
    assert turn.actions[0].status == status and reply in said(turn)
    assert (ledger.exists() and ledger.read_text()) == (status != "failed" and f"{booking} for 2")


@pytest.fixture
async def call():
    async with aclosing(Backends()) as backends:
        yield lambda arguments=None, **how: backends.call(reader_of(HOTEL).flows, Call(**how), arguments or {}, "key")


def spa(tool):
    return {"command": [sys.executable, mcp_server.__file__], "tool": tool}


@pytest.mark.slow
async def test_an_mcp_server_can_be_reached_by_its_url(call, tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER", str(tmp_path / "ledger"))
    server = uvicorn.Server(uvicorn.Config(mcp_server.server.streamable_http_app(), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        mcp = {"url": f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", "tool": "book"}
        serving = asyncio.create_task(server.serve([listener]))
        try:
            booked = await call({"booking": "BK-1234", "guests": 3}, mcp=mcp)
            assert booked == {"time": "noon", "result": {"time": "noon"}}
        finally:
            server.should_exit = True
            await serving
    with pytest.raises(NoEffect):
        await call(mcp=mcp)


def test_doctor_asks_an_mcp_server_for_its_tools(edited_hotel, run):
    command = json.dumps([sys.executable, mcp_server.__file__])
    tools = "".join(f"  {name}: {{mcp: {{command: {command}, tool: {name}}}}}\n" for name in ("book", "bok"))
    report = run("doctor", "--flows", edited_hotel("reception.yaml", "actions:\n", f"actions:\n{tools}")).stdout
    assert "✓ reception.book" in report and "✗ reception.bok: unknown MCP tool" in report


@pytest.mark.slow
async def test_an_mcp_command_stays_running_and_is_started_again_if_it_has_died(call):
    first = await call(mcp=spa("process"), timeout=60)
    assert await call({"customer_id": "nobody"}, mcp=spa("find")) == {}
    assert (await call({"customer_id": "g1"}, mcp=spa("find")))["name"] == "Inês"
    assert await call(mcp=spa("prices")) == {"sauna": 12}
    with pytest.raises(NoEffect, match="unknown MCP tool 'bok'; did you mean 'book'"):
        await call(mcp=spa("bok"))
    assert await call(mcp=spa("process")) == first and [*first] == ["result"]
    os.kill(first["result"], signal.SIGKILL)
    assert await call(mcp=spa("process"), timeout=60) != first


@pytest.fixture
async def idempotent(shop, flows, edited_hotel):
    async with Bot.open(edited_hotel("accounts.yaml", "timeout: 60", "idempotent: true")) as bot:
        yield Chat(bot)


async def test_a_bad_request_is_not_tried_again_and_staff_see_why(shop, idempotent):
    shop.statuses, shop.body = [400], b'{"error": "no such till"}'
    turn = await idempotent.say(*DEPOSIT)
    assert len(shop.requests) == 1 and "no such till" in turn.handoffs[-1].reason and "till" not in said(turn)


@pytest.mark.parametrize(("retry_after", "pauses"), [("7", [7]), ("Sun, 06 Nov 1994 08:49:37 GMT", [0]), ("900", [])])
async def test_retry_after_is_heeded_if_the_customer_can_wait(shop, idempotent, monkeypatch, retry_after, pauses):
    shop.statuses, shop.reply_headers, paused = [429, 200], {"Retry-After": retry_after}, []
    sleep = SimpleNamespace(sleep=lambda seconds: asyncio.sleep(0, paused.append(seconds)))
    monkeypatch.setattr("supportbot.system.retrying.asyncio", sleep)
    turn = await idempotent.say(*DEPOSIT)
    assert paused == pauses and turn.actions[-1].status == ("done" if pauses else "failed")


async def test_a_response_is_read_in_its_charset_and_up_to_a_megabyte(shop, call):
    http = {"url": "{{ env.SHOP_URL }}", "json": {}}
    shop.statuses, shop.reply_headers = [200] * 3, {"Content-Type": "application/json; charset=iso-8859-1"}
    shop.body = '{"name": "Inês"}'.encode("latin-1")
    assert await call(http=http) == {"name": "Inês"}
    shop.body = json.dumps([1] * 499_000, separators=(",", ":")).encode()
    assert len((await call(http=http))["value"]) == 499_000
    shop.body += b" " * 3_000
    with pytest.raises(CallFailed, match="over 1,000,000 bytes"):
        await call(http=http)


async def test_a_slow_name_holds_up_no_other_call_and_its_write_is_never_sent(shop, call, monkeypatch):
    resolve, may_resolve, waiting = socket.getaddrinfo, threading.Event(), []

    def slow_for_one(host, *rest, **options):
        if host == "localhost":
            waiting.append(threading.current_thread())
            may_resolve.wait()
        return resolve("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", slow_for_one)
    shop.statuses, slow = [200], {"url": f"http://localhost:{shop.server_port}/slow", "json": {}}
    try:
        outcomes = await asyncio.gather(*(call(http=slow, timeout=0.2) for _ in range(40)), return_exceptions=True)
        assert {type(outcome) for outcome in outcomes} == {NoEffect}
        await until(lambda: len(waiting) == 40)
        assert (await call(http={"url": "{{ env.SHOP_URL }}/healthy", "json": {}}))["reference"] == "R-1"
    finally:
        may_resolve.set()
    await until(lambda: not any(thread.is_alive() for thread in waiting))
    assert [path for path, _, _ in shop.requests] == ["/healthy"]
