"""Starting a bot, checking it, and editing it while it runs."""

import asyncio
import json

import jsonschema
import pytest
from ruamel.yaml import YAML

from supportbot import Bot, ConfigError, SupportbotError
from supportbot.authoring import scaffold
from supportbot.authoring.graph import mermaid
from supportbot.authoring.reference import reference, schema_of
from supportbot.authoring.rivals import rival_examples
from supportbot.authoring.warnings import warning_lines
from supportbot.config.loader import load_flows
from supportbot.server.process import HttpServer, listen
from supportbot.server.site import ServerContext
from supportbot.system import paths
from tests.support.chatting import Chat, said
from tests.support.flows import HOTEL, ROOT
from tests.support.serving import until
from tests.support.terminal import window

pytestmark = pytest.mark.slow

DEPOSIT = "Return the deposit for BK-1234"


@pytest.mark.parametrize("blank", [False, True])
async def test_a_new_specialist_passes_check_and_is_routed_to(tmp_path, blank):
    scaffold.init(folder := tmp_path / "flows", blank=blank)
    assert scaffold.new_specialist("Gift Cards", folder).name == "gift_cards.yaml"
    flows = load_flows(folder)
    assert [*flows.warnings, *rival_examples(flows)] == []
    async with Bot.open(folder) as bot:
        assert (await Chat(bot).say("Could I ask about gift cards?")).owner == "gift_cards"


def test_nothing_is_overwritten(tmp_path):
    scaffold.init(folder := tmp_path / "flows", blank=False)
    (folder / "billing.yaml").write_text("mine")
    for attempt in (lambda: scaffold.init(folder, blank=False), lambda: scaffold.new_specialist("billing", folder)):
        with pytest.raises(SupportbotError, match="nothing was written"):
            attempt()
    with pytest.raises(SupportbotError, match="can't name"):
        scaffold.new_specialist("../human", folder)
    assert (folder / "billing.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("- collect: name", "- say: Hello {{ name }}\n      - collect: name", "'name' is used before it is collected"),
        ("      - run: look_up\n", "", "'look_up' is used before it has run"),
        ('confirm: "Shall I open the safe?"', "confirm: true", "confirm is the question itself"),
    ],
)
def test_a_value_used_too_early_is_an_error(edited_hotel, old, new, problem):
    with pytest.raises(ConfigError, match=problem):
        load_flows(edited_hotel("reception.yaml", old, new))


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("- say: Breakfast is", "- escalate: Busy\n      - say: Breakfast is", "never reached"),
        (', confirm: "Shall I open the safe?"', "", "'open_safe' writes without asking"),
        ("when is breakfast, what time is breakfast served, ", "", "'breakfast' has too few examples"),
        ("seven to ten.", "seven to ten, {name}.", "write {{ name }}"),
        ("seven to ten.", "seven to ten, {{ name }}.", "'name' may not be known here"),
        (
            '          - set: {booking: "{{ latest.booking }}"}\n      - run: look_up',
            "      - say: '{{ booking }}'\n      - run: look_up",
            "'booking' may not be known",
        ),
        ("breakfast hours", "breakfast hours, Call me a cab!", "is also an example of reception.breakfast"),
        (
            "breakfast hours",
            "breakfast hours, I would like my deposit back",
            "is more like 'I want my deposit back' of accounts.deposit",
        ),
    ],
)
def test_what_is_probably_not_meant_is_a_warning(edited_hotel, old, new, warning):
    flows = load_flows(edited_hotel("reception.yaml", old, new))
    assert any("reception.yaml:" in each and warning in each for each in [*flows.warnings, *rival_examples(flows)])


def test_warnings_do_not_fail_check_and_it_runs_no_action(run, edited_hotel):
    result = run("check", "--flows", edited_hotel("reception.yaml", ', confirm: "Shall I open the safe?"', ""))
    assert result.returncode == 0 and "reception.yaml:13: warning: " in result.stderr


def test_the_schemas_accept_real_files_and_refuse_a_typo():
    def is_valid(kind, data):
        return jsonschema.Draft202012Validator(schema_of(kind)).is_valid(json.loads(json.dumps(data, default=str)))

    for path in [*paths.DEMO_FLOWS.glob("*.yaml"), *(ROOT / "examples/bike-hire").glob("*.yaml")]:
        assert is_valid(path.stem if path.stem in ("bot", "triage") else "specialist", YAML(typ="safe").load(path)), (
            path
        )
    assert not is_valid("specialist", {"description": "x", "intents": {"a": {"steps": [{"colect": "b"}]}}})


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == reference()
    assert "|  |\n" not in reference(), "a key has no description"


def test_the_graph_shows_transfers_and_limits(edited_hotel):
    graph = mermaid(
        load_flows(edited_hotel("reception.yaml", "say: Breakfast is from seven to ten.", "transfer: repairs"))
    )
    assert {'a2 -->|"breakfast"| a3', 'a1 -.->|"deposit"| a4', 'a3["repairs"]'} <= set(
        map(str.strip, graph.splitlines())
    )


async def test_the_window_reloads_on_save_and_keeps_the_last_good_flows(edited_hotel, backend, monkeypatch):
    monkeypatch.setattr("supportbot.tui.watcher.POLL_SECONDS", 0.02)
    async with Bot.open(edited_hotel("reception.yaml", "seven", "seven")) as bot, window(bot) as ui:
        await ui.send("hello")
        edited_hotel("reception.yaml", "seven", "six")
        await ui.until(lambda: "flows reloaded" in ui.text())
        edited_hotel("reception.yaml", "say: Breakfast", "sya: Breakfast")
        await ui.until(lambda: "unknown step 'sya'" in ui.text())
        await ui.send("When is breakfast?")
        assert "six to ten" in ui.text()


