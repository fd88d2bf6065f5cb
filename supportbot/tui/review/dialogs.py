"""The steps of a lesson: choosing its topic, editing its draft, and seeing what it would alter."""

from collections.abc import Iterator, Sequence
from difflib import unified_diff

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, OptionList, Static, TextArea
from textual.widgets.option_list import Option

from supportbot.config.articles import Section
from supportbot.formats.text import counted, one_line
from supportbot.replay.recording import Recording
from supportbot.review.lessons import Edits
from supportbot.review.preview import Preview
from supportbot.tui.screens import Dialog
from supportbot.tui.style import muted, text
from supportbot.understanding.routing.router import Topic

_TOPICS_SHOWN = 200


def label_of(topic: Topic) -> str:
    return f"“{topic.heading}” in {topic.article}" if isinstance(topic, Section) else str(topic)


class TopicScreen(Dialog[Topic]):
    AUTO_FOCUS = "Input"
    BINDINGS = [Binding("up", "move(-1)", show=False), Binding("down", "move(1)", show=False)]

    def __init__(self, topics: Sequence[Topic]) -> None:
        super().__init__()
        self._topics, self._list = topics, OptionList()

    def compose(self) -> ComposeResult:
        body = Vertical(Input(placeholder="Type to narrow", compact=True), self._list)
        yield self.framed(body, "Teach it to which intent or section?", "Enter chooses · Esc cancels")

    def on_mount(self) -> None:
        self._filter_topics("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._filter_topics(event.value)

    def on_input_submitted(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if self.is_active:
            self.dismiss(self._topics[int(str(event.option_id))])

    def action_move(self, step: int) -> None:
        (self._list.action_cursor_up if step < 0 else self._list.action_cursor_down)()

    def _filter_topics(self, typed: str) -> None:
        labels = enumerate(map(label_of, self._topics))
        fitting = [(at, it) for at, it in labels if all(word in it.lower() for word in typed.lower().split())]
        self._list.set_options(Option(text(label), id=str(at)) for at, label in fitting[:_TOPICS_SHOWN])
        self._list.highlighted = 0 if fitting else None


class DraftScreen(Dialog[str]):
    AUTO_FOCUS = "TextArea"
    BINDINGS = [Binding("ctrl+s", "done", "Preview", priority=True)]

    def __init__(self, title: str, draft: str) -> None:
        super().__init__()
        self._title, self._editor = title, TextArea(draft)

    def compose(self) -> ComposeResult:
        yield self.framed(self._editor, self._title, "Ctrl+S shows what it would alter · Esc cancels")

    def action_done(self) -> None:
        self.dismiss(self._editor.text)


class PreviewScreen(Dialog[bool]):
    # The key is not Enter, which may have been pressed twice to get here.
    BINDINGS = [Binding("s", "dismiss(True)", "Save")]

    def __init__(self, preview: Preview, own: Edits, tried: Sequence[Recording]) -> None:
        """`own` is the lesson's edit without the examples that balance it."""
        super().__init__()
        self._preview, self._own, self._tried = preview, own, tried

    def compose(self) -> ComposeResult:
        body = VerticalScroll(Static(Content("\n").join(self._lines())))
        yield self.framed(body, "Nothing is saved yet", "s saves · ↑↓ scroll · Esc cancels")

    def _lines(self) -> Iterator[Content]:
        changes, tests = self._preview.changes, sum(each.kind == "test" for each in self._tried)
        broken, stored = sum(it.breaks_a_test for it in changes), sum(it.recording.kind == "stored" for it in changes)
        yield text(f"{broken} of {counted(tests, 'test')} would break.", "bold $text-error" if broken else "bold")
        latest = counted(len(self._tried) - tests, "stored conversation")
        yield text(f"{stored} of the latest {latest} would go differently.", "bold")
        for change in changes:
            where = text(f"✗ {change.recording.id} ", "$text-error") if change.breaks_a_test else "• "
            yield Content.assemble(
                where, text(one_line(change.text, 60)), muted(f"\n    {change.before} → "), text(change.after)
            )
        yield from _diff(self._preview.originals, self._own)
        if balancing := [*_diff(self._preview.originals | self._own, self._preview.edits)]:
            yield text("\nAlso, so that other intents keep similar messages they got right:", "bold")
            yield from balancing


def _diff(before: Edits, after: Edits) -> Iterator[Content]:
    for path, new in after.items():
        if new != before[path]:
            yield text(f"\n{path}", "bold $primary")
            for line in [*unified_diff(before[path].splitlines(), new.splitlines(), n=1)][3:]:
                yield text(line.rstrip(), {"+": "$text-success", "-": "$text-error"}.get(line[:1], "$foreground 60%"))
