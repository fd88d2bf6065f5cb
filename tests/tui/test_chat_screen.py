import re
import threading

import pytest
from textual.widgets import OptionList

from supportbot import Bot, forget
from supportbot.tui import Notices
from supportbot.tui.screens import HandoffScreen, HelpScreen
from tests.support.flows import HOTEL
from tests.support.terminal import window


async def test_the_first_screens_example_works_twice(demo_bot):
    async with window(demo_bot) as ui:
        for _ in range(2):
            assert "I was charged twice" in ui.text() and "dana@example.com" in ui.text()
            await ui.send("I was charged twice", "dana@example.com")
            await ui.send(ui.code(), "yes")
            assert (
                "triage → billing" in ui.text() and "$49.00 is on its way" in ui.text() and "you  [secret]" in ui.text()
            )
            assert "billing" in ui.text("#owner") and "verified" in ui.text("#facts")
            await ui.press("ctrl+r")


async def test_a_masked_message_is_not_recalled(demo_bot):
    async with window(demo_bot) as ui:
        await ui.send("I was charged twice", "dana@example.com")
        await ui.send(ui.code())
        await ui.press("up")
        assert ui.app.prompt.value == "dana@example.com"


async def test_an_empty_conversation_is_not_saved_as_a_test(edited_hotel, backend):
    flows = edited_hotel("bot.yaml", "fields:", "fields:")
    async with Bot.open(flows) as bot, window(bot) as ui:
        files = set(flows.rglob("*.yaml"))
        await ui.press("ctrl+s")
        assert [each.message for each in ui.app._notifications] == ["There is nothing to save yet."]
        assert set(flows.rglob("*.yaml")) == files


async def test_someone_who_gives_their_own_address_gets_a_hint(demo_bot):
    async with window(demo_bot) as ui:
        await ui.send("I was charged twice", "me@example.net")
        assert "Type dana@example.com instead" in ui.text()
        await ui.send("dana@example.com")
        assert ui.code()


@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_a_handoff_can_be_opened_and_every_pane_fits(bot, size):
    async with window(bot, size) as ui:
        await ui.send("I'm Kofi Mensah, which room is BK-1234?", "The TV is broken")
        assert "booking BK-1234\n  └ accounts reception" in ui.text("#facts")
        for pane in ui.app.query("Transcript, Prompt, #owner, #read, #known, OptionList, Footer"):
            assert pane.size.height and ui.app.screen.region.contains_region(pane.region)
        await ui.press("ctrl+l")
        assert isinstance(ui.app.screen, HandoffScreen)
        assert "Why: television, confidence" in ui.text("Static") and '"already_asked"' in ui.text("Static")
        await ui.press("escape")
        ui.app.query_one(OptionList).focus()
        await ui.press("up", "enter")
        assert "triage → reception" in ui.text("Static")


async def test_customer_text_is_neither_markup_nor_escape_codes(bot):
    async with window(bot) as ui:
        await ui.send("The TV is broken", "Ground", "[/b] [URGENT] \x1b[31m $t \\", "no", "human", "[link=x]")
        assert ui.text().count("[/b] [URGENT] \ufffd[31m $t \\") == 2 and "[URGENT]" in ui.text("#facts")
        await ui.press("ctrl+l")
        assert "[URGENT]" in ui.text("Static") and "\x1b" not in ui.app.export_screenshot()


async def test_what_staff_do_in_another_process_shows_once_and_in_order(bot):
    async with window(bot, conversation="chat") as ui, Bot.open(HOTEL) as elsewhere:
        await ui.send("I want a human")
        assert "F2" in ui.text("#banner") and ui.app.banner.display
        await elsewhere.desk("Ana").reply("chat", "First")
        await ui.until(lambda: "First" in ui.text())
        await elsewhere.desk("Ana").reply("chat", "Second")
        await ui.send("Third")
        await elsewhere.send("Fourth", "chat")
        await elsewhere.desk("Ana").hand_back("chat")
        await ui.until(lambda: not ui.app.banner.display)
        await ui.send("When is breakfast?")
        words = ["First", "Second", "Third", "Fourth", "a person ↩ triage", "seven to ten"]
        assert re.findall("|".join(words), ui.text()) == words and "Ana" not in ui.text()


async def test_a_yes_typed_before_the_question_shows_confirms_nothing(bot, backend, monkeypatch):
    async with window(bot, conversation="chat") as ui:
        await ui.send("I want my deposit back")
        monkeypatch.setattr(ui.app.feed, "_pass_on", lambda turns: None)
        assert (await bot.send("BK-1234", "chat")).asking == "confirm"
        await ui.send("yes")
    assert (await bot.history("chat"))[-1].asking == "confirm" and not backend.made("return_deposit")


