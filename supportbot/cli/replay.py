"""The commands that replay conversations, and that turn one into a test."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from supportbot.cli.options import (
    CustomerNames,
    DbOption,
    FlowsOption,
    IdColumn,
    JsonOption,
    ModeOption,
    ReplyColumn,
    SpeakerColumn,
    TextColumn,
    TimeColumn,
)
from supportbot.cli.progress import progress_bar
from supportbot.errors import SupportbotError
from supportbot.formats.text import counted

if TYPE_CHECKING:
    from supportbot.replay.player import Player
    from supportbot.replay.report import Report
    from supportbot.replay.sources import RecordingSources

DIFFERED = 1
MOST_LISTED = 20  # With more stored conversations than this, only those that differ are listed.


def replay(
    sources: Annotated[list[str] | None, Argument(help="Files, folders, or the ids of stored conversations.")] = None,
    everything: Annotated[bool, Option("--all", help="Every stored conversation of this bot.")] = False,
    wording: Annotated[bool, Option("--wording", help="Count a change of wording as a difference.")] = False,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    call_claude: Annotated[bool, Option("--call-claude", help="Ask Claude afresh, at the usual cost.")] = False,
    customer: Annotated[str | None, Option(metavar="ID", help="Transcripts: take the customer as signed in.")] = None,
    customer_name: CustomerNames = None,
    text_column: TextColumn = "text",
    speaker_column: SpeakerColumn = "speaker",
    id_column: IdColumn = "conversation_id",
    time_column: TimeColumn = "timestamp",
    reply_column: ReplyColumn = "reply_to",
    flows: FlowsOption = None,
    db: DbOption = None,
    mode: ModeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run recorded conversations through today's flows. With no arguments, run the bot's conversation tests."""
    import asyncio
    from contextlib import AsyncExitStack, aclosing

    from supportbot.config.loader import load_flows
    from supportbot.engine.claude_client import ClaudeClient, checked_mode
    from supportbot.replay.messages import ColumnNames
    from supportbot.replay.player import Player
    from supportbot.replay.report import Report
    from supportbot.replay.sources import RecordingSources, tests_folder
    from supportbot.store import NoStore, existing_store
    from supportbot.understanding.reading.reader import Reader

    loaded, report = load_flows(flows), Report(junit=junit is not None)
    if not sources and not everything and not tests_folder(loaded).is_dir():
        raise SupportbotError(f"There are no tests in {tests_folder(loaded)}. Write one with `supportbot export`.")
    given = sources or ([] if everything else [str(tests_folder(loaded))])
    ids = [source for source in given if not Path(source[:1000]).exists()]
    names = ColumnNames(text_column, speaker_column, id_column, tuple(customer_name or ()), time_column, reply_column)
    skipped: list[str] = []

    async def run() -> None:
        async with AsyncExitStack() as stack:
            found = stack.enter_context(RecordingSources(names, customer))
            if ids or everything:
                try:
                    store = await stack.enter_async_context(existing_store(loaded, db))
                except NoStore as error:
                    if ids:
                        raise SupportbotError(f"'{ids[0]}' is neither a file nor a stored conversation.") from error
                    raise
                if unknown := [each for each in ids if not (await store.state(each)).turns]:
                    raise SupportbotError(f"'{unknown[0]}' is neither a file nor a stored conversation of this bot.")
                found.add_stored(
                    store, [each.id for each in reversed(await store.directory.search(None))] if everything else ids
                )
            for source in (each for each in given if each not in ids):
                found.add(Path(source))
            skipped.extend(found.skipped)
            if not len(found):
                nothing = "No customer wrote in those files." if given else "This bot has no stored conversation yet."
                raise SupportbotError("\n".join(skipped) or nothing)
            model = (
                await stack.enter_async_context(aclosing(ClaudeClient(loaded.settings.claude))) if call_claude else None
            )
            chosen = checked_mode(mode or "hybrid", loaded.settings.claude) if call_claude else mode
            reader = Reader.for_flows(loaded, progress_bar("Learning the examples"))
            await _play_all(found, Player(reader, mode=chosen, model=model, wording=wording), report, as_json)

    asyncio.run(run())
    print(f"\n{report.summary()}", file=sys.stderr if as_json else sys.stdout)
    if junit:
        report.write_junit(junit)
    if skipped:
        raise SupportbotError("\n".join([*skipped, f"{counted(len(skipped), 'file')} could not be read."]))
    raise Exit(DIFFERED if report.differed else 0)


async def _play_all(sources: "RecordingSources", player: "Player", report: "Report", as_json: bool) -> None:
    advance, total = progress_bar("Replaying"), len(sources)
    async for recording in sources.recordings():
        turns = [replayed async for replayed in player.play(recording)]
        text = report.add(recording, turns)
        if sys.stderr.isatty():
            print("\x1b[K", end="", file=sys.stderr, flush=True)  # This erases the bar, which is drawn again below.
        is_one_of_many = recording.kind == "stored" and total > MOST_LISTED
        if not as_json and (not is_one_of_many or any(replayed.differences for replayed in turns)):
            print(text)
        for each in (replayed for replayed in turns if as_json and replayed.turn.text is not None):
            print(json.dumps(each.turn.model_dump(mode="json") | each.model_dump(mode="json", exclude={"turn"})))
        advance(report.verdicts.total(), total)


def export(
    conversation: Annotated[str, Argument(help="The id of a stored conversation.")],
    output: Annotated[str | None, Option("--output", "-o", metavar="FILE", help="Where to, or - to print it.")] = None,
    flows: FlowsOption = None,
    db: DbOption = None,
) -> None:
    """Write a stored conversation as a test. By default it goes among the bot's own."""
    import asyncio

    from supportbot.config.loader import load_flows
    from supportbot.replay.sources import save_test
    from supportbot.replay.stored import stored_recording
    from supportbot.replay.trimming import trimmed
    from supportbot.replay.yaml_tests import as_yaml
    from supportbot.store import existing_store
    from supportbot.understanding.reading.reader import Reader

    loaded = load_flows(flows)

    async def run() -> None:
        async with existing_store(loaded, db) as store:
            recording = await trimmed(await stored_recording(store, conversation), Reader.for_flows(loaded))
        if output == "-":
            print(as_yaml(recording), end="")
        else:
            path = save_test(recording, loaded, Path(output) if output else None)
            print(f"Wrote {path}. It holds what the customer wrote, so read it before you share it.", file=sys.stderr)

    asyncio.run(run())
