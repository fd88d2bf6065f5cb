"""The commands for whoever writes the flows."""

import json
import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from supportbot.cli.options import FlowsOption, LanguageOption, ModeOption
from supportbot.cli.progress import progress_bar
from supportbot.errors import SupportbotError
from supportbot.formats.text import counted, printable

DEFAULT_FOLDER = Path("flows")


def init(
    folder: Annotated[Path, Argument(help="An empty or new folder.")] = DEFAULT_FOLDER,
    blank: Annotated[bool, Option("--blank", help="Start with no specialist, instead of the demo's.")] = False,
) -> None:
    """Start a bot of your own, as a copy of the demo."""
    from supportbot.authoring import scaffold

    scaffold.init(folder, blank=blank)
    option = "" if folder == DEFAULT_FOLDER else f" --flows {shlex.quote(str(folder))}"
    print(f"Started a bot in {folder}. To add a specialist: supportbot new shipping{option}")


def new(name: Annotated[str, Argument(help="Such as shipping.")], flows: FlowsOption = None) -> None:
    """Add a specialist, as a commented file to edit."""
    from supportbot.authoring import scaffold

    print(f"Wrote {scaffold.new_specialist(name, flows or DEFAULT_FOLDER)}. Triage knows of it from the file alone.")


def check(flows: FlowsOption = None) -> None:
    """Report every mistake in the flows. It also warns of what is probably not meant, which doesn't fail it."""
    from supportbot.authoring.warnings import warning_lines
    from supportbot.config.loader import load_flows

    loaded = load_flows(flows)
    warnings = warning_lines(loaded)
    for warning in warnings:
        print(warning, file=sys.stderr)
    print(f"{loaded.folder}: no mistakes" + (f", {counted(len(warnings), 'warning')}." if warnings else "."))
    for name, specialist in loaded.specialists.items():
        print(f"  {name}: {', '.join(specialist.intents) or 'no intents'}")
    if len(loaded.by_language) > 1:
        print(f"  languages: {', '.join(loaded.by_language)}")
    if loaded.passages:
        print(f"  {counted(len({passage.article for passage in loaded.passages}), 'help article')}")


def translate(language: LanguageOption = None, flows: FlowsOption = None, mode: ModeOption = None) -> None:
    """Write or update the catalogue of each language. With a key, Claude drafts what is missing, for review."""
    import asyncio

    from supportbot.authoring.translating import Translation
    from supportbot.config.loader import load_flows
    from supportbot.engine.claude_client import checked_mode

    loaded = load_flows(flows, also_in=language, uses_catalogues=False)
    codes = [code for code in [*loaded.by_language][1:] if language in (None, code)]
    if not codes:
        raise SupportbotError(
            "There is no language to translate into. Add one to languages in bot.yaml, after the first."
        )
    for code in codes:
        translation = Translation(loaded, code)
        try:
            has_claude = checked_mode(mode, loaded.settings.claude) != "local"
            if has_claude and (error := asyncio.run(translation.draft(progress_bar(f"Translating into {code}")))):
                print(printable(f"Claude stopped: {error}."), file=sys.stderr)
        finally:
            translation.save()
        print(f"{translation.path}: {len(translation.missing):,} missing, {len(translation.to_review):,} to review.")


def graph(flows: FlowsOption = None) -> None:
    """Print the agents and their handoffs as a Mermaid chart."""
    from supportbot.authoring.graph import mermaid
    from supportbot.config.loader import load_flows

    print(mermaid(load_flows(flows)))


def schema(
    kind: Annotated[Literal["specialist", "bot", "triage", "test"], Argument(help="The kind of file.")] = "specialist",
    markdown: Annotated[bool, Option("--markdown", help="Print the config reference instead.")] = False,
) -> None:
    """Print a JSON Schema for editors."""
    from supportbot.authoring.reference import reference, schema_of

    print(reference().rstrip() if markdown else json.dumps(schema_of(kind), indent=2))
