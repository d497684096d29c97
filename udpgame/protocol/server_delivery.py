"""The server's sending on one connection: it measures the link, and asks its policy when to send a snapshot.

Snapshots are whole, so any one can be skipped: a newer one replaces any that is still waiting.
"""

import math

from udpgame.protocol.built_in_policies import AdaptiveSnapshots
from udpgame.protocol.channel import Channel
from udpgame.protocol.delivery import RECEIPT_SECONDS, REPEAT_SECONDS
from udpgame.protocol.messages import Heartbeat
from udpgame.protocol.outage import OutageDetector
from udpgame.protocol.pacing import Pacer
from udpgame.protocol.policy import DeliveryPolicy, LinkState, SnapshotState
from udpgame.protocol.serial import ahead_by

REPLY_BACKLOG_SECONDS = 0.5
"""Behind a longer queue a request is dropped. The client will ask again."""


class ServerDelivery:
    """`adaptive` turns on copies, and `paced` congestion control. With neither, snapshots are sent once.

    A `policy` replaces the built-in one. The link is still measured, but nothing overrules its times.
    """

    def __init__(
        self, channel: Channel, adaptive: bool, paced: bool, now: float, policy: DeliveryPolicy | None = None
    ) -> None:
        self._channel = channel
        self._paced = paced
        self._acknowledges = False
        self.pacer = Pacer(channel)
        self.outage = OutageDetector(self.pacer, paced)
        self._adaptive = AdaptiveSnapshots(self.pacer, self.outage, now) if adaptive and not policy else None
        self._policy = policy or self._adaptive or DeliveryPolicy()
        self._built_in = policy is None
        self.clear_until = self.clear_bytes = 0.0
        """The link shows neither loss nor a queue. Until then, and with up to that many bytes unacknowledged,
        a snapshot is simply sent, and `on_snapshot` need not be asked. Most connections stay like this."""
        self.due_at = math.inf
        """When the newest snapshot, or its next copy, should be sent."""
        self.unsent = False
        """Whether the newest snapshot has yet to be sent at all."""
        self._snapshot = SnapshotState(0, 0, False, 0, -math.inf)
        self._ack = self._ack_sent = 0
        self._changed = False
        self._receipt_at = -math.inf

    @property
    def copies(self) -> int:
        """How many the built-in policy sends after each snapshot."""
        return self._adaptive.copies if self._adaptive else 0

    def on_receive(self, heartbeat: Heartbeat | None, now: float) -> None:
        """Call this for each datagram that the channel has verified: its header holds a report."""
        channel = self._channel
        if (
            self._acknowledges
            and not (heartbeat or channel.loss_out or channel.loss_in)
            and now < self.clear_until
        ):
            return
        pacer, outage = self.pacer, self.outage
        outage.on_heard(now)
        pacer.forget_oldest()
        if not self._paced or channel.transit_out is None:
            outage.on_no_report()
        elif not channel.in_order:
            pass  # Its report is older than one that has been read.
        elif heartbeat and heartbeat.counter is not None:
            self._acknowledges = True
            pacer.on_report(pacer.acknowledged + ahead_by(heartbeat.counter, pacer.acknowledged), now)
            outage.on_report(channel, heartbeat.interval, now)
        elif heartbeat or not self._acknowledges:
            pacer.on_header(now)
            outage.on_report(channel, None, now)
        link = self._link(now)
        self._policy.on_receive(link)
        if self.unsent:
            self.due_at = self._policy.send_at(link, self._snapshot)
        clear = self._built_in and pacer.rate == self.due_at == math.inf and not (self.copies or self.unsent)
        self.clear_until, self.clear_bytes = outage.overdue_at(now) if clear else 0.0, outage.window

    def on_snapshot(self, size: int, ack: int, interval: float, changed: bool, now: float) -> None:
        """There is a new snapshot, which replaces any that is unsent. The next is due after `interval`."""
        self._snapshot = SnapshotState(size, interval, ack != self._ack_sent, 0, self._snapshot.last_new_at)
        self.unsent, self._ack, self._changed = True, ack, changed
        self.clear_until, self.due_at = 0.0, self._policy.send_at(self._link(now), self._snapshot)

    def on_snapshot_sent(self, now: float) -> None:
        """Plans the next copy. A snapshot that only restates the last one gets none."""
        snapshot = self._snapshot
        if self.unsent:
            self.unsent, self._ack_sent, snapshot.last_new_at = False, self._ack, now
        snapshot.times_sent += 1
        self.due_at = self._policy.copy_at(self._link(now), snapshot) if self._changed else math.inf

    def cancel(self) -> None:
        """Neither the newest snapshot nor a copy is to be sent."""
        self.unsent, self.due_at = False, math.inf

    def take_probe(self) -> bool:
        return self._adaptive is not None and self._adaptive.take_probe()

    def is_skipping(self, now: float) -> bool:
        return self._adaptive is not None and self._adaptive.is_skipping(now)

    def has_room(self, now: float, backlog: float = 0) -> bool:
        return self.pacer.idle_at <= now + backlog

    def take_receipt(self, new: bool, seconds_to_tick: float, now: float) -> bool:
        """Whether to answer a command with a receipt, which stops the client's repeats."""
        # It is not worth its bytes if a snapshot is about to do the same, and is likely to arrive.
        if seconds_to_tick <= RECEIPT_SECONDS and (
            (new and not self._channel.loss_in) or self.is_skipping(now)
        ):
            return False
        sparing = (self._adaptive or not self._built_in) and not new
        if now - self._receipt_at <= (RECEIPT_SECONDS if sparing else REPEAT_SECONDS / 2):
            return False
        self._receipt_at = now
        return True

    def snapshot_as_heartbeat(self, now: float) -> bool:
        """When ticks are far apart and the last snapshot may have been lost, it is the better heartbeat."""
        lossy = self._adaptive and self._channel.loss_out
        return bool(lossy and not self.unsent and self.has_room(now) and self.outage.may_send(now))

    @property
    def goodbye_wait(self) -> float:
        """Seconds before a goodbye is first repeated. On a clean link, wait for its acknowledgement."""
        return 0 if self._channel.loss_out else (self._channel.round_trip or 0) + RECEIPT_SECONDS

    def _link(self, now: float) -> LinkState:
        return self.pacer.link_state(self._channel.round_trip or 0, now)
