"""A bound on the memory that datagrams take while they are on their way."""

from collections.abc import Mapping
from heapq import heapify, heappop, heappush

MAX_BYTES = 128_000_000  # enough for a delay of 1 s at nearly 1 Gbit/s
BOOKKEEPING_BYTES = 200
"""Charged for each datagram besides its data, so that a flood of empty ones is bounded too."""
_BATCH_BYTES = 100_000


class MemoryLimit:
    """Links that share one share its bytes.

    For speed, a link makes no call for a datagram that fits in `room`. It subtracts the datagram's cost, and
    adds its arrival time and size to `batch`.
    """

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self.room = -1
        self._free = max_bytes
        self.batch: list[tuple[float, int]] = []
        self._held: list[tuple[float, int]] = []

    def make_room(self, size: int, now: float) -> bool:
        """Release what has arrived. Returns whether a datagram of this size fits."""
        held = self._held
        for datagram in self.batch:
            if datagram[0] > now:
                self._free -= datagram[1] + BOOKKEEPING_BYTES
                heappush(held, datagram)
        self.batch.clear()
        while held and held[0][0] <= now:
            self._free += heappop(held)[1] + BOOKKEEPING_BYTES
        self.room = min(self._free - BOOKKEEPING_BYTES, _BATCH_BYTES)
        return size + BOOKKEEPING_BYTES <= self._free

    def reschedule(self, moved: Mapping[float, float]) -> None:
        self.batch = [(moved.get(until, until), size) for until, size in self.batch]
        self._held = [(moved.get(until, until), size) for until, size in self._held]
        heapify(self._held)
