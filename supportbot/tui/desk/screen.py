"""The desk's screen. Letters always go to the reply, so that no typing is taken for a command."""

from collections import Counter
from collections.abc import Awaitable, Sequence
from contextlib import suppress

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static

from supportbot import Bot, StoreError, Turn
from supportbot.tui.desk.case import CasePane
from supportbot.tui.desk.commands import StaffCommands
from supportbot.tui.desk.queue import QueueList, QueueRow
from supportbot.tui.desk.reply_box import ReplyBox
from supportbot.tui.feed import Feed, TurnFeed
from supportbot.tui.notices import Notices
from supportbot.tui.screens import HandoffScreen, HelpScreen
from supportbot.tui.search import SearchScreen
from supportbot.tui.style import Palette, muted, text
from supportbot.tui.transcript import Transcript
from supportbot.tui.window import Window

REDRAW_SECONDS = 20
ERASURE_CHECK_SECONDS = 3
HELP = """\
The queue holds each conversation that is with a person, the oldest first. [$text-success]● wrote[/] marks one \
where the customer has written since the escalation, or since staff last acted.

[b]Keys[/]
  [$accent]Up, Down[/]     another conversation; each keeps its own draft
  [$accent]Enter[/]        send the reply; with none typed, only claim
  [$accent]Ctrl+J[/]       a new line in the reply
  [$accent]Ctrl+G[/]       hand it back to the bot
  [$accent]Ctrl+X[/]       close it
  [$accent]Ctrl+O[/]       find a conversation by its words, or its customer's id, name or email
  [$accent]Ctrl+L[/]       the escalation in full
  [$accent]PgUp, PgDn[/]   scroll the conversation
  [$accent]Tab, Esc[/]     the next pane, to scroll it; back to typing
  [$accent]F2[/]           back to the chat, if you came from there
  [$accent]Ctrl+T[/]       light or dark
  [$accent]Ctrl+Q[/]       quit; your claims are kept, your drafts are not"""


