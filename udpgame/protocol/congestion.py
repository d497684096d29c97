"""Telling a queue from jitter. Both raise the delay, but jitter zigzags and a queue stays."""

from udpgame.protocol.channel import milliseconds_between

QUEUE_MILLISECONDS = 20
"""Delay above the path's least that is never called a queue: a busy process is late by this much."""
JITTERS_ALLOWED = 3
"""This many mean swings are allowed on top. With 2, plain jitter was often taken for a queue."""
SWINGS_AVERAGED = 16
"""As in RFC 3550's measure of jitter."""
FLOOR_DRIFT = 2.0
"""Milliseconds a second by which the least delay is forgotten, since clocks drift and routes change."""


class CongestionDetector:
    """All its measures are in milliseconds."""

    __slots__ = ("_change", "_changed_at", "_excess", "_height", "_jitter", "_swings", "_transit")

    def __init__(self) -> None:
        self._transit: int | None = None
        self._change = self._swings = 0
        self._changed_at = 0.0
        self._height = 0.0  # The latest delay, above the least.
        self._jitter = 0.0
        self._excess = 0.0  # Summed over the reports in a row that were higher than jitter explains.

    @property
    def suspected(self) -> bool:
        """Not proof of a queue, but a bad moment to send more."""
        return self._height > QUEUE_MILLISECONDS + self._jitter

    def measure(self, transit: int, now: float) -> bool:
        """Whether there is a queue, given the newest transit that the peer reports."""
        previous, self._transit = self._transit, transit
        if previous is None:
            self._changed_at = now
            return False
        if transit == previous and not self._excess:
            return False
        change = milliseconds_between(transit, previous)
        self._height = max(0.0, self._height + change - FLOOR_DRIFT * (now - self._changed_at))
        self._changed_at = now
        # Only a reversal counts as jitter. Otherwise a queue, as it filled or drained, would excuse itself.
        if change * self._change < 0:
            self._swings += 1
            swing = min(abs(change), abs(self._change))
            self._jitter += (swing - self._jitter) / min(self._swings, SWINGS_AVERAGED)
        self._change = change or self._change

        allowed = QUEUE_MILLISECONDS + JITTERS_ALLOWED * self._jitter
        if self._height <= allowed:
            self._excess = 0.0
        elif change:
            self._excess += self._height - allowed
        return self._excess > allowed
