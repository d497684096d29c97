"""The one-way delay of a direction, and the least that it has lately been. What lies between is queueing."""

from udpgame.protocol.channel import milliseconds_between

FLOOR_SECONDS = 2.0
"""The least delay is remembered for one or two of these, since clocks drift and routes change."""


class DelayMeter:
    """Delays are in seconds, and count from the first, as the offset between the two clocks is unknown."""

    __slots__ = ("_milliseconds", "_period_ends", "_previous_least", "_transit", "floor", "least")

    def __init__(self) -> None:
        self._transit: int | None = None
        self._milliseconds = 0
        self._period_ends = self._previous_least = 0.0
        self.least = 0.0
        """In the present period."""
        self.floor = 0.0
        """The least in this period and the one before: the path's own delay, with no queue."""

    def measure(self, transit: int, now: float, sending_seconds: float = 0) -> float:
        """The delay of the datagram that had this transit (see channel.py).

        `sending_seconds` is how much of it may be due to the datagram's size. That mostly does not count
        toward a higher floor, or a narrow link would come to look like a wide one that is further away.
        """
        if self._transit is not None and transit != self._transit:
            self._milliseconds += milliseconds_between(transit, self._transit)
        self._transit, delay = transit, self._milliseconds / 1000
        if delay == self.least == self._previous_least:
            return delay
        path = delay - 0.8 * min(sending_seconds, max(0.0, delay - self.floor))
        if now >= self._period_ends:
            self._previous_least, self.least, self._period_ends = self.least, path, now + FLOOR_SECONDS
        self.least = min(self.least, path)
        self.floor = min(self._previous_least, self.least)
        return delay
