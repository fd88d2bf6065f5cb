"""The list of escalations. Only the user moves its cursor, which stays on a conversation and not on a row."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from supportbot import Escalation
from supportbot.config.specialist import EMAIL
from supportbot.text import one_line
from supportbot.tui.style import muted, text


@dataclass(frozen=True)
class Row:
    conversation: str
    customer: str
    escalation: Escalation | None = None
    """None while the bot has the conversation."""
    has_written: bool = False

    @classmethod
    def of(cls, escalation: Escalation, has_written: bool) -> "Row":
        context = escalation.handoff.context
        customer = context.facts[EMAIL].value if EMAIL in context.facts else context.customer_id
        return cls(escalation.conversation, str(customer or escalation.conversation), escalation, has_written)


def waited(span: timedelta) -> str:
    minutes = int(span.total_seconds() // 60)
    if minutes < 60:
        return f"{minutes} min" if minutes > 0 else "<1 min"
    return f"{minutes // 60} h {minutes % 60:02}" if minutes < 48 * 60 else f"{span.days} days"


class Queue(OptionList, can_focus=False):
    def __init__(self, staff: str) -> None:
        super().__init__()
        self._staff = staff
        self.rows: dict[str, Row] = {}
        self.border_title = "Queue ↑↓"

    def take(self, queue: Sequence[Row]) -> None:
        """A row that has left the queue keeps its place, until `draw` finds that nobody needs it."""
        rows, queued = list(queue), {row.conversation for row in queue}
        for place, row in enumerate(self.rows.values()):
            if row.conversation not in queued:
                rows.insert(place, replace(row, escalation=None, has_written=False))
        self.rows = {row.conversation: row for row in rows}

    def beside(self, conversation: str, step: int) -> str:
        conversations = list(self.rows)
        return conversations[min(max(conversations.index(conversation) + step, 0), len(conversations) - 1)]

    def draw(self, selected: str | None, drafts: Collection[str]) -> None:
        kept = [*filter(None, [selected]), *drafts]
        self.rows = {name: row for name, row in self.rows.items() if row.escalation or name in kept}
        self.rows |= {name: Row(name, name) for name in kept if name not in self.rows}
        options = [
            Option(self._line(row, name == selected, name in drafts), id=name) for name, row in self.rows.items()
        ]
        scrolled_to = self.scroll_y
        self.set_options(options or [Option(muted("Nobody is waiting. Ctrl+O finds any conversation."), disabled=True)])
        self.scroll_y = scrolled_to
        self.highlighted = list(self.rows).index(selected) if selected else None
        holders = [row.escalation.staff for row in self.rows.values() if row.escalation]
        counts = f"{holders.count(None):,} unclaimed · {holders.count(self._staff):,} yours · {len(holders):,} in all"
        self.border_subtitle = counts if holders else None

    def _line(self, row: Row, is_selected: bool, has_draft: bool) -> Content:
        escalation = row.escalation
        if escalation is None:
            holder = muted("the bot")
        elif escalation.staff is None:
            holder = text("unclaimed", "$text-warning")
        else:
            holder = text("you", "bold $primary") if escalation.staff == self._staff else text(escalation.staff)
        return Content.assemble(
            "▸" if is_selected else " ",
            muted(f"{waited(datetime.now(UTC) - escalation.handoff.at) if escalation else '':>7}  "),
            _column(text(one_line(row.customer), "bold" if is_selected else ""), 20),
            _column(holder, 10),
            text("● wrote  ", "bold $text-success") if row.has_written else "",
            text("✎ draft  ", "$primary") if has_draft else "",
            muted(one_line(escalation.handoff.reason, 200)) if escalation else "",
        )


def _column(content: Content, width: int) -> Content:
    return content.truncate(width, ellipsis=True, pad=True) + "  "
