"""Flow control for one WebSocket: a sliding window of frames that the browser has not yet acknowledged.

TCP accepts far more than a slow link can carry soon, and so does a reverse proxy. Frames would queue there,
and the picture would fall further and further behind. So the browser acknowledges each one.
"""

import math
from collections import deque

FRAME_SECONDS = 1 / 30
"""The window is sized for this rate."""
SPARE_FRAMES = 2
"""Beyond those that fill one round trip. No more than this can be waiting in a queue."""
MAX_FRAMES = 16
SMOOTHING = 1 / 8
"""As for TCP's own estimate of the round trip (RFC 6298)."""


class SendWindow:
    def __init__(self) -> None:
        self._sent_at: deque[float] = deque()
        self._shortest: float | None = None
        self.round_trip: float | None = None

    @property
    def is_open(self) -> bool:
        in_flight = math.ceil((self._shortest or 0) / FRAME_SECONDS)
        return len(self._sent_at) < min(in_flight + SPARE_FRAMES, MAX_FRAMES)

    def sent(self, now: float) -> None:
        self._sent_at.append(now)

    def acknowledged(self, now: float) -> None:
        """Acknowledgements come in order, so this is for the oldest frame."""
        if self._sent_at:
            sample = now - self._sent_at.popleft()
            self._shortest = sample if self._shortest is None else min(self._shortest, sample)
            old = sample if self.round_trip is None else self.round_trip
            self.round_trip = old + SMOOTHING * (sample - old)
