"""The client's estimate of the server's tick, from when snapshots arrive and from the round trip.

The snapshot of tick n arrives at `origin + n * period`. A command must leave one round trip before that
to run in tick n, however the round trip is split between the two directions.
"""

import math

AVERAGING_SECONDS = 0.5
"""Long enough to average out jitter, and short enough to follow a queue that grows."""
RESET_SECONDS = 0.3
"""A snapshot this far from its expected time means that one end paused, so the average starts again."""


class TickClock:
    def __init__(self, tick: int, period: float, round_trip: float, now: float) -> None:
        self.round_trip = round_trip
        self._period = period
        self._origin = now - tick * period
        self._updated_at = now
        self._samples = 1

    def update(self, tick: int, round_trip: float, now: float) -> None:
        """Call this when a snapshot arrives."""
        error = now - self.time_of(tick)
        self._samples = 1 if abs(error) > RESET_SECONDS else self._samples + 1
        weight = max(1 / self._samples, 1 - math.exp((self._updated_at - now) / AVERAGING_SECONDS))
        self._origin += weight * error
        self.round_trip += weight * (round_trip - self.round_trip)
        self._updated_at = now

    def time_of(self, tick: int) -> float:
        """When that tick's snapshot is due."""
        return self._origin + tick * self._period

    def tick_at(self, time: float) -> int:
        """The last tick whose snapshot is due by then."""
        return math.floor((time - self._origin) / self._period + 1e-6)
