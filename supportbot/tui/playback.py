"""Past conversations: find one, then play it turn by turn beside what today's flows would do."""

from collections.abc import Sequence

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static

from supportbot import Bot, Replayed, SupportbotError, Turn
from supportbot.formats.text import one_line
from supportbot.replay.report import NO_LONGER_FITS, describe
from supportbot.tui.inspector import Inspector
from supportbot.tui.search import SearchScreen
from supportbot.tui.style import Palette, muted, text
from supportbot.tui.transcript import Transcript

SECONDS_A_TURN = 1.2


class BrowseScreen(SearchScreen):
    """Closes with the id of a conversation to resume, if one is chosen."""

    BINDINGS = [Binding("ctrl+o", "resume", show=False)]
    HEADING, KEYS = "Past conversations", "Enter plays · Ctrl+O resumes · Esc closes"

    def choose(self, conversation: str) -> None:
        self._play(conversation)

    @work
    async def _play(self, conversation: str) -> None:
        if await self.app.push_screen_wait(PlaybackScreen(self._bot, conversation, self._palette)):
            self.dismiss(conversation)

    def action_resume(self) -> None:
        if option := self._list.highlighted_option:
            self.dismiss(option.id)


class PlaybackScreen(Screen[bool]):
    """Closes with True to resume the conversation."""

    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("space", "play_or_pause", "Play"),
        Binding("left", "step(-1)", "Back", priority=True),
        Binding("right", "step(1)", "Next", priority=True),
        Binding("d", "next_difference", "Difference"),
        Binding("r", "dismiss(True)", "Resume"),
        Binding("s", "save", "Save test"),
        Binding("f3", "reading", "Reading", show=False),
        Binding("escape", "dismiss(False)", "Close"),
    ]

    def __init__(self, bot: Bot, conversation: str, palette: Palette) -> None:
        super().__init__()
        self._bot, self._conversation = bot, conversation
        self._turns: Sequence[Turn] = ()
        self._replayed: dict[str, Replayed] | None = None
        self.shown, self.playing = 0, True
        self._heading, self._inspector = Static(id="heading"), Inspector(bot, palette)
        self._transcript = Transcript(palette, bot.mode != "local")

    def compose(self) -> ComposeResult:
        yield self._heading
        yield Horizontal(Vertical(self._transcript, id="chat"), self._inspector)
        yield Footer(show_command_palette=False)

    def on_mount(self) -> None:
        self._load()

    @work
    async def _load(self) -> None:
        try:
            self._turns = await self._bot.history(self._conversation)
            self._go_to(1)
            self.set_interval(SECONDS_A_TURN, lambda: self._go_to(self.shown + 1) if self.playing else None)
            self._replayed = {each.turn.id: each for each in await self._bot.replay(self._conversation)}
            self._go_to(self.shown, afresh=True)
        except SupportbotError as error:
            self._transcript.add(text(error), "note error", "can't be played")

    def action_play_or_pause(self) -> None:
        self.playing = not self.playing
        self._go_to(1 if self.playing and self.shown == len(self._turns) else self.shown)

    def action_step(self, step: int) -> None:
        self.playing = False
        self._go_to(self.shown + step)

    def action_next_difference(self) -> None:
        if differing := self._differing():
            self.playing = False
            self._go_to(next((number for number in differing if number > self.shown), differing[0]))
        elif self._replayed is not None:
            self.notify("No turn would differ today.", timeout=3)

    def action_reading(self) -> None:
        self.playing = False
        self._go_to(self.shown)
        self._inspector.open_readings()

    async def action_save(self) -> None:
        await save_as_test(self, self._bot, self._conversation)

    def _differing(self) -> list[int]:
        replayed = self._replayed or {}
        return [turn.number for turn in self._turns if turn.id in replayed and replayed[turn.id].differences]

    def _go_to(self, number: int, *, afresh: bool = False) -> None:
        number = min(max(number, 1), len(self._turns))
        if afresh or number < self.shown:
            self._transcript.clear()
            self._inspector.clear()
            self.shown = 0
        for turn in self._turns[self.shown : number]:
            self._show(turn)
        self.shown, self.playing = number, self.playing and number < len(self._turns)
        position = f"{'playing' if self.playing else 'paused'} · turn {number} of {len(self._turns)}"
        self._heading.update(
            Content.assemble(text(position, "bold"), f" · {self._verdict()}", muted(f" · {self._conversation}"))
        )

    def _verdict(self) -> str:
        if self._replayed is None:
            return "comparing…"
        return f"{len(differing)} would differ today" if (differing := self._differing()) else "the same today"

    def _show(self, turn: Turn) -> None:
        self._transcript.add_turn(turn)
        self._inspector.show(turn)
        if (replayed := (self._replayed or {}).get(turn.id)) and replayed.differences:
            first_misfit = next((each for each in (self._replayed or {}).values() if not each.fits), None)
            lines = [*map(describe, replayed.differences), *([NO_LONGER_FITS] if replayed is first_misfit else [])]
            self._transcript.add(text("\n".join(lines)), "note error", "with today's flows")


async def save_as_test(screen: Screen[bool] | Screen[object], bot: Bot, conversation: str) -> None:
    try:
        path = await bot.export(conversation)
        screen.notify(f"Saved as a test: {path}. It holds what the customer wrote.", markup=False)
    except SupportbotError as error:
        screen.notify(one_line(str(error), 300), severity="error", markup=False)
