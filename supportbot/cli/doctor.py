"""The command that tries each part that a bot depends on."""

from supportbot.cli.options import DbOption, FlowsOption
from supportbot.errors import SupportbotError
from supportbot.formats.text import printable


def doctor(flows: FlowsOption = None, db: DbOption = None) -> None:
    """Try the flows, the encoder, the database, Chatwoot, MCP tools, and each kind of request to Claude."""
    import asyncio
    import logging

    from supportbot.authoring.diagnosis import diagnose
    from supportbot.authoring.warnings import warning_lines
    from supportbot.config.loader import load_flows

    logging.getLogger("supportbot.engine.claude_client").disabled = True  # The report gives the same errors.

    async def report() -> int:
        loaded, faults = load_flows(flows), 0
        async for finding in diagnose(loaded, db):
            print(printable(f"{'✓' if finding.is_fine else '✗'} {finding.subject}: {finding.detail}"), flush=True)
            faults += not finding.is_fine
        for warning in warning_lines(loaded):
            print(f"! {warning}")
        return faults

    if faults := asyncio.run(report()):
        raise SupportbotError(f"{faults} of these need{'s' * (faults == 1)} attention.")
