"""A link's first-in, first-out queue. There is one for the life of the link, whatever else changes."""

import math
from collections import deque

from netsim.link.capacity import Capacity
from netsim.link.slots import Slots
from netsim.link.spec import LinkSpec


class Queue:
    """As in netem, a datagram is delayed first and then transmitted, after the one before it:

        arrival = max(now + delay, previous arrival) + transmission time

    That is computed here as a departure from a queue with no delay, plus a lag. The departure says what is
    waiting for capacity, which `limit` bounds, and the lag is the delay as far as the order allows it.
    """

    def __init__(self, capacity: Capacity) -> None:
        self.empty_at = -math.inf
        self.last_arrival = -math.inf
        self._capacity = capacity
        self._lag = 0.0
        self._waiting: deque[tuple[float, float, float, float]] = deque()
        """When each datagram leaves, when its transmission starts, its size, and its arrival."""

    def configure(self, spec: LinkSpec, name: str) -> None:
        self._limit, self._overhead = spec.limit, spec.overhead if spec.rate else 0
        self._cell_size, self._cell_overhead = spec.cell_size, spec.cell_overhead
        self._slots = Slots(spec.slot, name) if spec.slot else None

    def is_full(self, now: float) -> bool:
        waiting = self._waiting
        while waiting and waiting[0][0] <= now:
            waiting.popleft()
        return len(waiting) >= self._limit

    def enqueue(self, size: int, now: float, delay: float) -> float:
        """Returns the datagram's arrival. It compares in place of calling `max`, for speed."""
        if (charged := size + self._overhead) < 0:
            charged = 0
        if self._cell_size:
            charged = math.ceil(charged / self._cell_size) * (self._cell_size + self._cell_overhead)
        start = now if now > self.empty_at else self.empty_at
        own_lag, lag_to_keep_order = delay - (start - now), self._lag - (start - self.empty_at)
        self._lag = own_lag if own_lag > lag_to_keep_order else lag_to_keep_order
        self.empty_at = leaves = self._capacity.transmit(charged, start)
        arrival = leaves + self._lag
        if self._slots:
            in_slot = self._slots.send(size, max(now, self.last_arrival), arrival)
            leaves += in_slot - arrival
            arrival = in_slot
        if arrival < self.last_arrival:
            arrival = self.last_arrival
        self.last_arrival = arrival
        self._waiting.append((leaves, start, charged, arrival))
        return arrival

    def change_capacity(self, capacity: Capacity, now: float) -> dict[float, float]:
        """Send what is waiting at the new capacity. Returns the new arrival for each old one."""
        self._capacity = capacity
        waiting = [datagram for datagram in self._waiting if datagram[0] > now]
        self._waiting.clear()
        moved: dict[float, float] = {}
        if waiting:
            self.empty_at = self.last_arrival = now
        for leaves, start, size, arrival in waiting:
            if start < now:
                size *= (leaves - now) / (leaves - start)
            self._lag = arrival - leaves
            start, self.empty_at = self.empty_at, capacity.transmit(size, self.empty_at)
            moved[arrival] = self.last_arrival = max(self.last_arrival, self.empty_at + self._lag)
            self._waiting.append((self.empty_at, start, size, self.last_arrival))
        return moved
