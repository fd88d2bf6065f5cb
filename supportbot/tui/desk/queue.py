"""The list of escalations. Only the user moves its cursor, which stays on a conversation and not on a row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from textwrap import wrap
from typing import Literal

from textual.content import Content
from textual.events import Click
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from supportbot import Escalation
from supportbot.config.specialist import EMAIL
from supportbot.formats.text import one_line
from supportbot.reports.tables import queue_reason
from supportbot.tui.style import muted, text

EMPTY = "Nobody is waiting. Ctrl+O finds any conversation."


@dataclass(frozen=True)
class QueueRow:
    conversation: str
    customer: str
    escalation: Escalation | None = None
    """This is None while the bot has the conversation."""
    ending: Literal["done", "erased"] | None = None
    """How it left the queue, if it has."""

    @classmethod
    def of(cls, escalation: Escalation) -> "QueueRow":
        context = escalation.handoff.context
        customer = context.facts[EMAIL].value if EMAIL in context.facts else context.customer_id
        return cls(escalation.conversation, str(customer or escalation.conversation), escalation)


def waited(span: timedelta) -> str:
    minutes = int(span.total_seconds() // 60)
    if minutes < 60:
        return f"{minutes} min" if minutes > 0 else "<1 min"
    return f"{minutes // 60} h {minutes % 60:02}" if minutes < 48 * 60 else f"{span.days} days"


class QueueList(ScrollView, can_focus=False):
    """Draws only the rows in view: an OptionList measures them all at each change, which is slow for a backlog."""

    COMPONENT_CLASSES = {"queue--selected"}

    @dataclass
    class Clicked(Message):
        conversation: str

    def __init__(self, staff: str, note_if_empty: str) -> None:
        super().__init__()
        self._staff, self._note_if_empty = staff, note_if_empty
        self.rows: dict[str, QueueRow] = {}
        self._selected: str | None = None
        self._drafts: Collection[str] = ()
        self.border_title = "Queue ↑↓"

    def take(self, queue: Sequence[QueueRow]) -> None:
        """A row that has left the queue keeps its place for as long as it is selected or has a draft."""
        rows, queued = list(queue), {row.conversation for row in queue}
        for place, row in enumerate(self.rows.values()):
            if row.conversation not in queued:
                rows.insert(place, replace(row, escalation=None, ending="done") if row.escalation else row)
        self.rows = {row.conversation: row for row in rows}

    def mark_erased(self, conversation: str) -> None:
        if conversation in self.rows:
            self.rows[conversation] = QueueRow(conversation, conversation, ending="erased")

    def neighbour_of(self, conversation: str, step: int) -> str:
        conversations = list(self.rows)
        return conversations[min(max(conversations.index(conversation) + step, 0), len(conversations) - 1)]

    def draw(self, selected: str | None, drafts: Collection[str]) -> None:
        kept = [*filter(None, [selected]), *drafts]
        self.rows = {name: row for name, row in self.rows.items() if row.escalation or name in kept}
        self.rows |= {name: QueueRow(name, name) for name in kept if name not in self.rows}
        self.virtual_size = Size(0, len(self.rows))
        if selected and selected != self._selected:
            self.call_after_refresh(self._scroll_to_the_cursor)
        self._selected, self._drafts = selected, drafts
        self.refresh()
        holders = [row.escalation.staff for row in self.rows.values() if row.escalation]
        counts = f"{holders.count(None):,} unclaimed · {holders.count(self._staff):,} yours · {len(holders):,} in all"
        self.border_subtitle = counts if holders else None

    def _scroll_to_the_cursor(self) -> None:
        if self._selected:
            self.scroll_to_region(Region(0, list(self.rows).index(self._selected), 1, 1), animate=False, force=True)

    def _row_at(self, y: int) -> QueueRow | None:
        return next(islice(self.rows.values(), self.scroll_offset.y + y, None), None)

    def on_click(self, event: Click) -> None:
        if (offset := event.get_content_offset(self)) is not None and (row := self._row_at(offset.y)):
            self.post_message(self.Clicked(row.conversation))

    def render_line(self, y: int) -> Strip:
        row, width = self._row_at(y), self.scrollable_content_region.width
        line = self.line(row) if row else muted("" if self.rows else self._line_when_empty(y, width))
        is_selected = row is not None and row.conversation == self._selected
        style = self.get_visual_style("queue--selected") if is_selected else self.visual_style
        return Visual.to_strips(self, line.truncate(width, ellipsis=True, pad=True), width, 1, style)[0]

    def _line_when_empty(self, y: int, width: int) -> str:
        lines = [EMPTY, *wrap(self._note_if_empty, max(width - 1, 1))]
        return f" {lines[y]}" if y < len(lines) else ""

    def line(self, row: QueueRow) -> Content:
        escalation, is_selected = row.escalation, row.conversation == self._selected
        if row.ending == "done":
            holder = text("✓ done", "$text-success")
        elif escalation is None:
            holder = muted(row.ending or "the bot")
        elif escalation.staff is None:
            holder = text("unclaimed", "$text-warning")
        else:
            holder = text("you", "bold $primary") if escalation.staff == self._staff else text(escalation.staff)
        return Content.assemble(
            "▸" if is_selected else " ",
            muted(f"{waited(datetime.now(UTC) - escalation.handoff.at) if escalation else '':>7}  "),
            _column(text(one_line(row.customer), "bold" if is_selected else ""), 20),
            _column(holder, 10),
            text("● wrote  ", "bold $text-success") if escalation and escalation.has_written else "",
            muted("○ unread  ") if escalation and escalation.is_read is False else "",
            text("✎ draft  ", "$primary") if row.conversation in self._drafts else "",
            muted(queue_reason(escalation.handoff, 200)) if escalation else "",
        )


def _column(content: Content, width: int) -> Content:
    return content.truncate(width, ellipsis=True, pad=True) + "  "
