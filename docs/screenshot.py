"""Makes the README's picture by having the README's conversation: `make screenshot`."""

import argparse
import asyncio
import os
import re
import tempfile
from pathlib import Path

from supportbot import Bot, demo
from supportbot.system import paths
from supportbot.tui import ChatApp

CODE = "the mailed code"
MESSAGES = [
    "I was charged twice",
    "dana@example.com",
    CODE,
    "yes please",
    "Also my app crashes on my iPhone",
    "That fixed it",
    "Change my email",
    "dana.w@example.org",
]


async def photograph(size: tuple[int, int]) -> str:
    async with Bot.open(paths.DEMO_FLOWS) as bot:
        app, mailbox = ChatApp(bot, "demo"), demo.Mailbox()
        async with app.run_test(size=size) as pilot:
            app.prompt.cursor_blink = False
            for message in MESSAGES:
                app.prompt.value = mailbox.new_mail()[-1].body[-6:] if message == CODE else message
                await pilot.press("enter")
                await app.workers.wait_for_complete()
            await pilot.pause(0.3)
            # Without the web fonts, so that showing the picture fetches nothing.
            return re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(), flags=re.DOTALL)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=(124, 43), metavar=("COLUMNS", "ROWS"))
    parser.add_argument("--output", type=Path, default=Path(__file__).with_name("chat.svg"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ["SUPPORTBOT_HOME"] = home
        arguments.output.write_text(asyncio.run(photograph(tuple(arguments.size))), encoding="utf-8")
