"""How fast bytes leave a link's queue: at a rate or by a trace, either of which may change over time."""

import math
from collections.abc import Iterator

from netsim.link.capacity_trace import BYTES_PER_OPPORTUNITY, CapacityTrace
from netsim.link.spec import LinkSpec, periods


class Capacity:
    """It knows the link's steps and schedule in advance, so a queue that waits through one changes speed."""

    def __init__(self, spec: LinkSpec, start: float, schedule_start: float) -> None:
        self._periods = _periods(spec, start, schedule_start)
        _, self._current = next(self._periods)
        self._next_at, self._next = next(self._periods)

    def transmit(self, size: float, time: float) -> float:
        """When the last of `size` bytes leaves, if the first may leave at `time`."""
        finish = self._current.transmit(size, time)
        while self._next_at < finish or self._next_at <= time:
            if self._next_at > time:
                size -= self._current.bytes_in(self._next_at - time)
                time = self._next_at
            self._current = self._next
            self._next_at, self._next = next(self._periods)
            finish = self._current.transmit(size, time)
        return finish


class _Rate:
    def __init__(self, bits_per_second: float) -> None:
        self._seconds_per_byte = 8 / bits_per_second

    def transmit(self, size: float, time: float) -> float:
        return time + size * self._seconds_per_byte

    def bytes_in(self, seconds: float) -> float:
        return seconds / self._seconds_per_byte


class _Trace:
    def __init__(self, trace: CapacityTrace, start: float) -> None:
        self._trace = trace
        self._start = start
        self._opportunity = 0
        self._bytes_left: float = BYTES_PER_OPPORTUNITY
        self._finish = -math.inf

    def transmit(self, size: float, time: float) -> float:
        # Opportunities that passed while the queue was empty are wasted.
        if time > self._finish:
            earliest = self._trace.first_opportunity_from(time - self._start)
            if earliest > self._opportunity:
                self._opportunity, self._bytes_left = earliest, BYTES_PER_OPPORTUNITY
        self._bytes_left -= size
        while self._bytes_left < 0:
            self._opportunity += 1
            self._bytes_left += BYTES_PER_OPPORTUNITY
        self._finish = max(time, self._start + self._trace.time_of(self._opportunity))
        return self._finish

    def bytes_in(self, seconds: float) -> float:
        """A datagram that is waiting for an opportunity when the trace ends is sent again whole."""
        return 0


def _periods(spec: LinkSpec, start: float, schedule_start: float) -> Iterator[tuple[float, _Rate | _Trace]]:
    """Each capacity and the time at which it begins. The last begins at infinity."""
    for since, until, link in periods(spec):
        begins, ends = start if link is spec else schedule_start + since, schedule_start + until
        yield begins, _Trace(link.trace, begins) if link.trace else _Rate(link.rate or math.inf)
        yield from ((begins + time, _Rate(rate)) for time, rate in link.steps if begins + time < ends)
    yield math.inf, _Rate(math.inf)
