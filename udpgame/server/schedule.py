"""When each room ticks: at start + n x period, so that lateness never adds up to drift."""

import heapq
import math
from collections.abc import Iterator
from itertools import count

from udpgame.server.events import Counters
from udpgame.server.room import Room

PHASES = 8
"""Rooms are spread over this many instants of their period, so that none waits behind all the others.
More would cost more: each is a wake-up with cold caches."""
FIRST_TICK_SECONDS = 0.25
"""However long the period, whoever wakes a room sees it within this long."""


class Schedule:
    def __init__(self, counters: Counters, now: float) -> None:
        self._counters = counters
        self._epoch = now
        self._order = count()
        self._queue: list[tuple[float, int, Room, float, int]] = []
        self._running: dict[Room, int] = {}

    def __contains__(self, room: Room) -> bool:
        return room in self._running

    def start(self, room: Room, now: float) -> None:
        order = self._running[room] = next(self._order)
        span = min(room.setup.period, FIRST_TICK_SECONDS)
        phase = self._epoch + order % PHASES * span / PHASES
        room.deadline = phase + (math.floor((now - phase) / span) + 1) * span
        heapq.heappush(self._queue, (room.deadline, order, room, room.deadline, 0))

    def stop(self, room: Room) -> None:
        del self._running[room]
        # Filtered at once, or a slow room that is woken over and over would fill the queue.
        self._queue = [entry for entry in self._queue if entry[2] is not room]
        heapq.heapify(self._queue)

    @property
    def deadline(self) -> float:
        return self._queue[0][0] if self._queue else math.inf

    def due(self, now: float) -> Iterator[tuple[Room, float]]:
        """Each room that must tick now, once, with the deadline that it is meeting."""
        while self._queue and self._queue[0][0] <= now:
            deadline, order, room, start, n = self._queue[0]
            period = room.setup.period
            # After a stall the missed ticks are skipped: a burst of them would be unplayable.
            skipped = int((now - deadline) / period)
            self._counters.ticks += 1
            self._counters.ticks_skipped += skipped
            n += skipped + 1
            room.deadline = start + n * period
            heapq.heapreplace(self._queue, (room.deadline, order, room, start, n))
            yield room, deadline
