"""When each room ticks: at start + n x period, so that lateness never adds up to drift."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from udpgame.server.events import Counters

PHASES = 8
"""Rooms are spread over this many instants of their period, so that none waits behind all the others.
More would cost more: each is a wake-up with cold caches."""
FIRST_TICK_SECONDS = 0.25
"""However long the period, the first person to enter a room sees it within this long."""


@dataclass(eq=False, slots=True)
class Ticker:
    """One room's timer."""

    period: float
    deadline: float = math.inf
    """When the next tick is due."""


class Schedule:
    def __init__(self, counters: Counters, now: float) -> None:
        self._counters = counters
        self._epoch = now
        self._order = count()
        self._queue: list[tuple[float, int, Ticker, float, int]] = []

    def start(self, ticker: Ticker, now: float) -> None:
        order = next(self._order)
        span = min(ticker.period, FIRST_TICK_SECONDS)
        phase = self._epoch + order % PHASES * span / PHASES
        ticker.deadline = phase + (math.floor((now - phase) / span) + 1) * span
        heapq.heappush(self._queue, (ticker.deadline, order, ticker, ticker.deadline, 0))

    def stop(self, ticker: Ticker) -> None:
        # Filtered at once, or a slow room that is started over and over would fill the queue.
        self._queue = [entry for entry in self._queue if entry[2] is not ticker]
        heapq.heapify(self._queue)

    @property
    def deadline(self) -> float:
        return self._queue[0][0] if self._queue else math.inf

    def due(self, now: float) -> Iterator[tuple[Ticker, float]]:
        """Each that must tick now, once, with the deadline that it is meeting."""
        while self._queue and self._queue[0][0] <= now:
            deadline, order, ticker, start, n = self._queue[0]
            # After a stall the missed ticks are skipped: a burst of them would be unplayable.
            skipped = int((now - deadline) / ticker.period)
            self._counters.ticks += 1
            self._counters.ticks_skipped += skipped
            n += skipped + 1
            ticker.deadline = start + n * ticker.period
            heapq.heapreplace(self._queue, (ticker.deadline, order, ticker, start, n))
            yield ticker, deadline
