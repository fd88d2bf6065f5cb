"""The chat window. It only shows turns; everything else is the bot's."""

import asyncio
from collections.abc import Iterable

from textual import work
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Input, OptionList, Static

from supportbot import Bot, SupportbotError, Turn, demo
from supportbot.engine.inbox import new_id
from supportbot.tui import guide
from supportbot.tui.inspector import Inspector
from supportbot.tui.notices import Notices
from supportbot.tui.playback import BrowseScreen, save_as_test
from supportbot.tui.prompt import Prompt
from supportbot.tui.screens import HelpScreen
from supportbot.tui.style import DARK, LIGHT, Palette, muted, text
from supportbot.tui.transcript import Transcript, customer_line
from supportbot.tui.watcher import changes

BANNER = (
    "[b]A person has this conversation, so the bot is silent.[/]\n[b]Ctrl+G[/] hands it back · [b]Ctrl+N[/] starts anew"
)


_ONLY_IN_THE_CHAT = {"help", "new", "browse", "inspect", "reset_demo", "light_or_dark", "hand_back", "save", "page"}


class ChatApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "supportbot"
    AUTO_FOCUS = "Prompt, .dialog"
    HORIZONTAL_BREAKPOINTS = [(0, "-tiny"), (64, "-narrow"), (110, "-wide")]
    BINDINGS = [
        Binding("f1", "help", "Help"),
        Binding("ctrl+n", "new", "New"),
        Binding("ctrl+o", "browse", "History"),
        Binding("ctrl+l", "inspect", "Handoffs"),
        Binding("ctrl+r", "reset_demo", "Reset demo"),
        Binding("ctrl+t", "light_or_dark", "Theme"),
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("ctrl+g", "hand_back", "Hand back", show=False),
        Binding("ctrl+s", "save", "Save as a test", show=False),
        Binding("escape", "focus('prompt')", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
    ]

    def __init__(
        self, bot: Bot, conversation: str | None = None, customer: str | None = None, notices: Notices | None = None
    ) -> None:
        super().__init__()
        self.bot, self.conversation, self.customer = bot, conversation or new_id(), customer
        self._notices, self._mailbox, self._palette = notices or Notices(), demo.Mailbox(), Palette(bot.specialists)
        self._in_flight = 0
        self._watching: asyncio.Task[None] | None = None
        self.transcript, self.inspector = Transcript(self._palette, bot.mode != "local"), Inspector(bot, self._palette)
        self.prompt, self.banner, self.heading = Prompt(), Static(BANNER, id="banner"), Static(id="heading")
        self.prompt.id = "prompt"
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = DARK.name

    def compose(self) -> ComposeResult:
        yield self.heading
        yield Horizontal(Vertical(self.transcript, self.banner, self.prompt, id="chat"), self.inspector)
        yield Footer(show_command_palette=False)

    async def on_mount(self) -> None:
        await self._open(self.conversation)
        self._watching = asyncio.create_task(self._reload_on_save())

    def on_unmount(self) -> None:
        if self._watching:
            self._watching.cancel()

    async def _reload_on_save(self) -> None:
        async for _ in changes(self.bot.folder):
            try:
                await self.bot.reload()
            except SupportbotError as error:
                self.transcript.add(text(error), "note error", "the last good flows stay in use")
            else:
                self._palette.assign(self.bot.specialists)
                self.transcript.add(muted("── flows reloaded ──"), "marker")
            self.transcript.anchor()

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return DARK.variables

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for binding in self.BINDINGS:
            if isinstance(binding, Binding) and binding.description and self.check_action(binding.action, ()):
                yield SystemCommand(binding.description, binding.key, getattr(self, f"action_{binding.action}"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if len(self.screen_stack) > 1 and action in _ONLY_IN_THE_CHAT:
            return False
        return {"reset_demo": self.bot.is_demo, "hand_back": self.banner.display}.get(action, True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if message := event.value.strip():
            self.prompt.clear()
            self._send(message, self.conversation, self.transcript.add_customer(message))

    @work
    async def _send(self, message: str, conversation: str, line: Static) -> None:
        self._count_in_flight(+1)
        try:
            turn = await self.bot.send(message, conversation, customer=self.customer)
        except SupportbotError as error:
            await line.remove()
            self.prompt.value = self.prompt.value or message
            self.transcript.add(text(error), "note error", "not sent")
            return
        finally:
            self._count_in_flight(-1)
        if conversation == self.conversation:
            line.update(customer_line(turn.text or ""))  # as stored, with secrets masked
            self._show(turn)
            self._show_notes(turn)

    def _count_in_flight(self, change: int) -> None:
        self._in_flight += change
        self.prompt.border_title = "the bot is typing…" if self._in_flight else None

    def _show(self, turn: Turn) -> None:
        self.transcript.add_replies(turn)
        self.inspector.show(turn)
        self.banner.display = turn.owner == "human"
        if turn.text:
            self.prompt.remember(turn.text)

    def _show_notes(self, turn: Turn | None) -> None:
        for mail in self._mailbox.new_mail():
            self.transcript.add_mail(mail)
        if turn and (hint := guide.hint_after(turn, self.bot)):
            self.transcript.add(hint, "note", "hint")
        for notice in self._notices.unread():
            self.transcript.add(text(notice), "note error", "for the operator")

    async def _open(self, conversation: str) -> None:
        self.conversation, self.banner.display = conversation, False
        title = Content.assemble(("supportbot", "bold"), "  ", text(self.bot.company))
        self.heading.update(Content.assemble(title, muted(f"  {self.bot.mode} mode · conversation {conversation}")))
        await self.transcript.remove_children()
        self.inspector.clear()
        turns = await self.bot.history(conversation)
        if not turns:
            self.transcript.add(guide.welcome(self.bot, self._palette, self.customer), "note welcome", "welcome")
        for turn in turns:
            if turn.text is not None:
                self.transcript.add_customer(turn.text)
            self._show(turn)
        self._show_notes(None)
        self.prompt.focus()

    async def action_new(self) -> None:
        await self._open(new_id())

    @work
    async def action_browse(self) -> None:
        if chosen := await self.push_screen_wait(BrowseScreen(self.bot, self._palette)):
            await self._open(chosen)

    async def action_save(self) -> None:
        await save_as_test(self.screen, self.bot, self.conversation)

    async def action_reset_demo(self) -> None:
        for customer in demo.reset():
            await self.bot.unlock(customer)
        await self.action_new()
        self.notify("The demo company's records are as new.", timeout=3)

    @work
    async def action_hand_back(self) -> None:
        try:
            self._show(await self.bot.desk("you").hand_back(self.conversation))
        except SupportbotError as error:
            self.transcript.add(text(error), "note error", "not handed back")

    def action_inspect(self) -> None:
        log = self.inspector.query_one(OptionList)
        if log.option_count:
            log.highlighted = log.option_count - 1
            log.action_select()
        else:
            self.notify("There has been no handoff yet.", timeout=3)

    def action_page(self, direction: int) -> None:
        (self.transcript.scroll_page_up if direction < 0 else self.transcript.scroll_page_down)(animate=False)

    def action_help(self) -> None:
        self.push_screen(HelpScreen())

    def action_light_or_dark(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name
