"""Forgets one customer among 100,000 SQLite conversations while others chat: python -m benchmarks.erasure"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.peers.crowd import copy_conversation
from benchmarks.shop_audit import SHOP
from supportbot import Bot

SECRET = "zanzibar"


async def run(folder: Path) -> None:
    database = folder / "supportbot.db"
    async with Bot.open(SHOP, database, mode="local") as bot:
        for conversation, text in (("private", f"I want a refund, {SECRET}"), ("model", "I want a refund")):
            await bot.send(text, conversation)
            await bot.send("ORD-000001", conversation)
    copy_conversation(database, "model", 100_000)
    async with Bot.open(SHOP, database, mode="local") as bot:
        await bot.send("I want a refund")  # The first turn of a process is slow.
        for conversation in ("nobody", "private"):
            command = ["-m", "supportbot", "forget", "--flows", SHOP, "--db", database, "--conversation", conversation]
            forgetting, waits = await asyncio.create_subprocess_exec(sys.executable, *map(str, command)), []
            began, log_bytes = time.monotonic(), 0
            while forgetting.returncode is None:
                sent = time.monotonic()
                await bot.send("I want a refund")  # A refusal would end the benchmark.
                waits.append(time.monotonic() - sent)
                log_bytes = max(log_bytes, (folder / "supportbot.db-wal").stat().st_size)
                await asyncio.sleep(0.02)
            print(f"{time.monotonic() - began:.1f} s; {len(waits)} messages, the slowest {max(waits) * 1000:.0f} ms;")
            print(
                f"the log peaked at {log_bytes / 1e6:.0f} MB, beside a file of {database.stat().st_size / 1e6:.0f} MB"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(run(Path(scratch)))
        files = filter(Path.is_file, Path(scratch).iterdir())
        print("Copies left:", sum(file.read_bytes().count(SECRET.encode()) for file in files))
