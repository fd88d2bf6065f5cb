"""The values of secret fields, which live only in this process's memory and only for a while."""

import time
from collections.abc import Mapping

from pydantic import JsonValue

KEEP_SECONDS = 30 * 60


class SecretVault:
    """Each value is filed under the mask that stands for it in the state, so a replaced value is never found."""

    def __init__(self) -> None:
        self._held: dict[tuple[str, str, str], tuple[float, JsonValue]] = {}

    def keep(self, conversation: str, mask: str, secrets: Mapping[str, JsonValue]) -> None:
        self._drop_expired()
        for field, value in secrets.items():
            self._held[conversation, field, mask] = (time.monotonic() + KEEP_SECONDS, value)

    def values_for(self, conversation: str, inputs: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
        """The real values of those inputs that are masks, as far as they are still held."""
        self._drop_expired()
        keys = {field: (conversation, field, str(mask)) for field, mask in inputs.items()}
        return {field: self._held[key][1] for field, key in keys.items() if key in self._held}

    def _drop_expired(self) -> None:
        while self._held and self._held[oldest := next(iter(self._held))][0] < time.monotonic():
            del self._held[oldest]
