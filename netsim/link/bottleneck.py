"""The narrow part of a link: a first-in, first-out queue, drained at a rate or by a trace."""

import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence

from netsim.link.capacity_trace import BYTES_PER_OPPORTUNITY, CapacityTrace
from netsim.link.spec import RateStep


class Bottleneck(ABC):
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._departures: deque[float] = deque()

    @property
    def empty_at(self) -> float:
        return self._departures[-1] if self._departures else -math.inf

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
    def __init__(
        self, limit: int, rate: float, steps: Sequence[RateStep], overhead: int, start: float
    ) -> None:
        super().__init__(limit)
        self._seconds_per_byte = 8 / rate
        self._steps = deque(RateStep(start + step.time, step.rate) for step in steps)
        self._overhead = overhead

    def _transmit(self, size: int, now: float) -> float:
        time = max(now, self.empty_at)
        bytes_left: float = max(0, size + self._overhead)
        # The bytes that have not left by the time of a step leave at its rate.
        while self._steps and self._steps[0].time < time + bytes_left * self._seconds_per_byte:
            step = self._steps.popleft()
            if step.time > time:
                bytes_left -= (step.time - time) / self._seconds_per_byte
                time = step.time
            self._seconds_per_byte = 8 / step.rate
        return time + bytes_left * self._seconds_per_byte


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
