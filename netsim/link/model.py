"""One direction of a link. Given a datagram and the time, it returns when that arrives, or why it does not.

duplicate -> loss -> mtu -> outage -> limit -> corrupt -> unless reordered: delay -> rate or trace -> slot
"""

import math
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from netsim.link.capacity import Capacity
from netsim.link.impairments import Impairments, duplications, impairments
from netsim.link.memory import BOOKKEEPING_BYTES, MemoryLimit
from netsim.link.queue import Queue
from netsim.link.spec import LinkSpec, has_queue

Cause = Literal["loss", "mtu", "outage", "queue", "memory"]
CAUSES: tuple[Cause, ...] = ("loss", "mtu", "outage", "queue")
"""The link's own. "memory" is a limit of the simulator, and has a counter only once it has been reached."""
DEFAULT_SEED = 1
_make_tuple = tuple.__new__  # twice as fast as calling a NamedTuple


class Fate(NamedTuple):
    """`data` arrives at `time`, unless `drop` says why it was dropped at `time`."""

    time: float
    data: bytes
    drop: Cause | None = None


@dataclass(slots=True)
class Counters:
    """sent + duplicated == delivered + all that were dropped. A datagram counts as soon as it is sent."""

    sent: int = 0
    sent_bytes: int = 0
    delivered: int = 0
    delivered_bytes: int = 0
    duplicated: int = 0
    corrupted: int = 0
    reordered: int = 0
    dropped: dict[Cause, int] = field(default_factory=lambda: dict.fromkeys(CAUSES, 0))

    @property
    def measured_loss(self) -> float:
        """The share that the `loss` word dropped, to compare with LinkSpec.configured_loss."""
        return self.dropped["loss"] / (self.sent + self.duplicated) if self.sent else 0.0


class Link:
    """The same spec, seed, stream and traffic give the same fates, in any process.

    `stream` tells apart links that share a seed, as in "player 3 up". A `seed` word in the spec wins over
    `seed`. Outages, steps and traces count from `start`, and so does a schedule, unless `schedule_start` is
    given. Links that share `counters` add to them, and links that share `memory` are bounded together.
    """

    def __init__(
        self,
        spec: LinkSpec,
        seed: int = DEFAULT_SEED,
        stream: str = "",
        *,
        start: float = 0.0,
        counters: Counters | None = None,
        memory: MemoryLimit | None = None,
        schedule_start: float | None = None,
    ) -> None:
        if isinstance(spec, str):
            raise TypeError(f"Link needs a LinkSpec; call Link(parse_link({spec!r}))")
        self.spec = spec
        self.counters = counters or Counters()
        self._seed, self._stream = seed, stream
        self._memory = memory or MemoryLimit()
        self._schedule_start = start if schedule_start is None else schedule_start
        self._queue = Queue(Capacity(spec, start, self._schedule_start))
        self._apply(0, start)

    @property
    def queue_empty_at(self) -> float:
        """When everything sent so far will have left the queue. It is in the past if the queue is empty."""
        return self._queue.empty_at

    def send(self, data: bytes, now: float) -> list[Fate]:
        """One fate, or two if the datagram is duplicated. `now` must never decrease."""
        if now >= self._next_change_at:
            self._follow_schedule(now)
        counters, size = self.counters, len(data)
        counters.sent += 1
        counters.sent_bytes += size
        fate = self._transmit(data, size, now, next(self._impairments))
        if self._current.duplicate and next(self._duplications):
            counters.duplicated += 1
            return [fate, self._transmit(data, size, now, next(self._impairments_of_copies))]
        return [fate]

    def change(self, spec: LinkSpec, now: float, *, counters: Counters | None = None) -> dict[float, float]:
        """Become another link, with the same queue. What is waiting in it leaves at the new rate.

        Returns the new arrival times of those datagrams, by the `time` in their fates.
        """
        self.spec, self._schedule_start = spec, now
        self.counters = counters or self.counters
        self._apply(0, now)
        if moved := self._queue.change_capacity(Capacity(spec, now, now), now):
            self._memory.reschedule(moved)
        return moved

    def _follow_schedule(self, now: float) -> None:
        changes, start = self.spec.changes, self._schedule_start
        made = bisect_right(changes, now, key=lambda change: start + change.time)
        self._apply(made, start + changes[made - 1].time)

    def _apply(self, changes_made: int, start: float) -> None:
        changes = self.spec.changes
        self._current = spec = changes[changes_made - 1].link if changes_made else self.spec
        self._start = start
        self._next_change_at = math.inf
        if changes_made < len(changes):
            self._next_change_at = self._schedule_start + changes[changes_made].time

        seed = next(seed for seed in (spec.seed, self.spec.seed, self._seed) if seed is not None)
        name = f"{seed}/{self._stream}" + (f"/change {changes_made}" if changes_made else "")
        self._duplications = duplications(spec, name)
        self._impairments = impairments(spec, name)
        self._impairments_of_copies = (
            impairments(spec, f"{name}/copy") if spec.duplicate else self._impairments
        )
        self._has_queue = has_queue(spec)
        self._queue.configure(spec, name)

    def _transmit(self, data: bytes, size: int, now: float, impairments: Impairments) -> Fate:
        lost, delay, reordered, flip_at = impairments
        spec, counters, queue = self._current, self.counters, self._queue
        if lost:
            return self._drop(data, now, "loss")
        if spec.mtu and size > spec.mtu:
            return self._drop(data, now, "mtu")
        if spec.outages and self._is_out(now):
            return self._drop(data, now, "outage")
        if self._has_queue and queue.is_full(now):
            return self._drop(data, now, "queue")

        arrival = now
        if reordered:
            counters.reordered += 1
        elif delay or self._has_queue or queue.last_arrival > now:
            memory = self._memory
            if size > memory.room and not memory.make_room(size, now):
                return self._drop(data, now, "memory")
            if self._has_queue:
                arrival = queue.enqueue(size, now, delay)
            elif (arrival := now + delay) < queue.last_arrival:  # An earlier link's queue is still draining.
                arrival = queue.last_arrival
            memory.room -= size + BOOKKEEPING_BYTES
            memory.batch.append((arrival, size))

        if flip_at is not None and data:
            counters.corrupted += 1
            data = _flip_bit(data, int(flip_at * 8 * size))
        counters.delivered += 1
        counters.delivered_bytes += size
        return _make_tuple(Fate, (arrival, data, None))

    def _is_out(self, now: float) -> bool:
        return any(outage.covers(now - self._start) for outage in self._current.outages)

    def _drop(self, data: bytes, now: float, cause: Cause) -> Fate:
        dropped = self.counters.dropped
        dropped[cause] = dropped.get(cause, 0) + 1
        return _make_tuple(Fate, (now, data, cause))


def _flip_bit(data: bytes, bit: int) -> bytes:
    damaged = bytearray(data)
    damaged[bit // 8] ^= 1 << bit % 8
    return bytes(damaged)
