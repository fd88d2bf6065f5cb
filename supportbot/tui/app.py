"""The chat window. It only shows turns; everything else is the bot's."""

import asyncio
from collections.abc import Sequence

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.command import CommandPalette
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.events import Event, Key, Paste
from textual.widgets import Button, Footer, Input, OptionList, Static

from supportbot import Bot, SupportbotError, Turn
from supportbot.bot import flows_of, guide_of
from supportbot.conversation.events import SECRET
from supportbot.engine.desk import login_name
from supportbot.engine.inbox import new_id
from supportbot.tui.buttons import OptionButton, OptionButtons
from supportbot.tui.desk import DeskScreen
from supportbot.tui.feed import TurnFeed
from supportbot.tui.help import BANNER, HELP, welcome
from supportbot.tui.inspector import Inspector
from supportbot.tui.notices import Notices
from supportbot.tui.playback import BrowseScreen, save_as_test
from supportbot.tui.prompt import Prompt
from supportbot.tui.screens import HelpScreen
from supportbot.tui.style import muted, text
from supportbot.tui.transcript import Transcript
from supportbot.tui.watcher import file_changes
from supportbot.tui.window import Window

_ONLY_IN_THE_CHAT = {"help", "desk", "new", "browse", "inspect", "reading", "reset_demo", "save", "page"}


