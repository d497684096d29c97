"""A bound on the memory that datagrams take while they are on their way."""

from collections.abc import Mapping
from heapq import heapify, heappop, heappush

MAX_BYTES = 128_000_000  # enough for a delay of 1 s at nearly 1 Gbit/s
BOOKKEEPING_BYTES = 200
"""Charged for each datagram besides its data, so that a flood of empty ones is bounded too."""


class MemoryLimit:
    """Links that share one share its bytes."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._free = max_bytes
        self._held: list[tuple[float, int]] = []

    def has_room(self, size: int, now: float) -> bool:
        held = self._held
        while held and held[0][0] <= now:
            self._free += heappop(held)[1]
        return size + BOOKKEEPING_BYTES <= self._free

    def hold(self, size: int, until: float) -> None:
        size += BOOKKEEPING_BYTES
        self._free -= size
        heappush(self._held, (until, size))

    def reschedule(self, moved: Mapping[float, float]) -> None:
        self._held = [(moved.get(until, until), size) for until, size in self._held]
        heapify(self._held)
