"""The commands for talking to the bot."""

import sys
from typing import Annotated

from typer import Option

from supportbot.cli.options import DbOption, FlowsOption, JsonOption, ModeOption


def chat(
    flows: FlowsOption = None,
    db: DbOption = None,
    mode: ModeOption = None,
    conversation: Annotated[str | None, Option(metavar="ID", help="Resume this conversation.")] = None,
    customer: Annotated[str | None, Option(metavar="ID", help="A customer who is already signed in.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Chat with the bot: in the terminal UI, or line by line when the input is piped."""
    import asyncio

    from supportbot import Bot
    from supportbot.cli import pipes

    async def run() -> None:
        async with Bot.open(flows, db) as bot:
            if as_json:
                await pipes.chat_in_json(bot, conversation, customer)
            elif sys.stdin.isatty() and sys.stdout.isatty():
                from supportbot.tui import ChatApp

                await ChatApp(bot, conversation=conversation, customer=customer).run_async()
            else:
                await pipes.chat_in_text(bot, conversation, customer)

    asyncio.run(run())


def reset_demo() -> None:
    """Put the demo company's records back as they were."""
    from supportbot import demo

    demo.reset()
    print("The demo company's records are as new.", file=sys.stderr)
