"""Wakes the tasks of this process that wait for a change. However many they are, one task watches the database."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager

ESCALATIONS = ""
"""This topic stands for the queue of escalations. Every other topic is a conversation's id."""


class Listeners:
    def __init__(self, watch: Callable[[], Coroutine[None, None, None]]) -> None:
        """`watch` is started with the first listener, and must call `wake` for what other processes change."""
        self._watch = watch
        self._watching: asyncio.Task[None] | None = None
        self._events: dict[str, set[asyncio.Event]] = {}

    @property
    def topics(self) -> list[str]:
        return list(self._events)

    @asynccontextmanager
    async def listen(self, topic: str) -> AsyncIterator[asyncio.Event]:
        self._watching = self._watching or asyncio.create_task(self._watch())
        changed, events = asyncio.Event(), self._events.setdefault(topic, set())
        events.add(changed)
        try:
            yield changed
        finally:
            events.remove(changed)
            if not events:
                del self._events[topic]

    def wake(self, topics: Iterable[str]) -> None:
        for topic in topics:
            for changed in self._events.get(topic, ()):
                changed.set()

    def close(self) -> None:
        if self._watching:
            self._watching.cancel()
