"""The commands that look back over stored conversations."""

import json
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option

from supportbot.cli.options import DaysOption, DbOption, FlowsOption, JsonOption
from supportbot.cli.progress import tracked
from supportbot.errors import UnknownConversation
from supportbot.formats.text import one_line

if TYPE_CHECKING:
    from datetime import datetime

    from supportbot.conversation.turn import Turn
    from supportbot.store import Store

T = TypeVar("T")
CsvOption = Annotated[bool, Option("--csv", help="CSV, safe to open in a spreadsheet.")]


def log(
    conversation: Annotated[str | None, Argument(help="Show this one, with its handoffs as a tree.")] = None,
    search: Annotated[str, Option(metavar="WORDS", help="Only those with a turn that has all of these.")] = "",
    limit: Annotated[int, Option(min=1, max=10**9, help="How many to list, the latest first.")] = 50,
    days: DaysOption = None,
    flows: FlowsOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
    as_csv: CsvOption = False,
) -> None:
    """List or search the stored conversations, or show one."""
    from supportbot.conversation.turn import by_turn, turn_from
    from supportbot.reports import tables

    if conversation:
        events = _with_store(flows, db, lambda store: store.events(conversation))
        if not events:
            mention_other_companies(flows, db)
        _show_turns(conversation, [turn_from(conversation, turn) for turn in by_turn(events)], as_json, as_csv)
        return
    found = _with_store(flows, db, lambda store: store.directory.search(limit, search, since_days(days)))
    headers = ["id", "updated", "customer_id", "owner", "turns", "opening"]
    rows = [(c.id, c.updated.isoformat(timespec="seconds"), c.customer_id, c.owner, c.turns, c.opening) for c in found]
    if as_json:
        for row in rows:
            print(json.dumps(dict(zip(headers, row, strict=True))))
    elif as_csv:
        tables.write_csv(headers, rows)
    elif found:
        shown = [
            (
                c.id,
                f"{c.updated.astimezone():%d %b %H:%M}",
                c.customer_id or "",
                c.owner,
                c.turns,
                one_line(c.opening, 50),
            )
            for c in found
        ]
        tables.show(tables.table("", ["Id", "Updated", "Customer", "Owner", "Turns", "Opening"], shown))
    else:
        print("No conversation matches." if search or days else "This bot has no stored conversation yet.")
    if not found:
        mention_other_companies(flows, db)


def _show_turns(conversation: str, turns: "list[Turn]", as_json: bool, as_csv: bool) -> None:
    from supportbot.reports import tables

    if not turns:
        raise UnknownConversation(conversation)
    if as_json:
        for turn in turns:
            print(json.dumps(turn.model_dump(mode="json")))
    elif as_csv:
        said = [[("customer", turn.text)] * bool(turn.text) + [("bot", r.text) for r in turn.replies] for turn in turns]
        rows = [(conversation, *row, turn.owner) for turn, each in zip(turns, said, strict=True) for row in each]
        tables.write_csv(["conversation_id", "speaker", "text", "owner"], rows)
    else:
        tables.show(tables.conversation_tree(conversation, turns))


def stats(
    days: DaysOption = None,
    flows: FlowsOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
    as_csv: CsvOption = False,
) -> None:
    """Sum up the stored conversations. It shows what was solved, what went to a person, and where people left."""
    from supportbot.reports import tables
    from supportbot.reports.stats import Stats
    from supportbot.reports.summary import as_rows, as_tables

    async def count(store: "Store") -> Stats:
        counts = Stats()
        for conversation in tracked(await store.directory.search(None, since=since_days(days)), "Reading"):
            counts.add(await store.events(conversation.id))
        return counts

    summary = _with_store(flows, db, count).summary()
    if as_json:
        print(json.dumps(summary))
    elif as_csv:
        tables.write_csv(["measure", "item", "value"], as_rows(summary))
    else:
        tables.show(*as_tables(summary))
    if not summary["conversations"]:
        mention_other_companies(flows, db)


def mention_other_companies(flows: Path | None, db: str | None) -> None:
    if note := _with_store(flows, db, lambda store: store.directory.other_companies_note()):
        print(note, file=sys.stderr)


def since_days(days: int | None) -> "datetime | None":
    from datetime import UTC, datetime, timedelta

    return datetime.now(UTC) - timedelta(days=days) if days else None


def _with_store(flows: Path | None, db: str | None, work: "Callable[[Store], Awaitable[T]]") -> T:
    import asyncio

    from supportbot.store import existing_store

    async def run() -> T:
        async with existing_store(flows, db) as store:
            return await work(store)

    return asyncio.run(run())
