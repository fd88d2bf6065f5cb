import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest
from textual.widgets import OptionList

from supportbot import Bot, StoreError, forget
from supportbot.tui import DeskApp
from supportbot.tui.desk import DeskScreen
from supportbot.tui.desk.queue import waited
from supportbot.tui.screens import ChoiceScreen
from tests.support.chatting import Chat
from tests.support.flows import HOTEL
from tests.support.hotel import DEPOSIT, HUMAN
from tests.support.terminal import Window, window


class AtTheDesk(Window):
    def __init__(self, app, pilot):
        super().__init__(app, pilot)
        self.desk = app.screen

    def rows(self):
        return [" ".join(str(self.desk.queue.line(row)).split()) for row in self.desk.queue.rows.values()]

    def toasts(self):
        return [f"{toast.title}: {toast.message}" for toast in self.app._notifications]

    async def asked(self):
        await self.until(lambda: isinstance(self.app.screen, ChoiceScreen) and self.app.focused)
        return str(self.app.screen.query_one(".dialog").border_title)

    async def finish(self, *keys):
        """Presses keys, and waits for the act that they lead to."""
        await self.press(*keys)
        await self.until(lambda: not any(worker.is_running for worker in self.app.workers))
        await self.pilot.pause()


@asynccontextmanager
async def desk(bot, size=(80, 24)):
    app, is_busy = DeskApp(bot, "Ana"), bool(await bot.desk("Ana").queue())
    async with app.run_test(size=size) as pilot:
        ui = AtTheDesk(app, pilot)
        await ui.until(lambda: not is_busy or ui.text())
        yield ui


@pytest.fixture
async def waiting(bot, clock):
    """Has the conversations "first" and "second" in its queue."""
    clock.now = datetime.now(UTC) - timedelta(days=5, hours=1)
    for conversation in ("first", "second"):
        await Chat(bot, conversation).say(HUMAN)
        clock.advance(days=2)
    return bot


async def last_said(bot, conversation):
    return (await bot.history(conversation))[-1].replies[-1].text


@pytest.mark.parametrize(
    ("minutes", "shown"), [(-1, "<1 min"), (0.9, "<1 min"), (59, "59 min"), (65, "1 h 05"), (3000, "2 days")]
)
def test_a_wait_is_worded_briefly(minutes, shown):
    assert waited(timedelta(minutes=minutes)) == shown


async def test_an_empty_desk_takes_no_typing_and_opens_the_first_to_arrive(bot):
    async with desk(bot) as ui:
        await ui.press("x", "enter", "down", "ctrl+x", "ctrl+g", "ctrl+l", "f2", "escape")
        assert "Nobody is waiting" in ui.desk.queue.render_line(0).text and ui.app.screen is ui.desk
        await bot.send(HUMAN, "chat")
        await ui.until(lambda: HUMAN in ui.text())
        await ui.finish(*"Hi", "enter")
        assert (await last_said(bot, "chat")) == "Hi"


async def test_the_queue_and_the_transcript_are_live(waiting):
    async with desk(waiting) as ui:
        assert ui.rows()[0].startswith("▸ 5 days first unclaimed") and ui.rows()[1].startswith("3 days second")
        await waiting.desk("Ben").claim("second")
        await waiting.send("Anyone?", "first")
        await ui.until(lambda: "customer  Anyone?" in ui.text() and "● wrote" in ui.rows()[0])
        assert "second Ben" in ui.rows()[1] and "wrote" not in ui.rows()[1]
        await ui.finish("enter")
        await ui.until(lambda: "first you" in ui.rows()[0])
        await ui.finish(*"Yes", "enter")
        assert ui.text().count("Ana  Yes") == 1 and "wrote" not in ui.rows()[0] and not ui.desk.reply_box.text


async def test_a_long_queue_scrolls_with_the_cursor_and_takes_clicks(bot):
    for conversation in "abcdef":
        await bot.send(HUMAN, conversation)
    async with desk(bot) as ui:
        await ui.press(*["down"] * 7)
        await ui.until(lambda: ui.desk.queue.render_line(2).text.startswith("▸"))
        assert ui.desk.conversation == "f"
        await ui.pilot.click("QueueList", offset=(5, 1))
        await ui.until(lambda: ui.desk.conversation == "d")
        assert ui.desk.reply_box.has_focus


