"""netem's slots: datagrams wait for a turn and then leave together, as on Wi-Fi or a cable modem."""

import math
from random import Random

from netsim.link.distributions import delays
from netsim.link.spec import Slot


class Slots:
    def __init__(self, slot: Slot, name: str) -> None:
        self._slot = slot
        self._intervals = delays(slot.delay, slot.jitter, slot.distribution, 0.0, Random(f"{name}/slot"))
        self._time = -math.inf
        self._packets_left = self._bytes_left = math.inf

    def send(self, size: int, at_front: float, ready: float) -> float:
        """When a datagram leaves, given when it reaches the front of the queue and when its delay ends."""
        for time in at_front, ready:  # netem looks for a slot at both of these times.
            if self._time < ready:
                self._plan_next(time)
        leaves = self._time
        self._packets_left -= 1
        self._bytes_left -= size
        if self._packets_left <= 0 or self._bytes_left <= 0:
            self._plan_next(leaves)
        return leaves

    def _plan_next(self, time: float) -> None:
        self._time = time + next(self._intervals)
        self._packets_left = self._slot.packets or math.inf
        self._bytes_left = self._slot.bytes or math.inf
