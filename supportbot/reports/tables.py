"""Tables and trees for a terminal, and CSV for a spreadsheet. No cell is ever read as markup or as a formula."""

import csv
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from supportbot.conversation.handoff import Handoff
from supportbot.conversation.references import as_json
from supportbot.conversation.turn import Turn
from supportbot.formats.text import counted, one_line, printable, spreadsheet_safe

Rows = Iterable[Sequence[object]]
_PIPE_WIDTH = 160


def table(title: str, headers: Sequence[str], rows: Rows) -> Table:
    made = Table(title=title, title_justify="left", title_style="bold", box=None, min_width=len(title), pad_edge=False)
    made.show_header = any(headers)
    for header in headers:
        made.add_column(Text(printable(header)), overflow="fold")
    for row in rows:
        made.add_row(*(Text(printable(str(cell))) for cell in row))
    return made


def show(*parts: RenderableType) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else _PIPE_WIDTH)
    filled = [part for part in parts if not isinstance(part, Table) or part.row_count]
    for index, part in enumerate(filled):
        if index:
            console.line()
        console.print(part)


def write_csv(headers: Sequence[str], rows: Rows) -> None:
    csv.writer(sys.stdout, lineterminator="\n").writerows([headers, *(map(spreadsheet_safe, row) for row in rows)])


def queue_reason(handoff: Handoff, width: int) -> str:
    """An escalation's reason for a narrow column. A limit goes before its action's name, which says less."""
    return one_line(re.sub(r"(?s)^(\S+) is not allowed here: (.+)", r"\2 (\1)", handoff.reason), width)


def conversation_tree(conversation: str, turns: Sequence[Turn]) -> Tree:
    """Draws each message with the handoffs, actions and replies of its turn under it."""
    tree = Tree(Text(printable(conversation), "bold"))
    for turn in turns:
        branch = tree.add(Text(printable(f"{turn.number}. {turn.text or f'({turn.staff}, of the staff)'}"), "bold"))
        nodes: dict[str | None, Tree] = {None: branch}
        for handoff in turn.handoffs:
            nodes[handoff.id] = nodes[handoff.parent_id].add(Text(printable(_headline(handoff)), "cyan"))
            for name, detail in _details(handoff).items():
                if detail:
                    text = ", ".join(detail) if isinstance(detail, list) else as_json(detail)
                    nodes[handoff.id].add(Text(one_line(f"{name}: {text}", 500), "dim"))
        for action in turn.actions:
            inputs = ", ".join(f"{name}={value}" for name, value in action.inputs.items())
            branch.add(Text(one_line(f"{action.name}({inputs}): {action.status}", 200), "yellow"))
        for reply in turn.replies:
            branch.add(Text(f"{reply.agent}: {printable(reply.text)}"))
    return tree


def _headline(handoff: Handoff) -> str:
    about = [handoff.kind if handoff.status == "accepted" else f"{handoff.status} {handoff.kind}"]
    if handoff.service:
        about += [f"{handoff.seconds * 1000:,.0f} ms", counted(handoff.tokens, "token")]
    return (
        f"{handoff.id} {handoff.sender} → {handoff.service or handoff.receiver} ({', '.join(about)}): {handoff.reason}"
    )


def _details(handoff: Handoff) -> dict[str, Any]:
    if handoff.service:
        return handoff.model_dump(include={"result", "open_questions", "error"})
    return handoff.context.model_dump(include={"already_asked", "missing_fields", "open_questions", "advice"})