@pytest.mark.parametrize("size", [(50, 24), (80, 24), (160, 45)])
async def test_the_case_leads_with_an_unknown_outcome_and_every_pane_fits(bot, backend, size):
    backend.faults["return_deposit"] = lambda: 1 / 0
    await Chat(bot, customer="g1").say(DEPOSIT, "yes")
    async with desk(bot, size) as ui:
        assert "return_deposit (booking BK-1234)" in ui.text("#unknown") and "ines@example.org" in ui.rows()[0]
        for part in ("Verified as customer g1", "Get a deposit back", "Did return_deposit take", "booking BK-1234"):
            assert part in ui.text("#details")
        assert ui.desk.case.region.contains_region(ui.desk.query_one("#unknown").region)
        for pane in ui.desk.query("QueueList, Transcript, CasePane, ReplyBox, Footer"):
            assert pane.size.height and ui.desk.region.contains_region(pane.region)
        await ui.press("ctrl+t", "ctrl+l")
        assert '"kind": "escalation"' in ui.text("Static") and not ui.app.current_theme.dark


async def test_the_case_shows_what_is_missing_and_any_advice(bot):
    turn = await Chat(bot).say("I need a taxi", HUMAN)
    async with desk(bot) as ui:
        assert "Not verified" in ui.text("#details") and "Missing\nname, day" in ui.text("#details")
        assert not ui.desk.query_one("#advice").display and not ui.desk.query_one("#unknown").display
        advice = {"verdict": {"decision": "refund", "why": ["[/b] paid twice", "loyal"]}}
        handoff = turn.handoffs[-1]
        advised = handoff.model_copy(update={"context": handoff.context.model_copy(update={"advice": advice})})
        ui.desk.case.show([turn.model_copy(update={"handoffs": [advised]})])
        assert ui.text("#advice").endswith("verdict\n  decision refund\n  why [/b] paid twice; loyal")


async def test_text_from_outside_is_neither_markup_nor_escape_codes(bot):
    odd = "[/b] [URGENT] \x1b[31m $t \\"
    await Chat(bot, "[/i]id").say("The TV is broken", "Ground", odd, HUMAN, odd)
    await bot.desk("[/u]").claim("[/i]id")
    async with desk(bot) as ui:
        assert "[/i]id [/u]" in ui.rows()[0] and "[URGENT]" in ui.text("#details")
        assert ui.text().count("[/b] [URGENT] \ufffd[31m $t \\") == 2 and "\x1b" not in ui.app.export_screenshot()
        await ui.press("enter")
        assert "[/u]" in await ui.asked() and "[/u]" in ui.app.export_screenshot()


async def test_a_draft_stays_with_its_conversation_however_the_queue_changes(waiting):
    async with desk(waiting) as ui:
        await ui.press(*"one", "down", *"two")
        assert "✎ draft" in ui.rows()[0] and ui.desk.reply_box.text == "two"
        await waiting.desk("Ben").close("first")
        await waiting.send(HUMAN, "third")
        await ui.until(lambda: len(ui.rows()) == 3)
        assert ui.rows()[0] == "first ✓ done ✎ draft"
        await ui.finish("enter", "up")
        assert (await last_said(waiting, "second")) == "two" and ui.desk.reply_box.text == "one"
        await ui.press("ctrl+u", "down")
        assert list(ui.desk.queue.rows) == ["second", "third"] and ui.desk.conversation == "second"


async def test_keys_that_come_in_a_burst_reach_the_right_conversations(waiting):
    async with desk(waiting) as ui:
        ui.burst(*"one", "enter", *"draft", "down", *"two", "enter", "up")
        await ui.until(lambda: all(" you " in row for row in ui.rows()))
        await ui.finish()
        assert [(await last_said(waiting, name)) for name in ("first", "second")] == ["one", "two"]
        assert ui.desk.reply_box.text == "draft"


