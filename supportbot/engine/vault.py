"""The values of secret fields, which live only in this process's memory and only for a while."""

import time

from pydantic import JsonValue

KEEP_SECONDS = 30 * 60


class Vault:
    def __init__(self) -> None:
        self._held: dict[str, tuple[float, dict[str, JsonValue]]] = {}

    def keep(self, conversation: str, secrets: dict[str, JsonValue]) -> None:
        if secrets:
            merged = self.of(conversation) | secrets
            self.drop(conversation)  # so that the oldest stays first
            self._held[conversation] = (time.monotonic() + KEEP_SECONDS, merged)

    def of(self, conversation: str) -> dict[str, JsonValue]:
        while self._held and self._held[oldest := next(iter(self._held))][0] < time.monotonic():
            self.drop(oldest)
        return self._held[conversation][1] if conversation in self._held else {}

    def drop(self, conversation: str) -> None:
        self._held.pop(conversation, None)
