"""The policies `repeat` and `adaptive`. docs/congestion.md explains their rules."""

import math

from udpgame.protocol.delay import FLOOR_SECONDS
from udpgame.protocol.delivery import REPEAT_SECONDS, copies_for, overdue_seconds
from udpgame.protocol.outage import OutageDetector
from udpgame.protocol.pacing import Pacer
from udpgame.protocol.policy import DeliveryPolicy, LinkState, SnapshotState

MOST_FAST_REPEATS = 8
"""Once one of a command's repeats has very likely arrived, the rest come five times a round trip."""
FAST_REPEATS_SECONDS = 0.06
"""The fast repeats all leave within this long, so the more a link needs, the closer together they are."""
OUTAGE_SECONDS = 1.0
"""After this long without an answer the link is down, not lossy, and everything slows down."""
SLOWEST_REPEAT_SECONDS = 0.5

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


class FixedRepeats(DeliveryPolicy):
    """`repeat`, at the client."""

    def repeat_at(self, link: LinkState, first_sent_at: float) -> float:
        waited = link.now - first_sent_at
        during_outage = min(waited - OUTAGE_SECONDS, SLOWEST_REPEAT_SECONDS)
        return link.now + max(self._interval(link, waited), during_outage)

    def _interval(self, link: LinkState, waited: float) -> float:
        return REPEAT_SECONDS


class AdaptiveRepeats(FixedRepeats):
    """`adaptive`, at the client."""

    def _interval(self, link: LinkState, waited: float) -> float:
        if not (loss := max(link.loss, link.return_loss)):
            return overdue_seconds(link.round_trip)
        repeats = copies_for(loss, MOST_FAST_REPEATS)
        fast = min(REPEAT_SECONDS, FAST_REPEATS_SECONDS / max(repeats, 1))
        if waited < (0.5 + repeats) * fast:
            return fast
        return min(max(REPEAT_SECONDS, link.round_trip / 5), SLOWEST_REPEAT_SECONDS)


class AdaptiveSnapshots(DeliveryPolicy):
    """`adaptive`, at the server. The newest snapshot goes when the link has room, and copies get the rest."""

    def __init__(self, pacer: Pacer, outage: OutageDetector, now: float) -> None:
        self._pacer = pacer
        self._outage = outage
        self.copies = 0
        """How many follow each snapshot."""
        self._snapshot: SnapshotState | None = None
        self._copies_left = 0
        self._copy_seconds = self._drain_starts = self._drain_ends = 0.0
        self._new_until = now + NEW_CONNECTION_SECONDS
        self._raised_at = self._skipped_at = -math.inf

    def on_receive(self, link: LinkState) -> None:
        wanted = copies_for(self._loss(link))
        if wanted and self._snapshot and (rate := self._pacer.proven_rate) < math.inf:
            spare = int(rate * self._snapshot.interval / self._snapshot.size) - 1
            wanted = min(wanted, max(0, spare))
        if wanted <= self.copies:
            self.copies = wanted
        elif link.now - self._raised_at >= RAMP_SECONDS + link.round_trip:
            self.copies, self._raised_at = self.copies + 1, link.now

    def send_at(self, link: LinkState, snapshot: SnapshotState) -> float:
        pacer, now = self._pacer, link.now
        if snapshot is not self._snapshot:
            if self._snapshot and not self._snapshot.times_sent:
                self._skipped_at = now
            self._snapshot, self._copies_left = snapshot, self.copies
        if not self._outage.may_send(now):
            return pacer.idle_at if self._outage.may_try(snapshot.last_new_at, now) else math.inf
        # Drain the queue now and then, or its delay would be mistaken for the path's own. Every connection
        # does it at the same instant, since several may share that queue.
        if now >= self._drain_starts:
            self._drain_starts = (now // FLOOR_SECONDS + 1) * FLOOR_SECONDS
            if self.is_skipping(now):
                self._drain_ends = max(now, pacer.idle_at) + min(link.queue_delay, LONGEST_DRAIN_SECONDS)
        if self._drain_ends:
            return self._drain_ends
        if snapshot.confirms:  # It may join the queue behind one other.
            return pacer.idle_at - min(snapshot.size / pacer.rate, CONFIRMING_QUEUE_SECONDS)
        return pacer.idle_at

    def copy_at(self, link: LinkState, snapshot: SnapshotState) -> float:
        """Only if there is room for the copy to leave the queue before the next snapshot comes."""
        if snapshot.times_sent > 1:
            self._copies_left -= 1
        elif snapshot.confirms and self._copies_left:
            most = min(MAX_CONFIRMING_COPIES, self._copies_left + 2)
            self._copies_left, self._copy_seconds = (
                copies_for(self._loss(link), most),
                CONFIRMING_COPY_SECONDS,
            )
        else:
            self._copy_seconds = COPY_SECONDS
        if self._copies_left <= 0:
            return math.inf
        at = max(link.now + self._copy_seconds, self._pacer.idle_at)
        fits = at + snapshot.size / self._pacer.rate < snapshot.last_new_at + snapshot.interval
        return at if fits and self._outage.may_send(link.now) else math.inf

    def take_probe(self) -> bool:
        """Whether a heartbeat must go just before this snapshot, into the queue that has been drained."""
        drained, self._drain_ends = self._drain_ends, 0.0
        return bool(drained)

    def is_skipping(self, now: float) -> bool:
        """Whether snapshots have lately been skipped for lack of room."""
        return now - self._skipped_at < FLOOR_SECONDS and self._pacer.rate < math.inf

    def _loss(self, link: LinkState) -> float:
        return link.loss or (link.return_loss if link.now < self._new_until else 0.0)
