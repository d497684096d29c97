"""How fast may a sender go? It is estimated from what the link delivered, and from how long it queued."""

import math
from typing import NamedTuple

SMALLEST_BYTES = 58
"""A heartbeat with its IP and UDP headers. The floor of the delay includes the time to send one."""
LEAST_QUEUE_SECONDS = 0.015
"""Less than this is never taken for a queue: a busy process is late by this much."""
LONG_QUEUE_SECONDS = 0.15
WINDOW_SECONDS, WINDOW_SAMPLES = 0.5, 3
"""The rate and the queue are measured over at least this long, and at least this many reports."""
MOST_SAMPLES = 32
PROBING_DATAGRAMS = 0.5
"""Sent beyond the measured rate in each round trip, so that the link stays busy and can be measured.
Senders that keep equal queues at one bottleneck get equal shares of it, as in TCP Vegas."""
REPORT_SECONDS = 0.15
"""About how much older than a round trip the sender's knowledge is."""
DOUBLING_SECONDS = 0.6
"""When the queue vanishes, the rate doubles in about this long, and then ever faster, as in CUBIC."""
DOUBLINGS = 6
"""After this many, the link is not the limit."""


class Sample(NamedTuple):
    """What happened between two reports."""

    total_bytes: int
    seconds: float
    idle_seconds: float
    """At their start, before anything more was sent."""
    size: int
    queue_seconds: float
    """These two are of the datagram reported. Its time in the queue includes the time to send it."""


class BandwidthEstimator:
    __slots__ = ("_clear_seconds", "_rate", "_samples", "_usual_size", "capacity", "proven")

    def __init__(self) -> None:
        self.capacity = math.inf
        """Bytes a second that the link was last seen to deliver while it was busy."""
        self.proven = math.inf
        """The rate that the latest delays show it can carry, at least."""
        self._rate = self._clear_seconds = math.inf
        self._samples: list[Sample] = []
        self._usual_size = 0.0

    def reset(self) -> None:
        if self._samples:
            self._samples, self.capacity = [], math.inf

    def update(self, sample: Sample, jitter: float, round_trip: float) -> float:
        """The rate at which to send, in bytes a second."""
        self._add(sample)
        # A small datagram crosses even a narrow link quickly, so only a long wait says anything.
        large = self._usual_size / 2
        queues = [
            s.queue_seconds for s in self._samples if s.size >= large or s.queue_seconds > LONG_QUEUE_SECONDS
        ]
        # Time for which the sender had paused says nothing about the link either.
        seconds = sum(
            each.seconds - max(0.0, each.idle_seconds - each.queue_seconds) for each in self._samples
        )
        if len(queues) < WINDOW_SAMPLES - 1 or seconds <= 0:
            return self._rate
        delivered = sum(each.total_bytes for each in self._samples) / seconds

        # Jitter lets some datagrams through early, and a queue none. Two long waits are believed at once.
        queue = max(min(queues) - 2 * jitter, min(queues[-2:]) - 10 * jitter)
        extra_bytes = max(self._usual_size - SMALLEST_BYTES, self._usual_size / 2)
        self.proven = proven = extra_bytes / queue if queue > LEAST_QUEUE_SECONDS else math.inf
        if proven < 1.5 * delivered:
            self.capacity, self._clear_seconds = delivered, 0.0
        else:
            self.capacity = max(self.capacity, delivered)
            self._clear_seconds += min(max(0.0, sample.seconds), WINDOW_SECONDS / 2)

        feedback_seconds = round_trip + REPORT_SECONDS
        steady = self.capacity + min(
            PROBING_DATAGRAMS * self._usual_size / feedback_seconds, self.capacity / 4
        )
        doublings = (self._clear_seconds / (DOUBLING_SECONDS + feedback_seconds / 8)) ** 2
        self._rate = max(steady, min(proven, steady * 2**doublings)) if doublings < DOUBLINGS else math.inf
        return self._rate

    def _add(self, sample: Sample) -> None:
        change = sample.size - self._usual_size
        self._usual_size += change / (2 if change > 0 else 8)
        samples = self._samples
        samples.append(sample)
        while len(samples) > MOST_SAMPLES or (
            len(samples) > WINDOW_SAMPLES and sum(each.seconds for each in samples[1:]) >= WINDOW_SECONDS
        ):
            del samples[0]