async def test_a_conversation_that_was_erased_while_open_starts_afresh(bot):
    async with window(bot, conversation="chat") as ui:
        await ui.send("hello", "I need a taxi")
        await forget(conversation="chat", flows=HOTEL)
        await ui.send("When is breakfast?")
        assert "seven to ten" in ui.text() and "I need a taxi" not in ui.text()


async def test_delegations_are_a_tree_in_the_log_and_no_transfer_in_the_transcript(bot):
    turn = await bot.send("When is breakfast?")

    def consult(service, parent, **outcome):
        call = {"kind": "delegation", "id": service, "service": service, "parent_id": parent, "status": "completed"}
        return turn.handoffs[0].model_copy(update=call | {"seconds": 0.25, "tokens": 0} | outcome)

    consults = [
        consult("accounts.standing", None, seconds=1.5, tokens=1200),
        consult("repairs.status", None, status="failed", error="[/b] timed out"),
        consult("accounts.points", "accounts.standing", status="degraded"),
    ]
    async with window(bot) as ui:
        ui.app._show([turn.model_copy(update={"handoffs": [*turn.handoffs, *consults]})])
        await ui.press()
        assert [str(option.prompt) for option in ui.app.query_one(OptionList).options[1:]] == [
            "└ accounts.standing ✓\n  1,500 ms · 1,200 tokens",
            "  └ accounts.points ~\n    250 ms · degraded",
            "└ repairs.status ✗\n  250 ms · failed: [/b] timed out",
        ]
        assert ui.text("Transcript > .marker") == "── triage → reception ──"
        await ui.press("ctrl+l")
        assert "Delegation repairs.status, failed" in str(ui.app.screen.query_one(".dialog").border_title)


async def test_the_command_palette_offers_the_screens_own_commands(bot):
    async with window(bot) as ui:
        chat = ui.app.screen
        await ui.press("ctrl+p")
        offered = {command.title for command in ui.app.get_system_commands(chat)}
        assert offered == {"Help", "Desk", "Reading", "New", "History", "Handoffs", "Save as a test", "Theme", "Quit"}


async def test_keys_that_come_in_a_burst_keep_their_order(bot):
    async with window(bot) as ui:
        ui.burst(*"hix", "backspace", "enter", *"thanks", "enter", *"and")
        await ui.until(lambda: ui.app.feed.turns_shown == 2)
        assert [turn.text for turn in await bot.history(ui.app.conversation)] == ["hi", "thanks"]
        assert ui.app.prompt.value == "and"


async def test_a_slow_turn_blocks_nothing(bot, backend):
    release = threading.Event()
    backend.faults["book_taxi"] = release.wait
    async with window(bot) as ui:
        await ui.send("I need a taxi", "Kofi Mensah", "tomorrow")
        await ui.press(*"yes", "enter", *"hi", "f1")
        assert isinstance(ui.app.screen, HelpScreen) and ui.app.prompt.value == "hi" and ui.app.prompt.border_title
        release.set()
        await ui.app.workers.wait_for_complete()
        await ui.press("escape")
        assert "is booked" in ui.text() and not ui.app.prompt.border_title


async def test_history_new_resume_and_theme(bot):
    async with window(bot) as ui:
        await ui.send("hello", "I need a taxi")
        await ui.press("x", "up", "up")
        assert ui.app.prompt.value == "hello"
        await ui.press("down", "down")
        assert ui.app.prompt.value == "x"
        await ui.press("ctrl+n", "ctrl+t")
        assert "I need a taxi" not in ui.text() and not ui.app.current_theme.dark
        await ui.press("ctrl+o")
        await ui.until(lambda: ui.app.screen.is_modal and ui.app.screen.query_one(OptionList).option_count)
        await ui.press("ctrl+o")
        await ui.app.workers.wait_for_complete()
        await ui.send("Kofi Mensah")
        assert "I need a taxi" in ui.text() and "For which day?" in ui.text()


async def test_a_refused_message_goes_back_into_the_prompt(bot):
    async with window(bot, customer="nobody") as ui:
        await ui.send("hello")
        assert "no customer with the id nobody" in ui.text() and ui.app.prompt.value == "hello"


async def test_a_warning_for_the_operator_shows_in_the_window(edited_hotel, backend):
    with Notices() as notices:
        async with (
            Bot.open(edited_hotel("reception.yaml", "look_up.room", "look_up.suite")) as bot,
            window(bot, notices=notices) as ui,
        ):
            await ui.send("Which room is BK-1234?")
            assert "A mistake in the flows" in ui.text() and ui.app.banner.display
