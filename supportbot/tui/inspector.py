"""Beside the chat: who owns it, what is known and who may see that, how messages were read, and each handoff."""

from collections.abc import Iterator, Sequence

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.events import Click
from textual.widgets import OptionList, Static

from supportbot import Bot, Handoff, Turn
from supportbot.config.templates import shown
from supportbot.formats.text import counted, one_line
from supportbot.tui.reading import ReadingScreen, reading_of
from supportbot.tui.screens import HandoffScreen
from supportbot.tui.style import Palette, muted, text

VALUE_CHARACTERS = 60
_OUTCOMES = {"completed": ("✓", "$text-success"), "degraded": ("~", "$text-warning")}


class Inspector(Vertical):
    def __init__(self, bot: Bot, palette: Palette) -> None:
        super().__init__()
        self._bot, self._palette = bot, palette
        self._handoffs: list[Handoff] = []
        self._messages: list[Turn] = []

    def compose(self) -> ComposeResult:
        owner, known, log = Static(id="owner"), VerticalScroll(Static(id="facts"), id="known"), OptionList()
        owner.border_title, known.border_title, log.border_title = "Owner", "Known, and who sees it", "Handoffs"
        read = VerticalScroll(Static(id="reading"), id="read")
        read.border_title, read.border_subtitle = "Read as", "F3 for all"
        yield from (owner, read, known, log)

    def clear(self) -> None:
        self._handoffs, self._messages = [], []
        self.query_one("#reading", Static).update(muted("Nothing yet."))
        self.query_one("#owner", Static).update(self._palette.name("triage"))
        self.query_one("#facts", Static).update(muted("Nothing yet."))
        self.query_one(OptionList).clear_options().border_subtitle = None

    def show(self, turn: Turn) -> None:
        doing = [turn.intent and turn.intent.replace("_", " "), turn.asking and f"asks {turn.asking}"]
        owner = Content.assemble(self._palette.name(turn.owner), *(muted(f" · {part}") for part in doing if part))
        self.query_one("#owner", Static).update(owner)
        known = Content("\n").join(self._known(name, turn) for name in _identity_first(turn.already_asked))
        self.query_one("#facts", Static).update(known or muted("Nothing yet."))
        if turn.text is not None:
            self._messages.append(turn)
            self.query_one("#reading", Static).update(reading_of(turn))
            self.query_one("#read").scroll_home(animate=False)
        if turn.handoffs:
            tree = list(_as_tree(turn.handoffs))
            self._handoffs += [handoff for handoff, _ in tree]
            log = self.query_one(OptionList).add_options(self._entry(handoff, depth) for handoff, depth in tree)
            log.highlighted, log.border_subtitle = len(self._handoffs) - 1, "click to inspect"

    @on(Click, "#reading")
    def open_readings(self) -> None:
        if self._messages:
            self.app.push_screen(ReadingScreen(self._messages))
        else:
            self.notify("There has been no message yet.", timeout=3)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.app.push_screen(HandoffScreen(self._handoffs[event.option_index], self._palette))

    def _known(self, name: str, turn: Turn) -> Content:
        if name == "identity":
            return Content.assemble(muted("identity "), ("✓ verified", "$text-success"))
        if name not in turn.facts:
            return muted(f"{name} declined or secret")
        value = " ".join(shown(turn.facts[name]).split())
        value = value if len(value) <= VALUE_CHARACTERS else f"{value[:VALUE_CHARACTERS]}…"
        agents = self._bot.who_sees(name)
        audience = muted("everyone") if len(agents) > len(self._bot.specialists) else self._palette.names(agents)
        return Content.assemble(muted(f"{name} "), text(value), muted("\n  └ "), audience or muted("staff only"))

    def _entry(self, handoff: Handoff, depth: int) -> Content:
        if handoff.kind == "delegation":
            return self._delegation(handoff, depth)
        lines = [self._palette.route(handoff), muted(handoff.reason)]
        if handoff.status == "accepted" and handoff.context.already_asked:
            lines.append(
                Content.assemble(muted("won't ask "), text(" ".join(_identity_first(handoff.context.already_asked))))
            )
        return Content("\n  ").join(lines)

    def _delegation(self, handoff: Handoff, depth: int) -> Content:
        indent = " " * min(2 * depth, depth + 2)  # Deep chains must leave room for a name.
        mark, colour = _OUTCOMES.get(handoff.status, ("✗", "$text-error"))
        fault = "" if handoff.status == "completed" else ": ".join(filter(None, [handoff.status, handoff.error]))
        details = [
            f"{handoff.seconds * 1000:,.0f} ms",
            counted(handoff.tokens, "token") if handoff.tokens else "",
            fault,
        ]
        return Content.assemble(
            muted(f"{indent}└ "),
            self._palette.name(handoff.receiver, handoff.service),
            (f" {mark}\n", colour),
            muted(f"{indent}  {one_line(' · '.join(filter(None, details)))}"),
        )


def _as_tree(handoffs: Sequence[Handoff], parent: str | None = None, depth: int = 0) -> Iterator[tuple[Handoff, int]]:
    """Yields each handoff with its depth, straight after its parent, even if others ran at the same time."""
    ids = {handoff.id for handoff in handoffs}
    for handoff in handoffs:
        if (handoff.parent_id if handoff.parent_id in ids else None) == parent:
            yield handoff, depth
            yield from _as_tree(handoffs, handoff.id, depth + 1)


def _identity_first(names: list[str]) -> list[str]:
    return sorted(names, key=lambda name: name != "identity")