async def test_a_reply_to_what_a_colleague_has_just_handed_back_asks_first(waiting):
    async with desk(waiting) as ui:
        await ui.press(*"Hi")
        await waiting.desk("Ben").hand_back("first")
        await ui.press("enter")
        assert await ui.asked() == "Take it from the bot?"
        await ui.finish("enter")
        assert (ui.desk.conversation, ui.desk.reply_box.text) == ("first", "Hi")
        assert [(await waiting.history(name))[-1].staff for name in ("first", "second")] == ["Ben", None]


async def test_a_colleagues_claim_is_taken_only_after_a_confirmation(waiting):
    await waiting.desk("Ben").claim("first")
    async with desk(waiting) as ui:
        await ui.press(*"Hi", "enter")
        assert await ui.asked() == "Take it from Ben?"
        await ui.finish("escape")
        assert ui.desk.reply_box.text == "Hi" and (await waiting.desk("Ana").queue())[0].staff == "Ben"
        await ui.press("enter")
        await ui.asked()
        await ui.finish("down", "enter")
        assert await last_said(waiting, "first") == "Hi" and (await waiting.desk("Ana").queue())[0].staff == "Ana"


async def test_one_is_closed_and_another_handed_to_a_specialist(waiting):
    async with desk(waiting) as ui:
        await ui.press("ctrl+x")
        await ui.asked()
        await ui.finish("down", "enter")
        assert len(await waiting.desk("Ana").queue()) == 2
        await ui.press("ctrl+x")
        await ui.asked()
        await ui.finish("enter")
        assert "The bot has this one: triage" in ui.text("#details")
        await ui.until(lambda: ui.rows()[0] == "▸ first ✓ done")
        await ui.press("down")
        await ui.until(lambda: ui.desk.case.escalation)
        await ui.press("ctrl+g")
        await ui.asked()
        await ui.finish("down", "enter")
        assert "a person ↩ accounts" in ui.text() and await waiting.desk("Ana").queue() == []


async def test_any_conversation_can_be_found_and_taken_over(waiting):
    await waiting.send("When is breakfast?", "quiet")
    async with desk(waiting) as ui:
        await ui.press("ctrl+o")
        await ui.until(lambda: ui.app.screen.is_modal and ui.app.focused)
        await ui.press(*"seven")
        await ui.until(lambda: ui.app.screen.query_one(OptionList).option_count == 1)
        await ui.finish("enter")
        await ui.until(lambda: "seven to ten" in ui.text())
        await ui.press("enter")
        await ui.asked()
        await ui.finish("down", "enter")
        await ui.until(lambda: "quiet you taken over by Ana" in ui.rows()[-1])
        assert (await waiting.send("Hello?", "quiet")).replies == []


async def test_a_reply_that_fails_after_the_cursor_has_moved_goes_back_to_its_own_draft(waiting, monkeypatch):
    moved = asyncio.Event()

    async def fail(*arguments, **options):
        await moved.wait()
        raise StoreError("The disk is [/b] full.")

    monkeypatch.setattr(waiting._store, "claim", fail)
    async with desk(waiting) as ui:
        await ui.press(*"one", "enter", "down", *"two")
        moved.set()
        await ui.finish()
        assert ui.toasts() == ["Not sent: The disk is [/b] full."] and ui.desk.reply_box.text == "two"
        await ui.press("up")
        assert ui.desk.reply_box.text == "one"


async def test_the_desk_outlasts_a_database_that_is_away(waiting, monkeypatch):
    async def fail(*arguments, **options):
        raise StoreError("The database is away.")

    monkeypatch.setattr("supportbot.tui.feed.RETRY_SECONDS", 0.2)
    async with desk(waiting) as ui:
        with monkeypatch.context() as outage:
            for read in ("escalations", "events", "search"):
                outage.setattr(waiting._store if read == "events" else waiting._store.directory, read, fail)
            with pytest.raises(StoreError):
                await waiting.desk("Ben").reply("first", "Stored, but not read back.")
            await ui.until(lambda: ui.text(".failing").count("The database is away.") == 2)
            await ui.press("ctrl+o")
            await ui.until(lambda: ui.app.screen.is_modal and ui.app.screen.query_one(OptionList).option_count)
            await ui.finish("escape")
        await ui.until(lambda: not ui.text(".failing") and "first Ben" in ui.rows()[0])
        assert ui.text().count(HUMAN) == ui.text().count("not read back") == 1


