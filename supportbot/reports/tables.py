"""Tables and trees for a terminal, and CSV for a spreadsheet. Whatever is in a cell stays text."""

import csv
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from supportbot.conversation.turn import Turn
from supportbot.text import one_line, printable, spreadsheet_safe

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


def conversation_tree(conversation: str, turns: Sequence[Turn]) -> Tree:
    """Each message, with the handoffs, actions and replies of its turn under it."""
    tree = Tree(Text(printable(conversation), "bold"))
    for turn in turns:
        branch = tree.add(Text(f"{turn.number}. {one_line(turn.text, 500) if turn.text else '(handed back)'}", "bold"))
        for handoff in turn.handoffs:
            kind = handoff.kind if handoff.status == "accepted" else f"{handoff.status} {handoff.kind}"
            route = f"{handoff.id} {handoff.sender} → {handoff.receiver} ({kind}): {handoff.reason}"
            node = branch.add(Text(printable(route), "cyan"))
            context = handoff.context
            for name in ("already_asked", "missing_fields", "open_questions"):
                if values := getattr(context, name):
                    node.add(Text(printable(f"{name}: {', '.join(values)}"), "dim"))
        for action in turn.actions:
            inputs = ", ".join(f"{name}={value}" for name, value in action.inputs.items())
            branch.add(Text(one_line(f"{action.name}({inputs}): {action.status}", 200), "yellow"))
        for reply in turn.replies:
            branch.add(Text(f"{reply.agent}: {one_line(reply.text, 500)}"))
    return tree
