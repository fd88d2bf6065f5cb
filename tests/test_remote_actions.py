"""Actions without Python, against real servers on loopback."""

import asyncio
import json
import logging
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import uvicorn

from supportbot import Bot, ConfigError
from supportbot.actions.base import Filler, NoEffect
from supportbot.actions.mcp import call_mcp
from supportbot.config.calls import Http, Mcp
from supportbot.config.loader import load_flows
from supportbot.errors import Declined
from tests import mcp_server
from tests.conftest import Chat, said, stored

TOKEN = "s3cr3t-t0k3n"
PYTHON = "python: tests.hotel.backend:return_deposit"
HTTP = """http:
      url: "{{ env.SHOP_URL }}/deposits/{{ booking }}?key={{ env.SHOP_TOKEN }}"
      headers: {Authorization: "Bearer {{ env.SHOP_TOKEN }}"}
      json: {booking: "{{ booking }}", times: 1, codes: ["007", true]}
      statuses: {402: The till is empty., 503: failed}"""
DEPOSIT = ("Return the deposit for BK-1234", "yes")


class Shop(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, self.headers, body))
        if status := self.server.statuses.pop(0):
            self.send_response(status)
            self.send_header("location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps({"reference": "R-1", "echo": self.path}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def shop(monkeypatch, backend):
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SHOP_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("SHOP_TOKEN", TOKEN)
        yield server
        server.shutdown()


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
        return Filler(http, {"x": value}, "key")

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
async def test_an_mcp_tool_is_an_action(tmp_path, monkeypatch, booking, status, reply):
    monkeypatch.setenv("SPA_LEDGER", str(ledger := tmp_path / "ledger"))
    command = json.dumps([sys.executable, str(Path(__file__).with_name("mcp_server.py"))])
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


async def test_an_mcp_server_can_be_reached_by_its_url(tmp_path, monkeypatch):
    monkeypatch.setenv("LEDGER", str(tmp_path / "ledger"))
    server = uvicorn.Server(uvicorn.Config(mcp_server.server.streamable_http_app(), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        mcp = Mcp(url=f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", tool="book")
        serving = asyncio.create_task(server.serve([listener]))
        try:
            assert await call_mcp(mcp, tmp_path, {"booking": "BK-1234", "guests": 3}, "key") == {"time": "noon"}
        finally:
            server.should_exit = True
            await serving
    with pytest.raises(NoEffect):
        await call_mcp(mcp, tmp_path, {}, "key")


def test_doctor_asks_an_mcp_server_for_its_tools(edited_hotel, run):
    command = json.dumps([sys.executable, str(Path(__file__).with_name("mcp_server.py"))])
    tools = "".join(f"  {name}: {{mcp: {{command: {command}, tool: {name}}}}}\n" for name in ("book", "bok"))
    report = run("doctor", "--flows", edited_hotel("reception.yaml", "actions:\n", f"actions:\n{tools}")).stdout
    assert "✓ reception.book" in report and "✗ reception.bok: unknown MCP tool" in report


async def test_a_tool_that_the_mcp_server_lacks_has_had_no_effect():
    mcp = Mcp(command=[sys.executable, "mcp_server.py"], tool="bok")
    with pytest.raises(NoEffect, match="unknown MCP tool 'bok'; did you mean 'book'"):
        await call_mcp(mcp, Path(__file__).parent, {}, "key")