async def test_a_conversation_that_is_erased_while_open_is_a_message(waiting):
    async with desk(waiting) as ui:
        await forget(conversation="first", flows=HOTEL)
        await ui.press(*"Hi", "enter")
        await ui.asked()
        await ui.finish("down", "enter")
        assert "no stored conversation" in ui.toasts()[0] and ui.desk.reply_box.text == "Hi"


async def test_the_chat_leads_to_the_desk_and_back_and_drafts_are_kept(waiting):
    async with window(waiting, conversation="mine") as ui:
        await ui.send(HUMAN)
        await ui.press(*"hm", "f2")
        await ui.until(lambda: isinstance(ui.app.screen, DeskScreen) and HUMAN in ui.text())
        await ui.press(*"Hello", "enter", *"more", "ctrl+n", "f2")
        await ui.until(lambda: "Hello" in ui.text())
        assert not isinstance(ui.app.screen, DeskScreen) and ui.app.prompt.value == "hm" and ui.app.prompt.has_focus
        await ui.press("f2")
        assert (ui.app.screen.conversation, ui.app.screen.reply_box.text) == ("mine", "more")
        assert [turn.text for turn in await waiting.history("mine")] == [HUMAN, None]


async def test_an_erased_conversation_leaves_the_screen_and_its_successor_is_followed(bot):
    await Chat(bot).say("My name is Chidi Eze", HUMAN)
    async with desk(bot) as ui:
        await forget(HOTEL, conversation="chat")
        await ui.until(lambda: "Chidi" not in ui.text())
        await Chat(bot).say("Back again, I want a human")
        await ui.until(lambda: "Back again" in ui.text())


@pytest.mark.parametrize("keys", [(), ("x", "down")], ids=["open", "with a draft"])
@pytest.mark.parametrize("is_closed", [False, True])
async def test_an_erased_customers_address_leaves_the_queue(bot, clock, keys, is_closed):
    await Chat(bot, customer="g1").say(HUMAN)
    clock.advance(minutes=1)
    await bot.send(HUMAN, "other")
    async with desk(bot) as ui:
        await ui.press(*keys)
        if is_closed:
            await bot.desk("Ana").close("chat")
            await ui.until(lambda: "done" in ui.rows()[0])
        assert "ines@" in ui.rows()[0]
        await forget(HOTEL, conversation="chat")
        await ui.until(lambda: "chat erased" in ui.rows()[0])
        assert "ines@" not in ui.app.export_screenshot()


async def test_a_failures_notice_goes_when_the_retry_works(waiting):
    async with desk(waiting) as ui:
        await ui.finish(*"4111111111111111", "enter")
        assert ui.toasts()[0].startswith("Not sent")
        await ui.finish("ctrl+u", *"Hi", "enter")
        assert ui.toasts() == [] and await last_said(waiting, "first") == "Hi"


async def test_the_queue_gives_a_limit_before_the_name_of_its_action(edited_hotel, backend):
    async with Bot.open(edited_hotel("accounts.yaml", "<= 200", "<= 50")) as bot:
        [*_, handoff] = (await Chat(bot, customer="g1").say(DEPOSIT)).handoffs
        limit = handoff.reason.removeprefix("return_deposit is not allowed here: ")
        async with desk(bot) as ui:
            assert ui.rows()[0].endswith(f"unclaimed {limit} (return_deposit)")


async def test_an_empty_queue_shows_its_note_whole(bot):
    note = "A note that is too long for one line. " * 3
    async with DeskApp(bot, "Ana", note_if_empty=note).run_test(size=(80, 24)) as pilot:
        assert " ".join(pilot.app.screen.queue.render_line(y).text for y in (1, 2)).split() == note.split()
