"""The review's window: the groups on the left, the chosen group on the right, and a key for each kind of lesson."""

import asyncio
from collections.abc import Callable
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Footer, OptionList, SelectionList, Static
from textual.widgets.option_list import Option

from supportbot import SupportbotError
from supportbot.formats.text import counted, one_line
from supportbot.review.cases import ReviewCase
from supportbot.review.groups import Group
from supportbot.review.lessons import Edits, Lesson
from supportbot.review.session import Review
from supportbot.tui.review.dialogs import DraftScreen, PreviewScreen, TopicScreen, label_of
from supportbot.tui.style import muted, text
from supportbot.tui.window import Themed

GROUPS_SHOWN, MESSAGES_SHOWN = 1_000, 200


class ReviewApp(Themed):
    AUTO_FOCUS = "#groups, .dialog"
    BINDINGS = [
        Binding("y", "learn('likely')", "Teach likely"),
        Binding("t", "learn('other')", "Teach to…"),
        Binding("o", "learn('out')", "Out of scope"),
        Binding("n", "learn('intent')", "New intent"),
        Binding("a", "learn('article')", "Article"),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+q", "quit", show=False, priority=True),
    ]

    def __init__(self, review: Review, *, can_save: bool) -> None:
        super().__init__()
        self._review, self._can_save, self._is_busy = review, can_save, False
        self.groups = review.groups[:GROUPS_SHOWN]
        self._list, self._about, self._status = OptionList(id="groups"), Static(id="about"), Static(id="heading")
        self._messages, self._message = SelectionList[int](id="messages"), Static(id="message")

    def compose(self) -> ComposeResult:
        yield self._status
        whole = VerticalScroll(self._message, id="whole", can_focus=False)
        yield Horizontal(self._list, Vertical(self._about, whole, self._messages, id="group"))
        yield Footer(show_command_palette=False, compact=True)

    def on_mount(self) -> None:
        self._list.border_title, self._messages.border_title = "Groups", "Messages"
        self._messages.border_subtitle = "Tab, then Space leaves one out"
        self._draw(0)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_ready = self._group and not self._is_busy and (parameters != ("likely",) or self._group.likely)
        return True if action != "learn" or is_ready else None

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self._list:
            self._show(self._group)

    def on_selection_list_selection_highlighted(self) -> None:
        self._show_the_message()

    @work
    async def action_learn(self, lesson: str) -> None:
        if not (group := self._group) or self._is_busy:
            return
        left_out = set(range(self._messages.option_count)) - set(self._messages.selected)
        cases = [case for at, case in enumerate(group.cases) if at not in left_out]
        self._is_busy = True
        try:
            if not self._can_save:
                raise SupportbotError("There is no bot of yours here. Start one with: supportbot init --blank")
            if await self._learn(lesson, group, cases):
                at = self.groups.index(group)
                group.cases = [group.cases[row] for row in sorted(left_out)]
                self.groups = [each for each in self.groups if each.cases]
                self._draw(at)
                self.clear_notifications()
                self.notify("Saved.", timeout=2)
        except SupportbotError as error:
            self._show_error(error)
        finally:
            self._is_busy = False
            if self.screen_stack:  # Quitting from a dialog ends up here too, with no screen left.
                self._update_heading()

    async def _learn(self, lesson: str, group: Group, cases: list[ReviewCase]) -> bool:
        lessons = self._review.lessons
        if lesson == "intent":
            return await self._edit("A new intent", lessons.draft_intent(cases, group.likely), lessons.add_intent)
        if lesson == "article":
            return await self._edit("A new article", lessons.draft_article(cases), lessons.add_article)
        if lesson == "out":
            return await self._add_examples(partial(lessons.rule_out, cases))
        topic = group.likely if lesson == "likely" else await self.push_screen_wait(TopicScreen(self._review.topics))
        return topic is not None and await self._add_examples(partial(lessons.teach, cases, topic))

    async def _add_examples(self, lesson: Callable[[], Lesson]) -> bool:
        return await self._preview_and_save(*await asyncio.to_thread(lesson))

    async def _edit(self, title: str, draft: str | None, edits_of: Callable[[str], Edits]) -> bool:
        """The editor opens again with the draft as it was left, if the draft has a mistake or its preview is closed."""
        while draft := await self.push_screen_wait(DraftScreen(title, draft or "")):
            try:
                if await self._preview_and_save(edits_of(draft)):
                    return True
            except SupportbotError as error:
                self._show_error(error)
        return False

    async def _preview_and_save(self, edits: Edits, own: Edits | None = None) -> bool:
        self._update_heading("Trying it on the tests and conversations…")
        preview = await asyncio.to_thread(self._review.preview, edits)
        self._update_heading()
        if not await self.push_screen_wait(PreviewScreen(preview, own or edits, self._review.recordings)):
            return False
        self._update_heading("Saving…")
        await asyncio.to_thread(self._review.save, preview)
        return True

    @property
    def _group(self) -> Group | None:
        at = self._list.highlighted
        return self.groups[at] if at is not None and at < len(self.groups) else None

    def _show_error(self, error: SupportbotError) -> None:
        self.notify(one_line(str(error), 300), title="Not saved", severity="error", markup=False)

    def _update_heading(self, doing: str = "") -> None:
        left = f"{counted(sum(len(it.cases) for it in self.groups), 'message')} in {counted(len(self.groups), 'group')}"
        self._status.update(Content.assemble(("supportbot review  ", "bold"), text(doing, "$accent") or muted(left)))
        self.refresh_bindings()

    def _draw(self, at: int) -> None:
        rows = (
            Content.assemble(text(f"{len(it.cases):>3} ", "bold $primary"), text(one_line(it.cases[0].text)))
            for it in self.groups
        )
        self._list.set_options(map(Option, rows))
        self._list.highlighted = min(at, len(self.groups) - 1) if self.groups else None
        self._show(self._group)
        self._update_heading()

    def _show_the_message(self) -> None:
        """Both lists cut a message to one line, so the highlighted one is shown whole."""
        cases, at = self._group.cases if self._group else [], self._messages.highlighted or 0
        self._message.update(text(cases[at].text if at < len(cases) else ""))

    def _show(self, group: Group | None) -> None:
        self._messages.clear_options()
        self._show_the_message()
        self.refresh_bindings()
        if not group:
            self._about.update(muted("Nothing is left to review."))
            return
        likely = text(label_of(group.likely), "bold") if group.likely else muted("nothing that the bot knows")
        lines = [
            muted("Likely  ") + likely,
            muted(" · ".join(f"{count} {why}" for why, count in group.reasons.items())),
        ]
        lines += [muted("Staff  ") + text(one_line(reply, 110)) for reply in group.staff_replies[:1]]
        self._about.update(Content("\n").join(lines))
        self._messages.add_options(
            (text(one_line(it.text)), at, True) for at, it in enumerate(group.cases[:MESSAGES_SHOWN])
        )
