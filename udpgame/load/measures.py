"""What a load test counts, all of it as the clients see it."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(slots=True)
class Measures:
    snapshots: int = 0
    commands_sent: int = 0
    confirmations: "array[float]" = field(default_factory=lambda: array("f"))
    """Seconds from sending a command until a snapshot acknowledged it, or a later one."""
    lateness: "array[float]" = field(default_factory=lambda: array("f"))
    """For each tick of each room, seconds from its deadline until the last player had its snapshot."""


class RoomClock:
    """Works out a room's deadlines from outside: they are a period apart, and no snapshot comes early."""

    __slots__ = ("_deadline", "_first", "_last", "_tick", "period")

    def __init__(self) -> None:
        self.period = 1.0
        self._tick = 0
        self._deadline = self._first = self._last = 0.0

    def note(self, tick: int, measures: Measures, now: float) -> None:
        if tick > self._tick:
            if self._tick:
                measures.lateness.append(self._last - self._deadline)
                skipped = int((self._first - self._deadline) / self.period)
                self._deadline = min(now, self._deadline + (tick - self._tick + skipped) * self.period)
            else:
                self._deadline = now
            self._tick, self._first = tick, now
        self._last = now


def percentiles(seconds: Sequence[float]) -> dict[str, float] | None:
    """In milliseconds."""
    ordered = sorted(seconds)
    shares = {"p50": 0.5, "p95": 0.95, "p99": 0.99, "max": 1.0}
    if not ordered:
        return None
    return {name: round(1000 * ordered[int(share * (len(ordered) - 1))], 2) for name, share in shares.items()}
