"""The commands for talking to the bot."""

import shlex
import sys
from typing import Annotated

from typer import Option

from supportbot.cli.options import DbOption, FlowsOption, JsonOption, LanguageOption, ModeOption
from supportbot.cli.progress import progress_bar
from supportbot.system import paths


def chat(
    flows: FlowsOption = None,
    db: DbOption = None,
    mode: ModeOption = None,
    conversation: Annotated[str | None, Option(metavar="ID", help="Resume this conversation.")] = None,
    customer: Annotated[str | None, Option(metavar="ID", help="A customer who is already signed in.")] = None,
    language: LanguageOption = None,
    as_json: JsonOption = False,
) -> None:
    """Chat with the bot. It opens the terminal UI, or goes line by line when the input is piped."""
    from supportbot.config.loader import load_flows
    from supportbot.understanding.routing.encoder import start_loading_encoder

    loaded = load_flows(flows, also_in=language)
    start_loading_encoder(loaded)

    import asyncio

    from supportbot import Bot
    from supportbot.engine.inbox import new_id

    async def on_screen() -> None:
        from supportbot.tui import ChatApp, Notices

        with Notices() as notices:
            async with Bot.open(loaded, db, mode=mode, progress=progress_bar("Learning")) as bot:
                app = ChatApp(bot, conversation, customer, notices)
                await app.run_async()
                if app.feed.turns_shown:
                    print(f"To resume, add: --conversation {shlex.quote(app.conversation)}", file=sys.stderr)

    async def through_pipes() -> None:
        from supportbot.cli import pipes

        async with Bot.open(loaded, db, mode=mode, progress=progress_bar("Learning")) as bot:
            await (pipes.chat_in_json if as_json else pipes.chat_in_text)(bot, conversation or new_id(), customer)

    asyncio.run(on_screen() if sys.stdin.isatty() and sys.stdout.isatty() and not as_json else through_pipes())


def reset_demo(db: DbOption = None) -> None:
    """Put the demo company's records back as they were."""
    import asyncio

    from supportbot import Bot
    from supportbot.bot import guide_of

    async def run() -> None:
        async with Bot.open(paths.DEMO_FLOWS, db, mode="local") as bot:
            for customer in guide.reset() if (guide := guide_of(bot)) else ():
                await bot.unlock(customer)

    asyncio.run(run())
    print("The demo company's records are as new.", file=sys.stderr)
