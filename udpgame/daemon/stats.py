"""What the socket loop counts and times, for `udpgame status` and the metrics."""

from bisect import bisect_left
from dataclasses import dataclass, field

BOUNDS = (0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.003, 0.005, 0.0075, 0.01, 0.02, 0.05, 0.1, 0.25, 1.0)
"""The upper edge of each bucket, in seconds. One more bucket holds whatever is longer."""


@dataclass(slots=True)
class Histogram:
    counts: list[int] = field(default_factory=lambda: [0] * (len(BOUNDS) + 1))
    total: float = 0.0
    longest: float = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(BOUNDS, seconds)] += 1
        self.total += seconds
        if seconds > self.longest:
            self.longest = seconds

    def quantile(self, share: float) -> float:
        """A time that at least this share of the samples did not exceed."""
        wanted = share * sum(self.counts)
        for bound, count in zip(BOUNDS, self.counts, strict=False):
            if (wanted := wanted - count) <= 0:
                return min(bound, self.longest)
        return self.longest


@dataclass(slots=True)
class LoopStats:
    received: int = 0
    sent: int = 0
    unsent: int = 0
    """Datagrams that the kernel refused to send: no route, or a full buffer."""
    tick_time: Histogram = field(default_factory=Histogram)
    lateness: Histogram = field(default_factory=Histogram)
    """From a room's deadline until its last snapshot has been sent."""