async def test_an_edited_python_file_is_taken_up_only_with_a_good_reload(edited_hotel, backend):
    folder = edited_hotel("reception.yaml", "tests.bots.hotel.backend:latest_booking", "backend.py:latest_booking")
    async with Bot.open(folder) as bot:
        edited_hotel("backend.py", "BK-9999", "BK-8888")
        await bot.reload()
        edited_hotel("backend.py", "def latest_booking", "def latest booking")
        with pytest.raises(ConfigError, match="SyntaxError"):
            await bot.reload()
        assert "BK-8888" in said(await Chat(bot).say("Which room do I have?", "I don't know"))


@pytest.mark.parametrize("rename", ["agent", "intent"])
async def test_a_task_follows_its_renamed_agent_or_intent_and_is_confirmed_anew(
    chat, edited_hotel, backend, clock, rename
):
    await chat.say(DEPOSIT)
    folder = edited_hotel("accounts.yaml", "  deposit:", "  refund:" if rename == "intent" else "  deposit:")
    (folder / "accounts.yaml").rename(folder / ("finance.yaml" if rename == "agent" else "accounts.yaml"))
    async with Bot.open(folder, clock=clock) as edited:
        turn = await Chat(edited).say("yes")
        assert "for BK-1234?" in said(turn) and backend.made("return_deposit") == []
        assert "Returned" in said(await Chat(edited).say("yes"))


async def test_a_conversation_outlives_its_desk(chat, edited_hotel):
    await chat.say("I'm Kofi Mensah. I want my deposit back", "Actually, the TV is broken")
    folder = edited_hotel("bot.yaml", "Marisol", "Marisol")
    for name in ("accounts", "repairs"):
        (folder / f"{name}.yaml").unlink()
    async with Bot.open(folder) as edited:
        turn = await Chat(edited).say("Ground")
        assert turn.owner == "triage" and "no longer" in said(turn)
        assert (await Chat(edited).say("I need a taxi")).asking == "day"


def test_the_example_bot_passes_its_own_tests(run):
    assert "3 conversations: 3 same." in run("replay", "--flows", ROOT / "examples/bike-hire").stdout


def test_the_shop_passes_its_own_tests(run):
    assert "no mistakes.\n" in run("check", "--flows", ROOT / "examples/shop").stdout
    assert "3 conversations: 3 same." in run("replay", "--flows", ROOT / "examples/shop").stdout


def test_the_test_bot_has_no_warnings():
    assert load_flows(HOTEL).warnings == []


def test_two_blank_bots_do_not_share_their_conversations(tmp_path):
    folders = [tmp_path / "bike-hire" / "flows", tmp_path / "true"]
    for folder in folders:
        scaffold.init(folder, blank=True)
        scaffold.new_specialist("shipping", folder)
    assert [load_flows(folder).settings.company for folder in folders] == ["Bike Hire", "True"]


@pytest.fixture
def half_replaced_demo(tmp_path):
    scaffold.init(folder := tmp_path / "flows", blank=False)
    assert warning_lines(load_flows(folder)) == []
    own = 'http: {url: "{{ env.UNSET_SHOP_URL }}/customers"}'
    settings = (folder / "bot.yaml").read_text()
    (folder / "bot.yaml").write_text(settings.replace('python: "supportbot.demo.accounts:find_customer"', own))
    return folder


@pytest.mark.parametrize("command", ["check", "doctor"])
def test_check_and_doctor_warn_of_demo_actions_and_unset_variables(half_replaced_demo, run, command):
    result = run(command, "--flows", half_replaced_demo)
    for part in ("pretend backend: identity.send_code", "billing.refund_invoice", "UNSET_SHOP_URL is not set"):
        assert part in result.stdout + result.stderr
    assert result.returncode == 0


async def test_the_server_warns_of_demo_actions_as_it_starts(half_replaced_demo, capsys):
    async with Bot.open(half_replaced_demo) as bot:
        server = HttpServer(ServerContext(bot, bot._flows.settings.server, ""))
        with listen("127.0.0.1", 0) as listener:
            serving = asyncio.create_task(server.serve([listener]))
            await until(lambda: server.started)
            server.should_exit = True
            await serving
    assert "warning: real customers would be told of things that never happened" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("region", "price", "is_warned_of"),
    [
        ("GB", "5 | money", True),
        ("gb", "(2 + 3)|money()", True),
        ("GB", "5 | money('GBP')", False),
        ("GB", "tip | money", False),
        ("CA", "5 | money", False),
    ],
)
def test_dollars_are_warned_of_where_the_region_has_none(tmp_path, region, price, is_warned_of):
    (tmp_path / "bot.yaml").write_text(f"region: {region}")
    intent = {"examples": ["a", "b", "c"], "steps": [{"collect": "tip"}, {"say": f"It is {{{{ {price} }}}}."}]}
    shop = {"description": "A shop.", "fields": {"tip": {"type": "money"}}, "intents": {"price": intent}}
    (tmp_path / "shop.yaml").write_text(json.dumps(shop))
    assert ["write money('GBP')" in each for each in load_flows(tmp_path).warnings] == [True] * is_warned_of
