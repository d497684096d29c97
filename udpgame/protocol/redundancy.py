"""How much to repeat. A copy repairs loss without a round trip, but feeds the loss that a queue causes."""

from enum import StrEnum

from udpgame.protocol.channel import Channel, milliseconds_between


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
"""On a clean link, a command gets no receipt if a snapshot will acknowledge it within this long."""
MAX_COPIES = 3
TOLERATED_LOSS = 0.003
"""The share of snapshots that may go missing with all their copies: well under the 1% that p99 sees."""

QUEUE_MILLISECONDS = 20
"""Delay above the path's least, beyond its jitter, that is taken for a queue."""
FLOOR_DRIFT = 2.0
"""Milliseconds a second by which the least delay is forgotten, since clocks drift and routes change."""
RAMP_SECONDS = 0.5
"""One more copy is tried only when the last one has had this long to show up as delay."""
HOLD_OFF_SECONDS = (4.0, 128.0)
"""No copies for this long after they built a queue: the first time, and at most, doubling in between."""


def heartbeat_seconds(timeout: float) -> float:
    """Ten or more to a timeout: at 30% loss, all are lost together six times in a million."""
    return min(0.5, timeout / 10)


def copies_for(loss: float) -> int:
    copies = 0
    while copies < MAX_COPIES and loss ** (copies + 1) > TOLERATED_LOSS:
        copies += 1
    return copies


class Redundancy:
    """Reads the peer's reports on what we send, and decides what the path can take."""

    __slots__ = (
        "_back_off",
        "_floor",
        "_heard_at",
        "_hold_off",
        "_jitter",
        "_raise_at",
        "_samples",
        "_transit",
        "congested",
        "copies",
    )

    def __init__(self, *, back_off: bool = True) -> None:
        self._back_off = back_off
        self._transit: int | None = None
        self._heard_at = 0.0
        self._floor = 0.0  # The least delay, relative to the latest.
        self._jitter = 0.0
        self._samples = 0
        self._raise_at = 0.0
        self._hold_off = HOLD_OFF_SECONDS[0]
        self.congested = False
        self.copies = 0

    def update(self, channel: Channel, now: float) -> None:
        if (transit := channel.transit_out) is None:
            return
        if transit != self._transit or self.congested:
            self._measure_queue(transit, now)
        if self.congested:
            if self.copies:
                self.copies = 0
                self._raise_at = now + self._hold_off
                self._hold_off = min(2 * self._hold_off, HOLD_OFF_SECONDS[1])
        elif (loss := channel.loss_out) or self.copies:
            wanted = copies_for(loss)
            if wanted < self.copies:
                self.copies = wanted
            elif wanted > self.copies and now >= self._raise_at:
                self.copies += 1
                self._raise_at = now + RAMP_SECONDS

    def _measure_queue(self, transit: int, now: float) -> None:
        if self._transit is not None:
            change = milliseconds_between(transit, self._transit)
            self._floor = min(0.0, self._floor - change + FLOOR_DRIFT * (now - self._heard_at))
            if change:
                # RFC 3550's jitter. Three times this mean spans the whole range of a uniform one.
                self._samples += 1
                self._jitter += (abs(change) - self._jitter) / min(self._samples, 16)
            self.congested = self._back_off and -self._floor > QUEUE_MILLISECONDS + 3 * self._jitter
        self._transit, self._heard_at = transit, now
