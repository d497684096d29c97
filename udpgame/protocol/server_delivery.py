"""The server's policy for one connection: when to send a snapshot, a copy of it, a receipt or a reply.

Snapshots are whole, so any one can be skipped. The newest goes out whenever the link has room, and copies
get only the capacity that is left over. During an outage almost nothing is sent.
"""

import math

from udpgame.protocol.channel import Channel
from udpgame.protocol.delay import FLOOR_SECONDS
from udpgame.protocol.delivery import RECEIPT_SECONDS, REPEAT_SECONDS, copies_for
from udpgame.protocol.messages import Heartbeat
from udpgame.protocol.outage import OutageDetector
from udpgame.protocol.pacing import Pacer
from udpgame.protocol.serial import ahead_by

COPY_SECONDS = 0.015
"""Between copies of a snapshot. Sent back to back, they would be lost together."""
CONFIRMING_COPY_SECONDS, MAX_CONFIRMING_COPIES = 0.008, 5
"""The same for a snapshot that confirms a command. A player is waiting for it, and there are few of them."""
RAMP_SECONDS = 0.1
"""One more copy is tried only when the last has had this long, and a round trip, to show up as delay."""
NEW_CONNECTION_SECONDS = 2.0
"""Too few datagrams have crossed a connection this new to call either direction clean, so it assumes that
loss seen in one direction applies to both. A game can be over in ten seconds."""
CONFIRMING_QUEUE_SECONDS = 0.08
LONGEST_DRAIN_SECONDS = 0.5
REPLY_BACKLOG_SECONDS = 0.5
"""Behind a longer queue a request is dropped. The client will ask again."""


class ServerDelivery:
    """`adaptive` turns on copies, and `paced` congestion control. With neither, snapshots are sent once."""

    def __init__(self, channel: Channel, adaptive: bool, paced: bool, now: float) -> None:
        self._channel = channel
        self._adaptive = adaptive
        self._paced = paced
        self._acknowledges = False
        self.pacer = Pacer(channel)
        self.outage = OutageDetector(self.pacer, paced)
        self.clear_until = self.clear_bytes = 0.0
        """The link shows neither loss nor a queue. Until then, and with up to that many bytes unacknowledged,
        a snapshot is simply sent, and `on_snapshot` need not be asked. Most connections stay like this."""
        self.due_at = math.inf
        """When the newest snapshot, or its next copy, should be sent."""
        self.unsent = False
        """Whether the newest snapshot has yet to be sent at all."""
        self.copies = 0
        """How many follow each snapshot."""
        self._ack = self._ack_sent = self._size = self._copies_left = 0
        self._interval = self._copy_seconds = self._drain_starts = self._drain_ends = 0.0
        self._new_until = now + NEW_CONNECTION_SECONDS
        self._sent_at = self._skipped_at = self._raised_at = self._receipt_at = -math.inf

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
        if self._adaptive and (channel.loss_out or channel.loss_in or self.copies):
            self._adjust_copies(now)
        if self.unsent:
            self.due_at = self._room_at(now)
        clear = pacer.rate == self.due_at == math.inf and not (self.copies or self.unsent)
        self.clear_until, self.clear_bytes = outage.overdue_at(now) if clear else 0.0, outage.window

    def on_snapshot(self, size: int, ack: int, interval: float, changed: bool, now: float) -> None:
        """There is a new snapshot, which replaces any that is unsent. The next is due after `interval`."""
        self._size, self._ack, self._interval = size, ack, interval
        if self.unsent:
            self._skipped_at = now
        self.unsent, self._copies_left = True, self.copies if changed else 0
        self.clear_until, self.due_at = 0.0, self._room_at(now)

    def on_snapshot_sent(self, now: float) -> None:
        """Plans the next copy, if there is room for it to leave the queue before the next snapshot comes."""
        if self.unsent:
            self._copy_seconds = COPY_SECONDS
            if self._ack != self._ack_sent and self._copies_left:
                most = min(MAX_CONFIRMING_COPIES, self._copies_left + 2)
                self._copies_left, self._copy_seconds = (
                    copies_for(self._loss(now), most),
                    CONFIRMING_COPY_SECONDS,
                )
            self.unsent, self._ack_sent, self._sent_at = False, self._ack, now
        else:
            self._copies_left -= 1
        copy_at = max(now + self._copy_seconds, self.pacer.idle_at)
        fits = copy_at + self._size / self.pacer.rate < self._sent_at + self._interval
        self.due_at = copy_at if self._copies_left > 0 and fits and self.outage.may_send(now) else math.inf

    def cancel(self) -> None:
        """Neither the newest snapshot nor a copy is to be sent."""
        self.unsent, self.due_at = False, math.inf

    def take_probe(self) -> bool:
        """Whether a heartbeat must go just before this snapshot, into the queue that has been drained."""
        drained, self._drain_ends = self._drain_ends, 0.0
        return bool(drained)

    def is_skipping(self, now: float) -> bool:
        """Whether snapshots have lately been skipped for lack of room."""
        return now - self._skipped_at < FLOOR_SECONDS and self.pacer.rate < math.inf

    def has_room(self, now: float, backlog: float = 0) -> bool:
        return self.pacer.idle_at <= now + backlog

    def take_receipt(self, new: bool, seconds_to_tick: float, now: float) -> bool:
        """Whether to answer a command with a receipt, which stops the client's repeats."""
        # It is not worth its bytes if a snapshot is about to do the same, and is likely to arrive.
        if seconds_to_tick <= RECEIPT_SECONDS and (
            (new and not self._channel.loss_in) or self.is_skipping(now)
        ):
            return False
        if now - self._receipt_at <= (RECEIPT_SECONDS if self._adaptive and not new else REPEAT_SECONDS / 2):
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

    def _room_at(self, now: float) -> float:
        pacer = self.pacer
        if not self.outage.may_send(now):
            return pacer.idle_at if self.outage.may_try(self._sent_at, now) else math.inf
        # Drain the queue now and then, or its delay would be mistaken for the path's own. Every connection
        # does it at the same instant, since several may share that queue.
        if now >= self._drain_starts:
            self._drain_starts = (now // FLOOR_SECONDS + 1) * FLOOR_SECONDS
            if self.is_skipping(now):
                self._drain_ends = max(now, pacer.idle_at) + min(pacer.excess_delay, LONGEST_DRAIN_SECONDS)
        if self._drain_ends:
            return self._drain_ends
        if self._ack != self._ack_sent:  # One that confirms a command may join the queue behind one other.
            return pacer.idle_at - min(self._size / pacer.rate, CONFIRMING_QUEUE_SECONDS)
        return pacer.idle_at

    def _loss(self, now: float) -> float:
        return self._channel.loss_out or (self._channel.loss_in if now < self._new_until else 0.0)

    def _adjust_copies(self, now: float) -> None:
        wanted = copies_for(self._loss(now))
        if (rate := self.pacer.proven_rate) < math.inf and self._size:
            spare = int(rate * self._interval / self._size) - 1
            wanted = min(wanted, max(0, spare))
        if wanted <= self.copies:
            self.copies = wanted
        elif now - self._raised_at >= RAMP_SECONDS + (self._channel.round_trip or 0):
            self.copies, self._raised_at = self.copies + 1, now
