"""What a staff member needs to know of a conversation, the most urgent first."""

from collections.abc import Iterable, Iterator, Sequence

from pydantic import JsonValue
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from supportbot import ActionRun, Handoff, Turn
from supportbot.config.base import HUMAN
from supportbot.config.templates import shown
from supportbot.conversation.case import outline
from supportbot.conversation.handoff import IDENTITY
from supportbot.tui.style import Palette, muted, text

ACTIONS_SHOWN = 8


class CasePane(VerticalScroll):
    def __init__(self, palette: Palette) -> None:
        super().__init__()
        self._palette = palette
        self._unknown, self._advice, self._details = Static(id="unknown"), Static(id="advice"), Static(id="details")
        self.border_title = "Case"
        self.clear()

    def compose(self) -> ComposeResult:
        yield from (self._unknown, self._advice, self._details)

    def clear(self) -> None:
        self.escalation: Handoff | None = None
        self._actions: list[tuple[ActionRun, int]] = []
        self._unknown.display = self._advice.display = self._details.display = False

    def show(self, turns: Sequence[Turn]) -> None:
        """Adds the turns that have ended since the last call."""
        for turn in turns:
            for action in turn.actions:  # A repeated action is listed once, with a count.
                times = 1 + sum(times for earlier, times in self._actions if earlier == action)
                self._actions = [*(pair for pair in self._actions if pair[0] != action), (action, times)]
            escalations = [each for each in turn.handoffs if (each.kind, each.status) == ("escalation", "accepted")]
            self.escalation = [self.escalation, *escalations][-1] if turn.owner == HUMAN else None
        unknown = [_call(action) for action, _ in self._actions if action.status == "unknown"]
        advice = self.escalation.context.advice if self.escalation else {}
        _fill(self._unknown, _section("Outcome unknown: check first", unknown, "bold"))
        _fill(self._advice, _section("Advice, for you to judge", _outline(dict(advice))))
        _fill(self._details, self._describe(turns[-1]))

    def _describe(self, latest: Turn) -> Iterator[Content]:
        context = self.escalation and self.escalation.context
        if IDENTITY in latest.already_asked:
            as_whom = f" as customer {context.customer_id}" if context and context.customer_id else ""
            yield text(f"✓ Verified{as_whom}", "$text-success")
        else:
            yield text("✗ Not verified", "$text-warning")
        if self.escalation and context:
            yield from _section(f"Why, from {self.escalation.sender}", [text(self.escalation.reason)])
            yield from _section("Summary", [text(context.summary)])
            yield from _section("Open questions", map(text, context.open_questions))
            yield from _section("Looked up", _outline(context.lookups))
            yield from _section("Missing", [text(", ".join(context.missing_fields))])
        else:
            yield Content.assemble("The bot has this one: ", self._palette.name(latest.owner))
        facts = [Content.assemble(muted(f"{name} "), text(shown(value))) for name, value in latest.facts.items()]
        withheld = [name for name in latest.already_asked if name not in (*latest.facts, IDENTITY)]
        yield from _section("Known", [*facts, *(muted(f"{name} declined or secret") for name in withheld)])
        actions = [
            _call(action) + muted(f" {action.status}{f' ×{times}' if times > 1 else ''}")
            for action, times in self._actions[-ACTIONS_SHOWN:]
        ]
        yield from _section("Latest actions", actions)
        yield from _section("Limits", map(text, context.constraints if context else ()))
        yield from _section("Conversation", [text(latest.conversation)])


def _fill(part: Static, lines: Iterable[Content]) -> None:
    content = Content("\n").join(lines)
    part.update(content)
    part.display = bool(content)


def _section(title: str, lines: Iterable[Content], style: str = "bold $primary") -> list[Content]:
    filled = [line for line in lines if line]
    return [text(title, style), *filled] if filled else []


def _call(action: ActionRun) -> Content:
    inputs = ", ".join(f"{name} {shown(value)}" for name, value in action.inputs.items())
    return text(f"{action.name} ({inputs})" if inputs else action.name)


def _outline(results: dict[str, JsonValue]) -> Iterator[Content]:
    for depth, name, value in outline(results):
        yield Content.assemble(muted(f"{'  ' * depth}{name}{' ' * bool(value)}"), text(value))
