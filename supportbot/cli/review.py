"""The command that shows what the bot misses, and teaches it."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from supportbot.cli.history import since_days
from supportbot.cli.options import (
    CustomerNames,
    DaysOption,
    DbOption,
    FlowsOption,
    IdColumn,
    JsonOption,
    ReplyColumn,
    SpeakerColumn,
    TextColumn,
    TimeColumn,
)
from supportbot.cli.progress import progress_bar
from supportbot.formats.text import one_line, printable
from supportbot.system import paths

if TYPE_CHECKING:
    from supportbot.review.groups import Group


def review(
    history: Annotated[list[Path] | None, Argument(help="Files or folders of history, in place of the stored.")] = None,
    days: DaysOption = None,
    customer_name: CustomerNames = None,
    text_column: TextColumn = "text",
    speaker_column: SpeakerColumn = "speaker",
    id_column: IdColumn = "conversation_id",
    time_column: TimeColumn = "timestamp",
    reply_column: ReplyColumn = "reply_to",
    flows: FlowsOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Group the messages that the bot missed, and teach it. When the output is piped, it lists the groups."""
    import asyncio
    import tempfile

    from supportbot.config.loader import load_flows
    from supportbot.replay.messages import ColumnNames
    from supportbot.replay.sources import RecordingSources
    from supportbot.review import session
    from supportbot.store import existing_store

    async def gather() -> session.Review:
        if history:
            names = ColumnNames(
                text_column, speaker_column, id_column, tuple(customer_name or ()), time_column, reply_column
            )
            with RecordingSources(names, None) as sources:
                for path in history:
                    sources.add(path)
                sys.stderr.writelines(f"{printable(problem)}\n" for problem in sources.skipped)
                return session.Review(
                    loaded, session.from_history(sources.history, loaded), [], progress_bar("Grouping")
                )
        async with existing_store(loaded, db) as store:
            conversations = [each.id for each in await store.directory.search(None, since=since_days(days))]
            if not conversations and (note := await store.directory.other_companies_note()):
                print(note, file=sys.stderr)
            cases, stored = await session.stored_cases_and_recordings(
                store, conversations, loaded, progress_bar("Reading")
            )
        return session.Review(loaded, cases, stored, progress_bar("Grouping"))

    # A team that has no bot yet must not have its history read by the demo.
    has_no_bot = bool(history) and not flows and not Path("flows").is_dir()
    with tempfile.TemporaryDirectory() as empty_folder:
        loaded = load_flows(empty_folder if has_no_bot else flows, may_be_blank=True)
        found = asyncio.run(gather())
        if not found.groups:
            print("There is nothing to review.", file=sys.stderr)
        elif as_json:
            sys.stdout.writelines(f"{json.dumps(_as_json(group))}\n" for group in found.groups)
        elif sys.stdin.isatty() and sys.stdout.isatty():
            from supportbot.tui.review import ReviewApp

            ReviewApp(found, can_save=not (has_no_bot or paths.is_installed(loaded.folder))).run()
        else:
            from supportbot.reports import tables

            rows = [(len(it.cases), one_line(it.cases[0].text, 80), it.likely or "") for it in found.groups]
            tables.show(tables.table("", ["Messages", "Such as", "Likely"], rows))


def _as_json(group: "Group") -> dict[str, object]:
    return {
        "size": len(group.cases),
        "likely": str(group.likely) if group.likely else None,
        "reasons": group.reasons,
        "messages": [case.text for case in group.cases],
        "staff_replies": group.staff_replies,
    }
