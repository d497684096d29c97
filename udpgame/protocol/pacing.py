"""Congestion control for one direction of a connection: when does the link have room for more?

The best time to send is when the queue at the link's narrowest point has just emptied. A sender cannot see
that queue, so it keeps a model of it. Each report from the peer names a datagram and gives its delay, which
says when that datagram left the queue. Whatever was sent after it leaves at the estimated rate.

Only delay counts as congestion. Loss with no rise in delay is taken to be random, and lowers nothing.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable

from udpgame.protocol.bandwidth import LEAST_QUEUE_SECONDS, SMALLEST_BYTES, BandwidthEstimator, Sample
from udpgame.protocol.channel import Channel, Sent
from udpgame.protocol.delay import DelayMeter
from udpgame.protocol.policy import LinkState

MOST_JITTER_SECONDS = 0.012
"""Beyond this, changes of delay are more often other senders' datagrams in the queue."""
MODEL_ERROR_SECONDS = 0.003
"""This much is measured as jitter on a narrow link that has none."""
SAME_TRANSIT_SECONDS = 1.0
"""For this long, the same transit again is taken to mean that nothing new has got through a queue."""
MOST_LOGGED = 2048


class Pacer:
    """Times are on the sender's clock, and sizes include the IP and UDP headers."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.unacknowledged: list[Sent] = []
        channel.log = self.unacknowledged
        self.acknowledged = self.bytes_acknowledged = 0
        """The counter of the newest datagram that has been reported, and the bytes up to it."""
        self.rate = math.inf
        """Bytes a second that may be sent. It is infinite while there is no sign of a queue."""
        self.excess_delay = 0.0
        """Of the last datagram reported, above the floor."""
        self._meter = DelayMeter()
        self._estimator = BandwidthEstimator()
        self._idle_at, self._modelled = -math.inf, 0
        self._last_delay = self._last_arrival = self._jitter = self._reported_at = 0.0
        self._transit: int | None = None

    @property
    def idle_at(self) -> float:
        """When the model's queue will be empty."""
        if self.rate == math.inf:
            return -math.inf
        if self._modelled < len(self.unacknowledged):
            self._idle_at = _departure(self._idle_at, self.unacknowledged[self._modelled :], self.rate)
            self._modelled = len(self.unacknowledged)
        return self._idle_at

    @property
    def round_trip(self) -> float:
        """The latest, without the queue."""
        return max(0.0, (self._channel.round_trip or 0) - self.excess_delay)

    @property
    def proven_rate(self) -> float:
        """No more than the delays show that the link can carry, for traffic that is optional."""
        return min(self.rate, self._estimator.proven) if self.rate < math.inf else math.inf

    def link_state(self, round_trip: float, now: float) -> LinkState:
        loss_out, loss_in = self._channel.loss_out, self._channel.loss_in
        return LinkState(now, round_trip, loss_out, loss_in, self.excess_delay, self.bytes_acknowledged)

    def forget_oldest(self) -> None:
        """Bounds the log when the peer reports nothing new."""
        if len(self.unacknowledged) > MOST_LOGGED:
            self._take(len(self.unacknowledged) - MOST_LOGGED)

    def on_header(self, now: float) -> None:
        """From a peer that acknowledges nothing: work out which datagram its header reports on."""
        same = self._channel.transit_out == self._transit and self.excess_delay >= LEAST_QUEUE_SECONDS
        if not (same and now - self._reported_at < SAME_TRANSIT_SECONDS):
            self._transit, self._reported_at = self._channel.transit_out, now
            count = bisect_right(self.unacknowledged, (self._channel.reported_up_to(now), math.inf))
            self.on_report(self.acknowledged + count, now)

    def on_report(self, counter: int, now: float) -> None:
        """The peer has received that datagram and no later one. The channel has its transit."""
        transit, count = self._channel.transit_out, counter - self.acknowledged
        if transit is None or not 0 < count <= len(self.unacknowledged):
            return
        datagrams = self._take(count)
        sent_at, size = datagrams[-1]
        waited = max(0.0, self._last_arrival - self._meter.floor - sent_at)
        delay = self._meter.measure(transit, now, waited + (size - SMALLEST_BYTES) / self._estimator.capacity)
        self.excess_delay = delay - self._meter.floor
        steady = self.excess_delay < LEAST_QUEUE_SECONDS and self._jitter < MODEL_ERROR_SECONDS
        if steady and self.rate == math.inf:
            self._estimator.reset()  # A clean link needs no more, which matters with thousands of players.
        else:
            self._update_model(datagrams, delay)
        self._last_delay, self._last_arrival = delay, sent_at + delay

    def _update_model(self, datagrams: list[Sent], delay: float) -> None:
        (first_sent_at, _), (sent_at, size) = datagrams[0], datagrams[-1]
        jitter = self._measure_jitter(datagrams, delay)
        sample = Sample(
            total_bytes=sum(size for _, size in datagrams),
            seconds=sent_at + delay - self._last_arrival,
            idle_seconds=max(0.0, first_sent_at + self._meter.floor - self._last_arrival),
            size=size,
            queue_seconds=self.excess_delay,
        )
        self.rate = self._estimator.update(sample, jitter, self.round_trip)
        # With jitter alone, the mean delay is about three times the median change above the floor.
        self._idle_at, self._modelled = sent_at + max(0.0, self.excess_delay - 3 * jitter), 0

    def _measure_jitter(self, datagrams: list[Sent], delay: float) -> float:
        """A change of delay that the model's queue does not explain is jitter. This tracks its median."""
        surprise = abs(delay - self._last_delay)
        if (capacity := self._estimator.capacity) < math.inf:
            path = self._meter.floor - SMALLEST_BYTES / capacity
            late = (
                datagrams[-1][0] + delay - path - _departure(self._last_arrival - path, datagrams, capacity)
            )
            # An early arrival may only mean that datagrams ahead of it were lost.
            surprise = late if late > 0 else min(surprise, -late)
        step = 0.001 + self._jitter / 8
        self._jitter = max(self._jitter - step, min(surprise, self._jitter + step))
        return min(max(0.0, self._jitter - MODEL_ERROR_SECONDS), MOST_JITTER_SECONDS)

    def _take(self, count: int) -> list[Sent]:
        taken = self.unacknowledged[:count]
        del self.unacknowledged[:count]
        self.acknowledged += count
        self._modelled = max(0, self._modelled - count)
        for _, size in taken:
            self.bytes_acknowledged += size
        return taken


def _departure(time: float, datagrams: Iterable[Sent], rate: float) -> float:
    """When the last of them will have left the queue, if the one before the first left at `time`."""
    for sent_at, size in datagrams:
        time = max(time, sent_at) + size / rate
    return time
