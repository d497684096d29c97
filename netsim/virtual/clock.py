"""Virtual time, and the datagrams that will arrive as it passes."""

import heapq
import math
from collections.abc import Callable, Mapping
from itertools import count

from netsim.link.model import Link

_FREE_READINGS = 10_000
_READING_SECONDS = 10e-6
"""After so many readings with no wait, each takes about as long as a real iteration of the loop. Otherwise a
program that polls the clock, or trades datagrams over a link with no delay, would never see time pass."""


class Clock:
    """asyncio's timers are not used for arrivals, because they do not keep equal times in order."""

    def __init__(self) -> None:
        self.now = 0.0
        self._arrivals: list[tuple[float, int, Link | None, Callable[[], None]]] = []
        self._order = count()
        self._readings = 0

    def read(self) -> float:
        """The time, for the simulated program."""
        self._readings += 1
        if self._readings > _FREE_READINGS:
            self.now += _READING_SECONDS
        return self.now

    @property
    def next_arrival(self) -> float:
        return self._arrivals[0][0] if self._arrivals else math.inf

    def schedule(self, time: float, link: Link | None, arrive: Callable[[], None]) -> None:
        heapq.heappush(self._arrivals, (time, next(self._order), link, arrive))

    def reschedule(self, changed: Link, moved: Mapping[float, float]) -> None:
        """`moved` is what `Link.change` returned."""
        self._arrivals = sorted(
            (moved.get(time, time) if link is changed else time, order, link, arrive)
            for time, order, link, arrive in self._arrivals
        )

    def advance_to(self, time: float) -> None:
        if time > self.now:
            self.now, self._readings = time, 0
        while self._arrivals and self._arrivals[0][0] <= self.now:
            heapq.heappop(self._arrivals)[3]()
