"""Addresses, and what is counted for each host when limits are applied."""

from collections import Counter, OrderedDict
from typing import Any

Address = tuple[tuple[Any, ...], Any]
"""The peer's socket address, and whatever the driver needs to answer from where it was asked."""


class HostCounts:
    """How many of something each host holds. A host that holds none takes no memory."""

    def __init__(self) -> None:
        self._counts: Counter[str | None] = Counter()

    def __getitem__(self, host: str | None) -> int:
        return self._counts[host]

    def add(self, host: str | None) -> None:
        if host is not None:
            self._counts[host] += 1

    def remove(self, host: str | None) -> None:
        if host is not None:
            self._counts[host] -= 1
            if not self._counts[host]:
                del self._counts[host]


class HostPace:
    """A token bucket for each host, kept as the time at which it will be full again, and only until then."""

    def __init__(self, per_second: float, burst: int) -> None:
        self._interval = 1 / per_second
        self._reserve = (burst - 0.5) / per_second
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def admits(self, host: str | None, now: float) -> bool:
        if host is None:
            return True
        while self._full_at and next(iter(self._full_at.values())) <= now:
            self._full_at.popitem(last=False)
        if (full_at := max(self._full_at.get(host, now), now)) - now > self._reserve:
            return False
        self._full_at[host] = full_at + self._interval
        self._full_at.move_to_end(host)
        return True
