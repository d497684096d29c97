"""The narrow part of a link: a first-in, first-out queue, drained at a rate or by a trace."""

from abc import ABC, abstractmethod
from collections import deque

from netsim.link.trace import BYTES_PER_CHANCE, Trace


class Bottleneck(ABC):
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._departures: deque[float] = deque()

    def enqueue(self, size: int, now: float) -> float | None:
        """When a datagram that joins the queue now will have left it, or None if the queue is full."""
        departures = self._departures
        while departures and departures[0] <= now:
            departures.popleft()
        if len(departures) >= self._limit:
            return None
        departures.append(self._transmit(size, now))
        return departures[-1]

    @abstractmethod
    def _transmit(self, size: int, now: float) -> float:
        """Spend capacity on `size` bytes, behind everything queued, and say when the last one leaves."""


class RateBottleneck(Bottleneck):
    def __init__(self, limit: int, bits_per_second: float, overhead: int) -> None:
        super().__init__(limit)
        self._seconds_per_byte = 8 / bits_per_second
        self._overhead = overhead

    def _transmit(self, size: int, now: float) -> float:
        turn = self._departures[-1] if self._departures else now
        return turn + max(0, size + self._overhead) * self._seconds_per_byte


class TraceBottleneck(Bottleneck):
    def __init__(self, limit: int, trace: Trace, start: float) -> None:
        super().__init__(limit)
        self._trace = trace
        self._start = start
        self._chance = 0
        self._bytes_left = BYTES_PER_CHANCE

    def _transmit(self, size: int, now: float) -> float:
        # Chances that passed while the queue was empty are gone, with whatever they had left.
        if (earliest := self._trace.first_chance_from(now - self._start)) > self._chance:
            self._chance, self._bytes_left = earliest, BYTES_PER_CHANCE
        self._bytes_left -= size
        while self._bytes_left < 0:
            self._chance += 1
            self._bytes_left += BYTES_PER_CHANCE
        return max(now, self._start + self._trace.time_of(self._chance))
