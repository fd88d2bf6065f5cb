"""Who in this process is waiting for which change. However many they are, one task watches the database."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager

ESCALATIONS = ""
"""The one topic that is not a conversation's id."""


class Listeners:
    def __init__(self, watch: Callable[[], Coroutine[None, None, None]]) -> None:
        """`watch` calls `wake` for what other processes change. It runs from the first listener on."""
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
