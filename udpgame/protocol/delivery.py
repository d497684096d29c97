"""How much to send, and when: one policy object at each end of a connection.

A repeat or a copy repairs loss without waiting a round trip, but adds to the loss that a queue causes.
docs/netsim.md has the measurements behind these constants, and the command that repeats them.
"""

import math
from enum import StrEnum
from functools import lru_cache

from udpgame.protocol.channel import Channel
from udpgame.protocol.congestion import CongestionDetector


class Delivery(StrEnum):
    ONCE = "once"
    """Each command and each snapshot is sent once."""
    REPEAT = "repeat"
    """A command is repeated at a fixed pace until the server has it. Snapshots are sent once."""
    ADAPTIVE = "adaptive"
    """Commands are repeated, and snapshots copied, as far as the measured link calls for."""


REPEAT_SECONDS = 0.02
"""Between repeats of a command on a lossy link: each loss then costs this long, not a round trip."""
BACK_OFF_SECONDS = 1.0
"""After this long without an answer the link is down, not lossy, and repeats slow down."""
SLOWEST_REPEAT_SECONDS = 0.5
COPY_SECONDS = 0.015
"""Between copies of a snapshot. Sent back to back, they would be lost together."""
UNCHANGED_SECONDS = 0.1
"""A lockstep game ticks fast only to answer moves promptly. While nothing changes, this often is enough."""
RECEIPT_SECONDS = 0.05
"""On a clean link, a command gets no receipt if a snapshot will acknowledge it within this long.
Adaptive delivery answers its repeats no more often: most left before the first receipt could arrive."""
REPORT_SECONDS = 0.15
"""Heartbeats carry the reports that steer the server's copies, so under loss they come faster."""
PROBES, PROBE_SECONDS = 16, 0.04
"""A connection's first heartbeats come this fast, to find any loss before the first keystroke does."""
MAX_COPIES = 3
"""With the original, these leave 0.8% of ticks unseen at 30% loss, just under the 1% that p99 sees."""
TOLERATED_LOSS = 0.003
"""The share of snapshots that may go missing with all their copies: well under the 1% that p99 sees."""
RAMP_SECONDS = 0.3
"""One more copy is tried only when the last has had this long, and two round trips, to show up as delay."""
HOLD_OFF_SECONDS = (4.0, 128.0)
"""No copies for this long after they built a queue: the first time, and at most, doubling in between."""
PROVEN_SECONDS = 10.0
"""Copies that ran this long without a queue did not cause the next one, and the doubling starts afresh."""
YOUNG_SECONDS = 2.0
"""Too few datagrams have crossed a connection this new to call either direction clean, so it assumes that
loss seen in one direction applies to both. A game can be over in ten seconds."""


def heartbeat_seconds(timeout: float) -> float:
    """Ten or more to a timeout: at 30% loss, all are lost together six times in a million."""
    return min(0.5, timeout / 10)


@lru_cache(256)  # Loss is reported in 256ths.
def copies_for(loss: float) -> int:
    copies = 0
    while copies < MAX_COPIES and loss ** (copies + 1) > TOLERATED_LOSS:
        copies += 1
    return copies


class ServerDelivery:
    """The server's policy for one connection: copies of snapshots, receipts and repeated goodbyes."""

    def __init__(self, channel: Channel, mode: Delivery, now: float, *, back_off: bool = True) -> None:
        self._channel = channel
        self._adaptive = mode is Delivery.ADAPTIVE
        self._redundancy = _Redundancy(now, back_off)
        self._receipt_at = -math.inf
        self._last_state: object = None
        self._unchanged_until = 0.0
        self.copies = 0
        """How many copies follow each snapshot."""

    def on_receive(self, now: float) -> None:
        """Call this for each datagram that the channel has verified: its header holds the peer's report."""
        if self._adaptive:
            self._redundancy.update(self._channel, now)
            self.copies = self._redundancy.copies

    def take_receipt(self, new: bool, seconds_to_tick: float, now: float) -> bool:
        """Whether to answer a command with a receipt, which stops the client's repeats."""
        if new and seconds_to_tick <= RECEIPT_SECONDS and not self._channel.loss_in:
            return False
        if now - self._receipt_at <= (RECEIPT_SECONDS if self._adaptive and not new else REPEAT_SECONDS / 2):
            return False
        self._receipt_at = now
        return True

    def is_redundant(self, state: object, now: float) -> bool:
        """Whether a lockstep game's snapshot would only repeat a recent one, on a link that loses nothing."""
        if state == self._last_state and now < self._unchanged_until:
            return not self._channel.loss_out
        self._last_state, self._unchanged_until = state, now + UNCHANGED_SECONDS
        return False

    @property
    def snapshot_as_heartbeat(self) -> bool:
        """When ticks are far apart and the last snapshot may have been lost, it is the better heartbeat."""
        return bool(self._adaptive and self._channel.loss_out and not self._redundancy.congested)

    @property
    def goodbye_wait(self) -> float:
        """Seconds before a goodbye is first repeated. On a clean link, wait for its acknowledgement."""
        return 0 if self._channel.loss_out else (self._channel.round_trip or 0) + RECEIPT_SECONDS


