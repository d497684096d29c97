"""How much to repeat. A copy repairs loss without a round trip, but feeds the loss that a queue causes.

docs/netsim.md has the measurements behind these constants, and the command that repeats them.
"""

from enum import StrEnum
from functools import lru_cache

from udpgame.protocol.channel import Channel
from udpgame.protocol.congestion import QueueGauge


class Delivery(StrEnum):
    ONCE = "once"
    """Each command and each snapshot is sent once."""
    REPEAT = "repeat"
    """A command is repeated at a fixed pace until the server has it. Snapshots are sent once."""
    ADAPTIVE = "adaptive"
    """Commands are repeated, and snapshots copied, as far as the measured link calls for."""


REPEAT_SECONDS = 0.02
"""Between repeats of a command on a lossy link: each loss then costs this long, not a round trip."""
COPY_SECONDS = 0.015
"""Between copies of a snapshot. Sent back to back, they would be lost together."""
RECEIPT_SECONDS = 0.05
"""On a clean link, a command gets no receipt if a snapshot will acknowledge it within this long.
Adaptive delivery answers its repeats no more often: most left before the first receipt could arrive."""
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
"""Too few datagrams have crossed a connection this new to call either direction clean, so loss in one is
taken for loss in both. A game can be over in ten seconds: its first keystrokes decide the p99."""


def heartbeat_seconds(timeout: float) -> float:
    """Ten or more to a timeout: at 30% loss, all are lost together six times in a million."""
    return min(0.5, timeout / 10)


@lru_cache(256)  # Loss is reported in 256ths.
def copies_for(loss: float) -> int:
    copies = 0
    while copies < MAX_COPIES and loss ** (copies + 1) > TOLERATED_LOSS:
        copies += 1
    return copies


class Redundancy:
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

    def __init__(self, now: float, *, back_off: bool = True) -> None:
        self._queue = QueueGauge() if back_off else None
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
