"""The command for staff."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from supportbot.cli.options import DbOption, FlowsOption, JsonOption

if TYPE_CHECKING:
    from supportbot.store import Escalation


def desk(
    staff: Annotated[str | None, Option(metavar="NAME", help="Who you are. By default your login name.")] = None,
    flows: FlowsOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer the conversations that need a person. When the output is piped, it lists them."""
    import asyncio

    from supportbot.engine.desk import login_name
    from supportbot.store import existing_store, open_store

    async def on_screen() -> None:
        from supportbot import Bot
        from supportbot.engine.intake import check_ids
        from supportbot.tui import DeskApp, Notices

        check_ids(staff=staff)
        with Notices() as notices:
            async with Bot.open(flows, db, desk_only=True) as bot:
                async with open_store(db, bot.company) as store:
                    note = await store.directory.other_companies_note()
                await DeskApp(bot, staff or login_name(), notices, note).run_async()

    async def as_a_list() -> None:
        async with existing_store(flows, db) as store:
            queue = await store.directory.escalations()
            note = "" if queue else await store.directory.other_companies_note()
        if as_json:
            sys.stdout.writelines(f"{json.dumps(each.model_dump(mode='json'))}\n" for each in queue)
        else:
            _print_table(queue, store.name)
        if note:
            print(note, file=sys.stderr)

    asyncio.run(on_screen() if sys.stdin.isatty() and sys.stdout.isatty() and not as_json else as_a_list())


def _print_table(queue: "list[Escalation]", database: str) -> None:
    from supportbot.reports import tables

    rows = [
        (
            each.conversation,
            f"{each.handoff.at.astimezone():%d %b %H:%M}",
            each.staff or "",
            "yes" if each.has_written else "",
            tables.queue_reason(each.handoff, 70),
        )
        for each in queue
    ]
    if rows:
        tables.show(tables.table("", ["Conversation", "Since", "Claimed by", "Wrote since", "Reason"], rows))
    else:
        print(f"Nobody is waiting for this bot in {database}.", file=sys.stderr)
