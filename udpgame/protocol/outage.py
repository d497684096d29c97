"""Noticing that nothing gets through. Whatever is sent then may wait in a queue, and be stale on arrival."""

import math

from udpgame.protocol.channel import Channel
from udpgame.protocol.pacing import Pacer

INITIAL_WINDOW = 3000
"""Bytes that may be sent before anything is known about the link."""
USUAL_REPORT_SECONDS = 0.5
"""A client with nothing to report is still heard from this often."""
LONGEST_WAIT_SECONDS = 1.5
"""For an overdue report, on top of the round trip."""
PROBE_SECONDS = 0.25
"""During an outage, the time between heartbeats, and before the first snapshot that tries the link."""


class OutageDetector:
    __slots__ = ("_acknowledges", "_heard_at", "_pacer", "_report_seconds", "_resumed_at", "_wait", "_window")

    def __init__(self, pacer: Pacer, enabled: bool) -> None:
        self._pacer = pacer
        self._window = INITIAL_WINDOW if enabled else math.inf
        self._wait = math.inf
        self._acknowledges = False
        self._report_seconds = USUAL_REPORT_SECONDS
        self._heard_at = self._resumed_at = -math.inf

    @property
    def expects_acknowledgement(self) -> bool:
        """Whether an exact report is coming soon, so that there is no need to guess from headers."""
        return self._report_seconds < USUAL_REPORT_SECONDS

    def on_heard(self, now: float) -> None:
        # A client that is heard again after a silence has most likely got its link back both ways.
        if now - self._heard_at > 2 * USUAL_REPORT_SECONDS:
            self._resumed_at = now
        self._heard_at, self._window = now, math.inf

    def on_report(self, channel: Channel, interval: float | None) -> None:
        """`interval` is the time to the next report, from a client that promises one."""
        if interval is not None:
            self._acknowledges, self._report_seconds = True, interval
        if self._acknowledges or self._pacer.rate < math.inf:
            # The more loss there is, the more reports in a row can be lost by chance.
            missed = self._report_seconds * (2 + 30 * channel.loss_in) + 0.1
            self._wait = min(self._pacer.round_trip, 2) + min(missed, LONGEST_WAIT_SECONDS)
        else:
            self._wait = math.inf  # It has promised nothing, and its link shows no queue.

    def may_send(self, now: float) -> bool:
        pacer, overdue = self._pacer, now - self._wait
        in_time = not pacer.times or pacer.times[0] >= overdue or self._resumed_at >= overdue
        return in_time and pacer.bytes_sent <= self._window

    def may_try(self, sent_at: float) -> bool:
        """While the client is still heard, the link is tried with a snapshot at doubling intervals."""
        if self._window < math.inf:
            return False
        outage = sent_at - max(self._pacer.times[0], self._resumed_at) - self._wait
        return self._heard_at > sent_at + max(outage, PROBE_SECONDS)