class ChatApp(Window):
    BINDINGS = [
        Binding("f1", "help", "Help"),
        Binding("f2", "desk", "Desk"),
        Binding("f3", "reading", "Reading", show=False),
        Binding("ctrl+n", "new", "New"),
        Binding("ctrl+o", "browse", "History"),
        Binding("ctrl+l", "inspect", "Handoffs"),
        Binding("ctrl+r", "reset_demo", "Reset demo"),
        Binding("ctrl+s", "save", "Save as a test", show=False),
        Binding("escape", "focus('prompt')", show=False),
        Binding("tab", "first_option", show=False, priority=True),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
    ]

    def __init__(
        self, bot: Bot, conversation: str | None = None, customer: str | None = None, notices: Notices | None = None
    ) -> None:
        super().__init__(bot, notices)
        self.conversation, self.customer, self._guide = conversation or new_id(), customer, guide_of(bot)
        self._notes = self._guide.follow() if self._guide else None
        self._in_flight = 0
        self._watching: asyncio.Task[None] | None = None
        self.transcript, self.inspector = Transcript(self._palette, bot.mode != "local"), Inspector(bot, self._palette)
        self.prompt, self.banner, self.heading = Prompt(), Static(BANNER, id="banner"), Static(id="heading")
        self.prompt.id, self.feed = "prompt", TurnFeed(bot, self._show)
        self.options = OptionButtons(self.prompt)
        self._latest: Turn | None = None

    def compose(self) -> ComposeResult:
        yield self.heading
        chat = Vertical(self.transcript, self.feed, self.banner, self.options, self.prompt, id="chat")
        yield Horizontal(chat, self.inspector)
        yield Footer(show_command_palette=False)

    async def on_mount(self) -> None:
        # The desk is installed once, so that its drafts outlive a visit to the chat.
        self.install_screen(DeskScreen(self.bot, login_name(), self._palette), "desk")
        await self._open(self.conversation)
        self._watching = asyncio.create_task(self._reload_on_save())

    def on_unmount(self) -> None:
        if self._watching:
            self._watching.cancel()

    async def _reload_on_save(self) -> None:
        async for _ in file_changes(self.bot.folder):
            try:
                await self.bot.reload()
            except SupportbotError as error:
                self.transcript.add(text(error), "note error", "the last good flows stay in use")
            else:
                self._palette.assign(self.bot.specialists)
                self.transcript.add(muted("── flows reloaded ──"), "marker")
            self.transcript.anchor()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "first_option":
            return self.focused is self.prompt and bool(self.options.buttons)
        is_covered = any(not isinstance(screen, CommandPalette) for screen in self.screen_stack[1:])
        return not (is_covered and action in _ONLY_IN_THE_CHAT) and (action != "reset_demo" or self.bot.is_demo)

    async def on_event(self, event: Event) -> None:
        """Typing goes to the prompt from anywhere in the chat. The focus moves before the key is routed."""
        is_typed = isinstance(event, Key) and (event.is_printable or event.key == "backspace")
        if (is_typed or isinstance(event, Paste)) and not event.is_forwarded and len(self.screen_stack) == 1:
            self.screen.set_focus(self.prompt)
        await super().on_event(event)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if message := event.value.strip():
            self._submit(message, self.feed.turns_shown, was_typed=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if isinstance(button := event.button, OptionButton) and button in self.options.buttons:
            self.screen.set_focus(self.prompt)
            self._submit(button.option.text, button.turn.number, was_typed=False)

    def _submit(self, message: str, seen: int, *, was_typed: bool) -> None:
        self.transcript.add_sent(message_id := new_id(), message)
        self._offer_options()
        self._send(message, self.conversation, message_id, seen, was_typed)

    @work
    async def _send(self, message: str, conversation: str, message_id: str, seen: int, was_typed: bool) -> None:
        self._count_in_flight(+1)
        try:
            language = flows_of(self.bot).added_language
            turn = await self.bot.send(
                message, conversation, id=message_id, customer=self.customer, turns_seen=seen, language=language
            )
        except SupportbotError as error:
            self.transcript.withdraw(message_id)
            self._offer_options()
            if was_typed:
                self.prompt.value = self.prompt.value or message
            self.transcript.add(text(error), "note error", "not sent")
        else:
            was_erased = conversation == self.conversation and turn.number <= seen
            await (self._open(conversation) if was_erased else self.feed.catch_up())
        finally:
            self._count_in_flight(-1)

    def _count_in_flight(self, change: int) -> None:
        self._in_flight += change
        self.prompt.border_title = "the bot is typing…" if self._in_flight and not self.banner.display else None

    def _show(self, turns: Sequence[Turn]) -> None:
        for turn in turns:
            self.transcript.add_turn(turn)
            self.inspector.show(turn)
            if turn.text and SECRET not in turn.text:
                self.prompt.remember(turn.text)
        self.banner.display = turns[-1].owner == "human"
        self._show_notes(turns)
        self._latest = turns[-1]
        self._offer_options()

    def _offer_options(self) -> None:
        self.options.offer(None if self.transcript.has_unanswered else self._latest)
        self.prompt.placeholder = "Type a message, or Tab to the buttons" if self.options.buttons else "Type a message"

    def _show_notes(self, turns: Sequence[Turn]) -> None:
        for note in self._notes(turns) if self._notes else ():
            self.transcript.add_note(note)
        for notice in self._notices.unread():
            self.transcript.add(text(notice), "note error", "for the operator")

    async def _open(self, conversation: str) -> None:
        self.conversation, self.banner.display, self._latest = conversation, False, None
        title = Content.assemble(("supportbot", "bold"), "  ", text(self.bot.company))
        self.heading.update(Content.assemble(title, muted(f"  {self.bot.mode} mode · conversation {conversation}")))
        self.transcript.clear()
        self.inspector.clear()
        self._offer_options()
        self.feed.follow(conversation)
        await self.feed.catch_up()
        if not self.feed.turns_shown:
            self.transcript.add(welcome(self.bot, self._palette, self.customer), "note welcome", "welcome")
        self._show_notes([])
        self.prompt.focus()

    async def action_new(self) -> None:
        await self._open(new_id())

    @work
    async def action_browse(self) -> None:
        if chosen := await self.push_screen_wait(BrowseScreen(self.bot, self._palette)):
            await self._open(chosen)

    async def action_save(self) -> None:
        if self.feed.turns_shown:
            await save_as_test(self.screen, self.bot, self.conversation)
        else:
            self.notify("There is nothing to save yet.", timeout=3)

    async def action_reset_demo(self) -> None:
        for customer in self._guide.reset() if self._guide else ():
            await self.bot.unlock(customer)
        await self.action_new()
        self.notify("The demo company's records are as new.", timeout=3)

    async def action_desk(self) -> None:
        desk = self.get_screen("desk", DeskScreen)
        await self.push_screen(desk)
        if self.feed.turns_shown:
            desk.select(self.conversation)

    def action_inspect(self) -> None:
        log = self.inspector.query_one(OptionList)
        if log.option_count:
            log.highlighted = log.option_count - 1
            log.action_select()
        else:
            self.notify("There has been no handoff yet.", timeout=3)

    def action_reading(self) -> None:
        self.inspector.open_readings()

    def action_first_option(self) -> None:
        self.screen.set_focus(self.options.buttons[0])

    def action_page(self, direction: int) -> None:
        self.transcript.turn_page(direction)

    def action_help(self) -> None:
        self.push_screen(HelpScreen(HELP))
