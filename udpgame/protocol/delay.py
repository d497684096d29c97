"""The one-way delay of a direction, and the least that it has lately been. What lies between is queueing."""

import math

from udpgame.protocol.channel import milliseconds_between

FLOOR_SECONDS = 2.0
"""The least delay is remembered for one or two of these periods, since clocks drift and routes change."""
EXPLAINED_SHARE = 0.7
"""Under 1, so that the floor follows a longer route even if no small datagram is ever reported."""


class DelayMeter:
    """Delays are in seconds, and count from the first, as the offset between the two clocks is unknown."""

    __slots__ = ("_best", "_milliseconds", "_period_ends", "_previous", "_transit", "floor", "least")

    def __init__(self) -> None:
        self._transit: int | None = None
        self._milliseconds = 0
        self._period_ends = self._previous = 0.0
        self._best = (0.0, 0.0)
        self.least = 0.0
        """In the present period."""
        self.floor = 0.0
        """The path's own delay, with no queue."""

    def measure(self, transit: int, now: float, explained: float = 0) -> float:
        """The delay of the datagram that had this transit (see channel.py).

        `explained` is how much of it may be due to its size and to the sender's own queue. Most of that does
        not count toward a higher floor, or a narrow link would come to look like a wide one further away.
        """
        if self._transit is not None and transit != self._transit:
            self._milliseconds += milliseconds_between(transit, self._transit)
        self._transit, delay = transit, self._milliseconds / 1000
        if delay == self.floor == self.least:
            return delay
        if now >= self._period_ends:
            self._previous, self._period_ends = min(self._best[1], self.least), now + FLOOR_SECONDS
            self._best, self.least = (math.inf, math.inf), math.inf
        # The best evidence is a short delay with little to explain, such as a heartbeat's on an idle link.
        doubt = min(explained, max(0.0, delay - self.floor))
        self._best = min(self._best, (delay + doubt / 4, delay - EXPLAINED_SHARE * doubt))
        self.least = min(self.least, delay)
        self.floor = min(self._previous, self._best[1], self.least)
        return delay
