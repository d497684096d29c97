"""The narrow part of a link: a first-in, first-out queue, drained at a rate or by a trace."""

from abc import ABC, abstractmethod
from collections import deque

from netsim.link.capacity_trace import BYTES_PER_OPPORTUNITY, CapacityTrace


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
        """Queue `size` bytes behind everything else, and return when the last of them leaves."""


class RateBottleneck(Bottleneck):
    def __init__(self, limit: int, bits_per_second: float, overhead: int) -> None:
        super().__init__(limit)
        self._seconds_per_byte = 8 / bits_per_second
        self._overhead = overhead

    def _transmit(self, size: int, now: float) -> float:
        begins = self._departures[-1] if self._departures else now
        return begins + max(0, size + self._overhead) * self._seconds_per_byte


class TraceBottleneck(Bottleneck):
    def __init__(self, limit: int, trace: CapacityTrace, start: float) -> None:
        super().__init__(limit)
        self._trace = trace
        self._start = start
        self._opportunity = 0
        self._bytes_left = BYTES_PER_OPPORTUNITY

    def _transmit(self, size: int, now: float) -> float:
        # Opportunities that passed while the queue was empty are wasted.
        if (earliest := self._trace.first_opportunity_from(now - self._start)) > self._opportunity:
            self._opportunity, self._bytes_left = earliest, BYTES_PER_OPPORTUNITY
        self._bytes_left -= size
        while self._bytes_left < 0:
            self._opportunity += 1
            self._bytes_left += BYTES_PER_OPPORTUNITY
        return max(now, self._start + self._trace.time_of(self._opportunity))