class ClientDelivery:
    """The client's policy: when to repeat a command or a request, and when to send a heartbeat."""

    def __init__(
        self, channel: Channel, mode: Delivery, round_trip: float, now: float, in_game: bool, back_off: bool
    ) -> None:
        self._channel = channel
        self._mode = mode
        self._reports = mode is Delivery.ADAPTIVE and in_game
        self._redundancy = _Redundancy(now, back_off)
        self._probing_until = now + PROBES * PROBE_SECONDS
        self._lossy = False
        self.round_trip = round_trip
        """Smoothed, as in TCP."""

    def on_receive(self, now: float) -> bool:
        """Call this for each verified datagram. Returns whether the server must hear from us at once."""
        channel = self._channel
        self._redundancy.update(channel, now)
        if (sample := channel.round_trip) is not None:
            self.round_trip += (sample - self.round_trip) / 8
        # Loss on the way down counts too: it is seen sooner, and a bad link is seldom bad one way.
        was_lossy, self._lossy = self._lossy, bool(channel.loss_out or channel.loss_in)
        return self._lossy and not was_lossy and self._reports

    def repeat_seconds(self, waited: float) -> float:
        """Until the next repeat of a command that was first sent `waited` seconds ago."""
        if self._mode is Delivery.ONCE:
            return math.inf
        if self._mode is Delivery.REPEAT:
            interval = REPEAT_SECONDS
        elif not self._lossy:
            interval = self._overdue_seconds
        elif self._redundancy.congested:
            # Twice a round trip slows down by itself as a queue grows, which a fixed pace does not.
            interval = max(REPEAT_SECONDS, self.round_trip / 2)
        else:
            interval = REPEAT_SECONDS
        return max(interval, min(waited - BACK_OFF_SECONDS, SLOWEST_REPEAT_SECONDS))

    def report_seconds(self, now: float) -> float:
        """The longest that the server should go without a report on its snapshots."""
        if not self._reports:
            return math.inf
        if self._lossy:
            return REPORT_SECONDS
        return PROBE_SECONDS if now < self._probing_until else math.inf

    @property
    def request_seconds(self) -> float:
        """Until an unanswered request is repeated."""
        return max(self._overdue_seconds, 0.2)

    @property
    def goodbye_acks(self) -> int:
        """The client is gone after sending these, and so cannot repeat them later."""
        return 1 + copies_for(self._channel.loss_out)

    @property
    def _overdue_seconds(self) -> float:
        """A round trip and a margin, plus the wait for a snapshot that may stand in for the receipt."""
        return 1.25 * self.round_trip + RECEIPT_SECONDS + REPEAT_SECONDS


class _Redundancy:
    """Reads the peer's reports on what we send, and decides what the path can take."""

    __slots__ = (
        "_copying_since",
        "_hold_off",
        "_queue",
        "_raised_at",
        "_resume_at",
        "_young_until",
        "congested",
        "copies",
    )

    def __init__(self, now: float, back_off: bool) -> None:
        self._queue = CongestionDetector() if back_off else None
        self._raised_at = self._resume_at = self._copying_since = now
        self._hold_off = HOLD_OFF_SECONDS[0]
        self._young_until = now + YOUNG_SECONDS
        self.congested = False
        """There is a queue, or our extra datagrams built one not long ago."""
        self.copies = 0

    def update(self, channel: Channel, now: float) -> None:
        if (transit := channel.transit_out) is None:
            return
        queued = self._queue is not None and self._queue.measure(transit, now)
        if queued and self.copies:
            self._back_off(now)
        self.congested = queued or now < self._resume_at
        loss = channel.loss_out or (channel.loss_in if now < self._young_until else 0.0)
        if (loss or self.copies) and not self.congested and (wanted := copies_for(loss)) != self.copies:
            self._approach(wanted, channel, now)

    def _approach(self, wanted: int, channel: Channel, now: float) -> None:
        feedback = RAMP_SECONDS + 2 * (channel.round_trip or 0)
        if wanted < self.copies:
            self.copies = wanted
        elif not self.copies:
            self.copies = 1
            self._raised_at = self._copying_since = now
        elif not (self._queue and self._queue.suspected) and now - self._raised_at >= feedback:
            self.copies += 1
            self._raised_at = now

    def _back_off(self, now: float) -> None:
        if now - self._copying_since > PROVEN_SECONDS:
            self._hold_off = HOLD_OFF_SECONDS[0]
        self.copies = 0
        self._resume_at = now + self._hold_off
        self._hold_off = min(2 * self._hold_off, HOLD_OFF_SECONDS[1])
