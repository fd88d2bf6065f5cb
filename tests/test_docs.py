"""The examples in the docs work as they are written."""

import re
import shutil
import subprocess
import sys

import pytest

import supportbot
from supportbot import Bot
from supportbot.system import paths
from tests.support.chatting import Chat
from tests.support.flows import ROOT
from tests.support.manual import examples


def demo_with(tmp_path, **files):
    flows = shutil.copytree(paths.DEMO_FLOWS, tmp_path / "flows")
    for name, text in files.items():
        (flows / name.replace("_", ".")).write_text(text, encoding="utf-8")
    return flows


async def test_triage_learns_of_the_readmes_specialist(tmp_path):
    async with Bot.open(demo_with(tmp_path, shipping_yaml=examples("README.md", "yaml")[0])) as bot:
        turn = await Chat(bot).say("My parcel hasn't turned up", "ord-12345")
    assert (turn.handoffs[0].sender, turn.handoffs[0].reason) == ("shipping", "ORD-12345 is late")


def test_the_tutorial_works_against_its_courier(tmp_path, run, monkeypatch):
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    exchanges = re.findall(r"^\| (.*) \| (.*) \|$", page, re.MULTILINE)[1:]
    command = [sys.executable, ROOT / "examples/courier.py", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as courier:
        try:
            monkeypatch.setenv("COURIER_URL", courier.stdout.readline().strip())
            monkeypatch.setenv("COURIER_TOKEN", "open-sesame")
            for line in examples("docs/tutorial.md", "sh")[0].splitlines():
                assert run(*line.split()[1:]).returncode == 0
            (tmp_path / "flows/shipping.yaml").write_text(examples("docs/tutorial.md", "yaml")[0])
            (tmp_path / "flows/knowledge/shipping").mkdir()
            (tmp_path / "flows/knowledge/shipping/delivery.md").write_text(examples("docs/tutorial.md", "markdown")[0])
            assert "no mistakes.\n" in run("check").stdout
            chat = run("chat", "--conversation", "c", stdin="".join(f"{message}\n" for message, _ in exchanges))
        finally:
            courier.kill()
    assert len(exchanges) == 4 and [reply for _, reply in exchanges if reply not in chat.stdout] == []
    run("export", "c")
    assert "13 conversations: 13 same." in run("replay").stdout


async def test_the_service_answers_its_consult(tmp_path):
    stock, shipping, *_ = examples("docs/delegation.md", "yaml")
    actions = "def shelves(order_id):\n    return {'count': 1, 'ready': '2027-01-04'}"
    async with Bot.open(demo_with(tmp_path, stock_yaml=stock, shipping_yaml=shipping, actions_py=actions)) as bot:
        turn = await bot.send("Please resend ORD-12345")
    assert turn.replies[0].text.startswith("We have it in stock.")
    assert (turn.handoffs[1].result["ready"], len(turn.handoffs[1].open_questions)) == ("2027-01-04", 1)


@pytest.mark.slow
def test_the_python_example_makes_its_refund(tmp_path):
    command = [sys.executable, "-c", examples("docs/api.md", "python")[0]]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.endswith("?\ndone\n")


def test_the_conversation_test_passes(tmp_path, run):
    (tmp_path / "refund.yaml").write_text(examples("docs/replay.md", "yaml")[0])
    assert "1 same" in run("replay", "refund.yaml").stdout


def test_every_public_name_exists_and_is_listed():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    methods = [f".{name}" for name in vars(Bot) if not name.startswith("_")]
    assert all(getattr(supportbot, name) for name in supportbot.__all__)
    assert [name for name in [*supportbot.__all__, *methods] if name not in page] == []
