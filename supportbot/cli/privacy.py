"""The commands that erase conversations."""

from typing import Annotated

from typer import Option

from supportbot.cli.history import mention_other_companies
from supportbot.cli.options import DbOption, FlowsOption
from supportbot.errors import SupportbotError
from supportbot.formats.text import counted

DryRunOption = Annotated[bool, Option("--dry-run", help="List what would be erased, and erase nothing.")]


def forget(
    customer: Annotated[str | None, Option(metavar="ID", help="Every conversation of this customer.")] = None,
    email: Annotated[str | None, Option(metavar="ADDRESS", help="Every conversation with this address.")] = None,
    conversation: Annotated[str | None, Option(metavar="ID", help="This one conversation.")] = None,
    dry_run: DryRunOption = False,
    flows: FlowsOption = None,
    db: DbOption = None,
) -> None:
    """Erase a customer or a conversation for good."""
    import asyncio

    from supportbot.store import privacy

    if not (customer or email or conversation):
        raise SupportbotError("Say what to forget: --customer ID, --email ADDRESS or --conversation ID.")
    erasing = privacy.forget(flows, db, customer=customer, email=email, conversation=conversation, dry_run=dry_run)
    erased = asyncio.run(erasing)
    if not erased:
        mention_other_companies(flows, db)
        raise SupportbotError("No conversation of this bot matches. Check the id, --flows and --db.")
    _report(erased, dry_run)


def prune(
    days: Annotated[
        int, Option("--older-than", metavar="DAYS", min=0, max=36_500, help="Days since the last message.")
    ],
    dry_run: DryRunOption = False,
    flows: FlowsOption = None,
    db: DbOption = None,
) -> None:
    """Erase the conversations that have been idle for some days."""
    import asyncio
    from datetime import timedelta

    from supportbot.store import privacy

    erased = asyncio.run(privacy.prune(flows, db, older_than=timedelta(days=days), dry_run=dry_run))
    _report(erased, dry_run)
    if not erased:
        mention_other_companies(flows, db)


def _report(conversations: list[str], dry_run: bool) -> None:
    count = counted(len(conversations), "conversation")
    print("\n".join([f"Would erase {count}:", *conversations]) if dry_run else f"Erased {count}.")
