"""What a player is shown about the link to the server."""

from udpgame.app.text import ALARM, DIM, WARNING
from udpgame.client.events import LinkReport
from udpgame.games import Line, Span, Style

# (poor, bad): where players start to notice it, and where it spoils the game.
ROUND_TRIP_SECONDS = (0.15, 0.4)
LOSS = (0.02, 0.15)
POLL_SECONDS = 0.25
LINE_SECONDS = 1.0
"""How often the figures change. Nobody could read figures that changed in every frame."""
RECOVERY_SECONDS = 2.5
RECONNECTING = "Connection lost. Reconnecting"


class LinkStatus:
    """The link line, and a notice when the link stalls or recovers."""

    def __init__(self, link: LinkReport, now: float, period: float = 1.0) -> None:
        self._period = period
        self.line = link_line(link, period)
        self.notice: Line = ()
        self._line_at = now
        self._stalled_at: float | None = None
        self._notice_until = now

    def update(self, link: LinkReport, now: float) -> bool:
        """Call this every POLL_SECONDS. Returns whether the line or the notice has changed."""
        before = self.line, self.notice
        if link.stalled or self._stalled_at is not None or now - self._line_at >= LINE_SECONDS:
            self.line, self._line_at = link_line(link, self._period), now
        if link.stalled:
            if self._stalled_at is None:
                self._stalled_at = now - max(link.silence, 1)
            self.notice = (Span(f"{RECONNECTING} ({now - self._stalled_at:.0f} s)", WARNING),)
        elif self._stalled_at is not None:
            self.notice = (Span(f"Updates are back, after {now - self._stalled_at:.0f} s.", Style("green")),)
            self._stalled_at, self._notice_until = None, now + RECOVERY_SECONDS
        elif now >= self._notice_until:
            self.notice = ()
        return (self.line, self.notice) != before


def link_line(link: LinkReport, period: float) -> Line:
    if link.stalled:
        return (Span("link stalled", ALARM),)
    round_trip = round_trip_span(link.round_trip)
    if link.reduced_rate is not None:
        rates = f"{link.reduced_rate:.0f} of {1 / period:.0f}"
        return round_trip, Span(f"  slow link: {rates} updates a second", WARNING)
    loss = max(link.loss_up, link.loss_down)
    each_way = f"↑{link.loss_up:.0%} ↓{link.loss_down:.0%}" if loss >= LOSS[0] else f"{loss:.0%}"
    return round_trip, Span(f"  loss {each_way}", _grade(loss, *LOSS))


def round_trip_span(seconds: float) -> Span:
    return Span(f"rtt {seconds * 1000:.0f} ms", _grade(seconds, *ROUND_TRIP_SECONDS))


def _grade(value: float, poor: float, bad: float) -> Style:
    return ALARM if value >= bad else WARNING if value >= poor else DIM
