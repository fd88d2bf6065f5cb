"""The terminal UI's buttons, and what it shows of how messages were read."""

import threading

import pytest
from textual.events import Click
from textual.widgets import Button, OptionList

from supportbot import Bot, MessageRefused, Reading
from supportbot.tui.playback import PlaybackScreen
from supportbot.tui.reading import ReadingScreen
from tests.support.terminal import window

DEPOSIT = "Return the deposit for BK-1111"


def buttons(ui):
    return list(ui.app.screen.query(Button))


def labels(ui):
    return [str(button.label).removeprefix("▸ ") for button in buttons(ui)]


def drawn(ui, widget):
    """The characters that can be seen where the widget is, but for spaces."""
    area, lines = widget.region, ui.app.screen._compositor.render_strips()
    return "".join(line.crop(area.x, area.right).text for line in lines[area.y : area.bottom]).replace(" ", "")


async def sent(ui):
    await ui.pilot.pause()
    await ui.app.workers.wait_for_complete()
    await ui.pilot.pause()
    return [turn.text for turn in await ui.app.bot.history(ui.app.conversation) if turn.text]


async def test_the_keyboard_picks_a_suggestion_and_keeps_the_draft(demo_bot):
    async with window(demo_bot, conversation="chat") as ui:
        await ui.send("money")
        options = (await demo_bot.history("chat"))[0].options
        assert labels(ui) == [option.label for option in options]
        await ui.press(*"hm", "tab", "up", "right", "down", "enter")
        assert await sent(ui) == ["money", options[1].text]
        assert ui.app.prompt.has_focus and ui.app.prompt.value == "hm"


async def test_typing_or_escape_leaves_the_buttons_and_a_burst_keeps_its_order(bot):
    async with window(bot) as ui:
        await ui.send("The TV is broken")
        await ui.press("tab", "escape")
        assert ui.app.prompt.has_focus
        await ui.press("tab", "x", "backspace")
        assert ui.app.prompt.has_focus
        ui.burst("tab", "right", "enter", *"snow")
        await ui.until(lambda: ui.app.feed.turns_shown == 2)
        assert await sent(ui) == ["The TV is broken", "Mezzanine"] and ui.app.prompt.value == "snow"


async def test_a_click_confirms_and_the_second_half_of_a_double_click_does_not(bot, backend):
    async with window(bot) as ui:
        await ui.send(DEPOSIT)
        yes = buttons(ui)[0]
        yes.post_message(Click(yes, 1, 0, 0, 0, 1, False, False, False, chain=2))
        assert await sent(ui) == [DEPOSIT]
        await ui.pilot.click(yes)
        assert await sent(ui) == [DEPOSIT, "Yes"] and len(backend.made("return_deposit")) == 1


@pytest.mark.parametrize("since", ["pressed", "typed", "answered elsewhere", "taken over", "left"])
async def test_a_stale_button_does_nothing(bot, since):
    async with window(bot, conversation="chat") as ui:
        await ui.send("The TV is broken")
        stale, expected = buttons(ui)[0], ["The TV is broken", "Ground"]
        if since == "pressed":
            stale.press()
        elif since == "typed":
            await ui.send("Ground")
        elif since == "answered elsewhere":
            await bot.send("Ground", "chat")
            await ui.until(lambda: ui.app.feed.turns_shown == 2)
        elif since == "taken over":
            await bot.desk("Ana").reply("chat", "I'll come up.")
            await ui.until(lambda: ui.app.banner.display)
            expected = ["The TV is broken"]
        else:
            await ui.press("ctrl+n")
            expected = []
        ui.app.post_message(Button.Pressed(stale))
        assert await sent(ui) == expected and labels(ui) == []


async def test_there_are_no_buttons_while_a_message_is_on_its_way(bot, backend):
    backend.faults["return_deposit"] = (release := threading.Event()).wait
    async with window(bot) as ui:
        await ui.send(DEPOSIT)
        await ui.press(*"yes", "enter")
        meanwhile = labels(ui)
        release.set()
        assert await sent(ui) == [DEPOSIT, "yes"] and meanwhile == []


