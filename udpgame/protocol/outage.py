"""Limits on what may be sent with no report back. It may all wait in a queue, and be stale on arrival."""

import math

from udpgame.protocol.channel import Channel
from udpgame.protocol.pacing import Pacer

INITIAL_WINDOW = 3000
"""Bytes that may be unacknowledged when nothing is known about the link."""
WINDOW_GROWTH = 3
"""Each byte acknowledged in about the last round trip allows this many more, as in TCP's slow start."""
USUAL_REPORT_SECONDS = 0.5
"""A client with nothing to report is still heard from this often."""
LONGEST_WAIT_SECONDS = 1.5
"""For an overdue report, on top of the round trip."""
PROBE_SECONDS = 0.25
"""During an outage, the time between heartbeats, and before the first snapshot that tries the link."""


class OutageDetector:
    def __init__(self, pacer: Pacer, enabled: bool) -> None:
        self._pacer = pacer
        self.window = INITIAL_WINDOW if enabled else math.inf
        """Bytes that may be unacknowledged."""
        self._wait = math.inf
        self._recent_bytes = self._counted_bytes = self._counted_at = 0.0
        self._heard_at = self._resumed_at = -math.inf

    def on_heard(self, now: float) -> None:
        # A client that is heard again after a silence has most likely got its link back both ways.
        if now - self._heard_at > 2 * USUAL_REPORT_SECONDS:
            self._resumed_at = now
        self._heard_at = now

    def on_no_report(self) -> None:
        """The client does not say what it receives, so nothing can be known about its link."""
        self.window = self._wait = math.inf

    def on_report(self, channel: Channel, interval: float | None, now: float) -> None:
        """`interval` is the time to the next report, from a client that promises one."""
        pacer = self._pacer
        if interval is None and pacer.rate == math.inf:
            self.on_no_report()  # It has promised nothing, and its link shows no queue.
            return
        round_trip, acknowledged = min(pacer.round_trip, 2), pacer.bytes_acknowledged
        self._recent_bytes *= math.exp((self._counted_at - now) / (round_trip + USUAL_REPORT_SECONDS))
        self._recent_bytes += (acknowledged - self._counted_bytes) * (1 - channel.loss_out)
        self._counted_bytes, self._counted_at = acknowledged, now
        self.window = INITIAL_WINDOW + WINDOW_GROWTH * self._recent_bytes
        # The more loss there is, the more reports in a row can be lost by chance.
        missed = (interval or USUAL_REPORT_SECONDS) * (2 + 30 * channel.loss_in) + 0.1
        self._wait = round_trip + min(missed, LONGEST_WAIT_SECONDS)

    def overdue_at(self, now: float) -> float:
        """When the link counts as down, unless a report comes first."""
        log = self._pacer.unacknowledged
        return max(log[0][0] if log else now, self._resumed_at) + self._wait

    def may_send(self, now: float) -> bool:
        return now <= self.overdue_at(now) and not self._window_is_full

    def may_try(self, sent_at: float, now: float) -> bool:
        """While the client is still heard, the link is tried with a snapshot at doubling intervals."""
        outage = sent_at - self.overdue_at(now)
        return not self._window_is_full and self._heard_at > sent_at + max(outage, PROBE_SECONDS)

    @property
    def _window_is_full(self) -> bool:
        return self.window < math.inf and sum(size for _, size in self._pacer.unacknowledged) > self.window
