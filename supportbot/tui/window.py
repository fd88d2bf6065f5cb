"""What the chat, the desk and the review share: themes, sizes, and the keys that work on every screen."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from supportbot import Bot
from supportbot.tui.notices import Notices
from supportbot.tui.style import DARK, LIGHT, Palette


class Themed(App[None]):
    CSS_PATH = Path(__file__).with_name("app.tcss")
    TITLE = "supportbot"
    AUTO_FOCUS = "PromptLine, .dialog"
    HORIZONTAL_BREAKPOINTS = [(0, "-tiny"), (64, "-narrow"), (110, "-wide")]
    BINDINGS = [
        Binding("ctrl+t", "light_or_dark", "Theme", show=False),
        Binding("ctrl+q", "quit", "Quit", priority=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = DARK.name

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return DARK.variables

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for node, binding, enabled, _ in screen.active_bindings.values():
            is_ours = node in (self, screen) and hasattr(node, f"action_{binding.action}") and not binding.system
            if is_ours and enabled and binding.description and binding.action != "command_palette":
                yield SystemCommand(binding.description, binding.key, partial(self.run_action, binding.action, node))

    def action_light_or_dark(self) -> None:
        self.theme = LIGHT.name if self.current_theme.dark else DARK.name


class Window(Themed):
    """The base of the chat and the desk, which both work on an open bot."""

    def __init__(self, bot: Bot, notices: Notices | None) -> None:
        super().__init__()
        self.bot, self._notices, self._palette = bot, notices or Notices(), Palette(bot.specialists)
