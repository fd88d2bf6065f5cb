"""Limits on requests and on open streams, in bounded memory."""

import ipaddress
import math
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from supportbot.server.errors import Refusal

MAX_CALLERS = 50_000


class RateLimit:
    """A token bucket for each caller. It allows `count` requests at once, and refills over `seconds`."""

    def __init__(self, count: int, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._count, self._per_second, self._clock = count, count / seconds, clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, caller: str = "") -> None:
        now = self._clock()
        left, then = self._buckets.pop(caller, (self._count, now))
        left = min(self._count, left + (now - then) * self._per_second)
        self._buckets[caller] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > MAX_CALLERS:
            self._buckets.popitem(last=False)  # This forgets the caller who has been quiet for longest.
        if left < 1:
            raise Refusal("rate_limited", retry_after=math.ceil((1 - left) / self._per_second))


class OpenStreams:
    """Limits the open streams to `most` in all, and to `each` for one caller."""

    def __init__(self, most: int, each: int) -> None:
        self._most, self._each = most, each
        self._by_caller: Counter[str] = Counter()
        self.count = 0

    @contextmanager
    def hold(self, caller: str = "") -> Iterator[None]:
        if self.count >= self._most or self._by_caller[caller] >= self._each:
            raise Refusal("too_many_streams")
        self.count += 1
        self._by_caller[caller] += 1
        try:
            yield
        finally:
            self.count -= 1
            self._by_caller[caller] -= 1
            if not self._by_caller[caller]:
                del self._by_caller[caller]


def network_of(host: str) -> str:
    """Returns what counts as one caller. For IPv6 that is a /64, since a subscriber may use any address in one."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv4Address):
        return str(address)
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
