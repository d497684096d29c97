"""Congestion control for one direction of a connection: when does the link have room for more?

The best time to send is when the queue at the link's narrowest point has just emptied. A sender cannot see
that queue, so it keeps a model of it. Each report from the peer names a datagram and gives its delay, which
says when that datagram left the queue. Whatever was sent after it leaves at the estimated rate.

Only delay counts as congestion. Loss with no rise in delay is taken to be random, and lowers nothing.
"""

import math
from array import array
from bisect import bisect_right

from udpgame.protocol.bandwidth import LEAST_QUEUE_SECONDS, SMALLEST_BYTES, BandwidthEstimator, Sample
from udpgame.protocol.channel import Channel
from udpgame.protocol.delay import DelayMeter

HEADER_BYTES = 28
"""IPv4 and UDP add these to every datagram."""
MOST_JITTER_SECONDS = 0.012
"""Beyond this, changes of delay are more often other senders' datagrams in the queue."""
MODEL_ERROR_SECONDS = 0.003
"""This much is measured as jitter on a narrow link that has none."""
SAME_TRANSIT_SECONDS = 1.0
MOST_LOGGED = 2048


class Pacer:
    """Datagrams are numbered from 1, as the channel's counter numbers them. Times are on our own clock."""

    def __init__(self) -> None:
        self.rate = math.inf
        """Bytes a second that may be sent. It is infinite while there is no sign of a queue."""
        self.idle_at = -math.inf
        """When the model's queue will be empty."""
        self.excess_delay = 0.0
        """Of the last datagram reported, above the floor."""
        self.round_trip = 0.0
        """The latest, less that."""
        self.acknowledged = 0
        """The newest datagram that has been reported."""
        self.bytes_sent = self.bytes_acknowledged = 0
        # When each datagram after the acknowledged one was sent, and its size.
        self.times, self._sizes = array("d"), array("H")
        self._meter = DelayMeter()
        self._estimator = BandwidthEstimator()
        self._last_delay = self._last_arrival = self._jitter = self._reported_at = 0.0
        self._transit: int | None = None

    def on_send(self, size: int, now: float) -> None:
        size += HEADER_BYTES
        self.bytes_sent += size
        self.times.append(now)
        self._sizes.append(size)
        if self.rate < math.inf:
            self.idle_at = max(self.idle_at, now) + size / self.rate

    @property
    def proven_rate(self) -> float:
        """No more than the delays show that the link can carry, for traffic that is optional."""
        return min(self.rate, self._estimator.proven) if self.rate < math.inf else math.inf

    def on_header(self, channel: Channel, now: float) -> None:
        """From a peer that acknowledges nothing: work out which datagram its header reports on."""
        # The same transit again may mean that nothing new has got through the queue.
        same = channel.transit_out == self._transit and self.excess_delay >= LEAST_QUEUE_SECONDS
        if not (same and now - self._reported_at < SAME_TRANSIT_SECONDS):
            self._transit, self._reported_at = channel.transit_out, now
            sent = bisect_right(self.times, channel.reported_up_to(now))
            self.on_report(self.acknowledged + sent, channel, now)

    def forget_oldest(self) -> None:
        """Bounds the log when the peer reports nothing new."""
        if len(self.times) > MOST_LOGGED:
            self._forget(len(self.times) - MOST_LOGGED)

    def on_report(self, number: int, channel: Channel, now: float) -> None:
        """The peer has received that datagram and no later one. The channel has its transit."""
        count = number - self.acknowledged
        if not 0 < count <= len(self.times) or channel.transit_out is None:
            return
        meter, estimator = self._meter, self._estimator
        sent_at, size = self.times[count - 1], self._sizes[count - 1]
        behind_last = max(0.0, self._last_arrival - meter.floor - sent_at)
        delay = meter.measure(
            channel.transit_out, now, behind_last + (size - SMALLEST_BYTES) / estimator.capacity
        )
        self.excess_delay = delay - meter.floor
        self.round_trip = max(0.0, (channel.round_trip or 0) - self.excess_delay)
        if (
            self.rate == math.inf
            and self.excess_delay < LEAST_QUEUE_SECONDS
            and self._jitter < MODEL_ERROR_SECONDS
        ):
            estimator.reset()  # A clean link takes this short path, which matters with thousands of players.
            self._last_delay, self._last_arrival = delay, sent_at + delay
            self._forget(count)
            return

        if self.acknowledged:
            self._measure_jitter(sent_at + delay, delay, count)
        jitter = min(max(0.0, self._jitter - MODEL_ERROR_SECONDS), MOST_JITTER_SECONDS)
        idle = max(0.0, self.times[0] + meter.floor - self._last_arrival)
        sample = Sample(
            sum(self._sizes[:count]), sent_at + delay - self._last_arrival, idle, size, self.excess_delay
        )
        self.rate = estimator.update(sample, jitter, self.round_trip)
        self._last_delay, self._last_arrival = delay, sent_at + delay
        self._forget(count)
        self.idle_at = -math.inf
        if self.rate < math.inf:
            queue = max(0.0, self.excess_delay - 3 * jitter)
            self.idle_at = self._departure(sent_at + queue, len(self.times), self.rate)

    def _measure_jitter(self, arrival: float, delay: float, count: int) -> None:
        """A change of delay that the model's queue does not explain is jitter. This tracks its median."""
        surprise = abs(delay - self._last_delay)
        if (capacity := self._estimator.capacity) < math.inf:
            path = self._meter.floor - SMALLEST_BYTES / capacity
            late = arrival - path - self._departure(self._last_arrival - path, count, capacity)
            # An early arrival may only mean that datagrams ahead of it were lost.
            surprise = late if late > 0 else min(surprise, -late)
        step = 0.001 + self._jitter / 8
        self._jitter = max(self._jitter - step, min(surprise, self._jitter + step))

    def _departure(self, time: float, count: int, rate: float) -> float:
        """When the next `count` datagrams will have left the queue, if the one before left at `time`."""
        for sent_at, size in zip(self.times[:count], self._sizes, strict=False):
            time = max(time, sent_at) + size / rate
        return time

    def _forget(self, count: int) -> None:
        self.acknowledged += count
        self.bytes_acknowledged += sum(self._sizes[:count])
        del self.times[:count], self._sizes[:count]
