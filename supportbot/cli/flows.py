"""The commands for whoever writes the flows."""

from supportbot import paths
from supportbot.cli.options import FlowsOption


def check(flows: FlowsOption = None) -> None:
    """Report every mistake in the flows."""
    from supportbot.config.loader import load_flows

    loaded = load_flows(paths.flows(flows))
    print(f"{loaded.folder}: no mistakes.")
    for name, specialist in loaded.specialists.items():
        print(f"  {name}: {', '.join(specialist.intents) or 'no intents'}")