async def test_the_buttons_return_if_a_pick_is_refused(bot, monkeypatch):
    async def refuse(*_, **__):
        raise MessageRefused("too_many", "Too many messages are waiting.")

    async with window(bot) as ui:
        await ui.send(DEPOSIT)
        monkeypatch.setattr(bot, "send", refuse)
        await ui.press("tab", "enter")
        assert await sent(ui) == [DEPOSIT] and "Too many" in ui.text()
        assert labels(ui) == ["Yes", "No"] and ui.app.prompt.value == ""


async def test_playback_has_readings_but_no_buttons_until_it_is_resumed(bot):
    await bot.send(DEPOSIT, "earlier")
    async with window(bot) as ui:
        await ui.send("The TV is broken")
        await ui.press("ctrl+o", *"deposit")
        await ui.until(lambda: ui.app.screen.query_one(OptionList).option_count == 1)
        await ui.press("enter")
        await ui.until(lambda: isinstance(ui.app.screen, PlaybackScreen) and ui.app.screen.shown)
        await ui.press("tab", "enter", "f3")
        await ui.until(lambda: ui.text(".message"))
        assert DEPOSIT in ui.text(".message") and "TV" not in ui.text(".message")
        await ui.press("escape")
        assert labels(ui) == [] and [each.turns for each in await bot.conversations()] == [1, 1]
        await ui.press("r")
        await ui.until(lambda: ui.app.conversation == "earlier" and labels(ui))
        assert await sent(ui) == [DEPOSIT] and labels(ui) == ["Yes", "No"]


@pytest.mark.parametrize("size", [(50, 20), (80, 24), (160, 50)])
@pytest.mark.parametrize(
    "choices",
    [["[b]Roof[/] $terrace", "The annexe behind the kitchens, " * 3 + "up the stairs"], [f"W{n}" for n in range(45)]],
    ids=["long", "many"],
)
async def test_each_label_can_be_read_in_full_as_it_was_written(edited_hotel, backend, size, choices):
    flows = edited_hotel("repairs.yaml", "[Ground, Mezzanine, Penthouse]", str(choices))
    async with Bot.open(flows) as bot, window(bot, size) as ui:
        await ui.send("The TV is broken")
        for key, choice in (("tab", choices[0]), ("left", choices[-1])):
            await ui.press(key)
            await ui.pilot.wait_for_scheduled_animations()
            assert drawn(ui, ui.app.focused) == f"▸{choice}".replace(" ", "")
        assert ui.app.transcript.size.height >= size[1] // 3 and "Typeamessage" in drawn(ui, ui.app.prompt)


async def test_the_inspector_shows_how_each_message_was_read(bot):
    first = await bot.send("The TV is broken")
    request = Reading(act="request", about="reception.taxi", words="[/b] cab", score=0.8, rivals={"repairs": 0.15})
    async with window(bot, conversation=first.conversation) as ui:
        assert f"{first.reading[0].score:.2f} repairs.television" in ui.text("#reading")
        reading = [request, Reading(act="unsure", words="\x1b[31m", score=0.1)]
        ui.app._show([first.model_copy(update={"number": 2, "text": "[/b] cab", "reading": reading})])
        assert ui.text("#reading") == "request “[/b] cab”\n0.80 reception.taxi\n0.15 repairs\nunsure “\ufffd[31m”"
        await ui.press("f3")
        assert ui.text(".message") == "1. The TV is broken\n2. [/b] cab"
        assert "repairs.television" in ui.text(".reading") and "0.15 repairs" in ui.text(".reading")
        await ui.press("f3", "ctrl+n", "f3")
        assert not isinstance(ui.app.screen, ReadingScreen) and ui.text("#reading") == "Nothing yet."


async def test_a_secret_is_in_no_reading(bot):
    async with window(bot) as ui:
        await ui.send("Open my safe", "4821")
        await ui.pilot.click("#reading")
        assert "Secrets are not read." in ui.text(".reading") and "4821" not in ui.text("Static")
