"""How agents and outside text are drawn."""

from collections.abc import Iterable

from textual.content import Content
from textual.theme import Theme

from supportbot import Handoff
from supportbot.formats.text import printable

_DARK = ("#c9a5f5", "#6fd3a3", "#6cb8ff", "#f59ac0", "#5fd4dc", "#d6d66a")
_LIGHT = ("#7239b8", "#0d7445", "#0b5fb5", "#b02a66", "#086f78", "#666600")


def _theme(name: str, dark: bool, agents: tuple[str, ...], **colours: str) -> Theme:
    variables = {f"agent-{index}": colour for index, colour in enumerate(agents)}
    return Theme(name, dark=dark, variables=variables, **colours)  # type: ignore[arg-type]


DARK = _theme(
    "supportbot-dark", True, _DARK, primary="#7aa2f7", accent="#e0af68", warning="#e0af68", success="#6fd3a3",
    error="#f7768e",
    foreground="#dde1ea", background="#16181f", surface="#1e212b", panel="#2a2e3c",
)  # fmt: skip
LIGHT = _theme(
    "supportbot-light", False, _LIGHT, primary="#2f5fc4", accent="#9a5b00", warning="#b86e00", success="#0d7445",
    error="#c4314b",
    foreground="#20242e", background="#fbfbfd", surface="#f0f2f7", panel="#dfe3ec",
)  # fmt: skip


def text(value: object, style: str = "") -> Content:
    """All outside text must be drawn through this, so that it is never read as markup or an escape code."""
    return Content.styled(printable(str(value)).expandtabs(4), style)


def muted(value: object) -> Content:
    return text(value, "$foreground 60%")


class Palette:
    """Gives each agent a colour, and draws agents' names and handoffs in those colours."""

    def __init__(self, specialists: Iterable[str]) -> None:
        self.assign(specialists)

    def assign(self, specialists: Iterable[str]) -> None:
        self._colours = {name: f"$agent-{index % len(_DARK)}" for index, name in enumerate(specialists)}
        self._colours["human"] = "$text-warning"

    def name(self, agent: str, label: str | None = None) -> Content:
        label = label or ("a person" if agent == "human" else agent)
        return text(label, f"bold {self._colours.get(agent, '$foreground')}")

    def names(self, agents: Iterable[str]) -> Content:
        return Content(" ").join(text(agent, self._colours.get(agent, "$foreground 80%")) for agent in agents)

    def route(self, handoff: Handoff) -> Content:
        if handoff.kind == "delegation":
            return Content.assemble(self.name(handoff.sender), " asks ", self.name(handoff.receiver))
        arrow = " ✗ " if handoff.status == "refused" else " ↩ " if handoff.kind == "resume" else " → "
        return Content.assemble(self.name(handoff.sender), arrow, self.name(handoff.receiver))
