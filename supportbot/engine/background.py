"""Tasks that outlive whoever started them, and are waited for or ended when the bot closes."""

import asyncio
from collections.abc import Coroutine, Hashable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


class BackgroundTasks:
    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}

    def start(self, work: Coroutine[None, None, T], key: Hashable = None) -> asyncio.Task[T]:
        """Starts the work, unless a task with this key is still running. That task is then returned instead."""
        key = object() if key is None else key
        if (running := self._tasks.get(key)) and not running.done():
            work.close()
            return running
        task = self._tasks[key] = asyncio.create_task(work)
        task.add_done_callback(lambda _: self._tasks.get(key) is task and self._tasks.pop(key))
        return task

    async def finish(self, seconds: float | None = None, keys: Iterable[Hashable] | None = None) -> None:
        if tasks := [self._tasks[key] for key in (self._tasks if keys is None else keys) if key in self._tasks]:
            await asyncio.wait(tasks, timeout=seconds)

    async def cancel(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