class DeskScreen(Screen[None]):
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("ctrl+x", "close", "Close", priority=True),
        Binding("ctrl+g", "hand_back", "Hand back"),
        Binding("ctrl+o", "find", "Find"),
        Binding("f2", "leave", "Chat"),
        Binding("f1", "help", "Help"),
        Binding("ctrl+l", "inspect", "Escalation in full", show=False),
        Binding("escape", "app.focus('reply')", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
    ]

    def __init__(self, bot: Bot, staff: str, palette: Palette, note_if_empty: str = "") -> None:
        super().__init__()
        self._bot, self._desk, self._palette = bot, bot.desk(staff), palette
        self._commands = StaffCommands(self.app, bot, self._desk, palette)
        self._in_flight: Counter[str] = Counter()
        self.conversation: str | None = None
        self.queue, self.case, self.reply_box = QueueList(staff, note_if_empty), CasePane(palette), ReplyBox()
        self.transcript = Transcript(palette, shows_usage=False, for_staff=True)
        self._queue_feed, self._turn_feed = Feed(), TurnFeed(bot, self._show)
        self.reply_box.id = "reply"

    def compose(self) -> ComposeResult:
        title = Content.assemble(("supportbot desk", "bold"), "  ", text(self._bot.company))
        yield Static(title + muted(f"  you are {self._desk.staff}"), id="heading")
        yield from (self._queue_feed, self.queue)
        yield Horizontal(Vertical(self.transcript, self._turn_feed, self.reply_box, id="chat"), self.case, id="work")
        yield Footer(show_command_palette=False)

    def on_mount(self) -> None:
        self._queue_feed.start(self._watch_queue)
        self.set_interval(REDRAW_SECONDS, self._draw)
        self.set_interval(REDRAW_SECONDS, self._show_whether_read)
        self.set_interval(ERASURE_CHECK_SECONDS, self._look_for_erasures)

    async def _watch_queue(self) -> None:
        async for escalations in self._desk.watch():
            rows = [QueueRow.of(each) for each in escalations]
            if any(each.staff is None and each.conversation not in self.queue.rows for each in escalations):
                self.app.bell()
            self._queue_feed.succeeded()
            self.queue.take(rows)
            await self._clear_if_erased()
            if rows and self.conversation is None:
                self.select(rows[0].conversation)
            self._draw()
            self._show_whether_read()

    @work(exclusive=True, group="erasures")
    async def _look_for_erasures(self) -> None:
        """Erasing a conversation that is out of the queue doesn't change the queue, so nothing announces it."""
        with suppress(StoreError):  # The feeds report the failure.
            await self._clear_if_erased()

    async def _clear_if_erased(self) -> None:
        conversation, shown = self.conversation, self._turn_feed.turns_shown
        is_gone = conversation and shown and not await self._bot.history(conversation, shown - 1)
        if conversation and is_gone and conversation == self.conversation:
            self.select(conversation, afresh=True)
        # A row outlives its place in the queue while it is open or has a draft, and it shows the customer's address.
        for row in [row for row in self.queue.rows.values() if row.ending == "done"]:
            if not await self._bot.history(row.conversation):
                self.queue.mark_erased(row.conversation)
                self._draw()

    def select(self, conversation: str, *, afresh: bool = False) -> None:
        if afresh or conversation != self.conversation:
            self.conversation = conversation
            self.transcript.clear()
            self.case.clear()
            self.case.scroll_home(animate=False)
            self.reply_box.open(conversation)
            self._turn_feed.follow(conversation)
            self._draw()
        self.set_focus(self.reply_box)

    def _show(self, turns: Sequence[Turn]) -> None:
        for turn in turns:
            self.transcript.add_turn(turn)
        self.case.show(turns)
        self.refresh_bindings()
        self._show_whether_read()

    @work(exclusive=True, group="read")
    async def _show_whether_read(self) -> None:
        with suppress(StoreError):  # The feeds report the failure.
            is_read = await self._desk.is_read(self.conversation) if self.conversation else None
            self.case.border_subtitle = {True: "✓ reply read", False: "reply not read yet", None: None}[is_read]

    def _draw(self) -> None:
        self.queue.draw(self.conversation, self.reply_box.drafts)
        if self.conversation:
            row = self.queue.rows[self.conversation]
            self.reply_box.border_title = text(f"to {row.customer}")
            self.reply_box.border_subtitle = "working…" if self._in_flight[self.conversation] else None
            self.reply_box.placeholder = text(self._what_enter_does(row))

    def _what_enter_does(self, row: QueueRow) -> str:
        if row.ending:
            return "Done. Up or Down opens another" if row.ending == "done" else "This one has been erased"
        if row.escalation is None:
            return "Enter takes it from the bot"
        if row.escalation.staff is None:
            return "Enter claims it, or type a reply"
        return "Type a reply" if row.escalation.staff == self._desk.staff else f"{row.escalation.staff} has this one"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("hand_back", "close", "inspect"):
            return True if self.case.escalation else None  # None leaves the key in the footer, dimmed.
        return action != "leave" or not isinstance(self.app, DeskApp)

    def on_queue_list_clicked(self, clicked: QueueList.Clicked) -> None:
        self.select(clicked.conversation)

    def on_reply_box_sent(self, sent: ReplyBox.Sent) -> None:
        self.transcript.anchor()
        to = sent.conversation
        self._run_command(to, self._commands.reply(to, sent.text) if sent.text else self._commands.claim(to), sent.text)

    def action_hand_back(self) -> None:
        if self.conversation:
            self._run_command(
                self.conversation, self._commands.hand_back(self.conversation, self._turn_feed.turns_shown)
            )

    def action_close(self) -> None:
        if self.conversation:
            self._run_command(self.conversation, self._commands.close(self.conversation, self._turn_feed.turns_shown))

    @work
    async def _run_command(self, conversation: str, act: Awaitable[bool], draft: str = "") -> None:
        self._in_flight[conversation] += 1
        self._draw()
        if await act:
            await self._turn_feed.catch_up()
        elif draft:
            self.reply_box.put_back(conversation, draft)
        self._in_flight -= Counter([conversation])
        self._draw()

    def action_move(self, step: int) -> None:
        if self.conversation:
            self.select(self.queue.neighbour_of(self.conversation, step))

    @work
    async def action_find(self) -> None:
        if found := await self.app.push_screen_wait(SearchScreen(self._bot, self._palette)):
            self.select(found)

    def action_inspect(self) -> None:
        if self.case.escalation:
            self.app.push_screen(HandoffScreen(self.case.escalation, self._palette))

    def action_page(self, direction: int) -> None:
        self.transcript.turn_page(direction)

    def action_help(self) -> None:
        self.app.push_screen(HelpScreen(HELP))

    def action_leave(self) -> None:
        self.app.pop_screen()


class DeskApp(Window):
    """The desk with no chat behind it."""

    def __init__(self, bot: Bot, staff: str, notices: Notices | None = None, note_if_empty: str = "") -> None:
        super().__init__(bot, notices)
        self._staff, self._note_if_empty = staff, note_if_empty

    def get_default_screen(self) -> DeskScreen:
        return DeskScreen(self.bot, self._staff, self._palette, self._note_if_empty)

    def on_mount(self) -> None:
        self.set_interval(1, self._show_notices)

    def _show_notices(self) -> None:
        for notice in self._notices.unread():
            self.notify(text(notice).plain, severity="warning", markup=False)
