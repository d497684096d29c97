"""The client's sending: it measures the link, reports on it, and asks its policy when to repeat a command."""

import math
from enum import Enum, auto

from udpgame.protocol.bandwidth import LEAST_QUEUE_SECONDS
from udpgame.protocol.built_in_policies import OUTAGE_SECONDS, AdaptiveRepeats, FixedRepeats
from udpgame.protocol.channel import Channel
from udpgame.protocol.delay import FLOOR_SECONDS, DelayMeter
from udpgame.protocol.delivery import Delivery, copies_for, overdue_seconds
from udpgame.protocol.outage import USUAL_REPORT_SECONDS
from udpgame.protocol.pacing import Pacer
from udpgame.protocol.policy import DeliveryPolicy, LinkState

PROBES, PROBE_SECONDS = 16, 0.04
"""A connection's first reports come this fast, to find any loss before the first keystroke does."""
LOSS_REPORT_SECONDS = 0.15
"""Reports steer the server's copies, so under loss they come faster than heartbeats."""
QUEUE_REPORT_SECONDS = (0.1, 0.2)
"""They steer its pacing too. While snapshots are delayed they come ten times a round trip, within these."""
NEW_FLOOR_SECONDS = 0.005
"""A delay this far below the least so far is reported at once, before the next datagram hides it."""
_BUILT_IN = {Delivery.ONCE: DeliveryPolicy, Delivery.REPEAT: FixedRepeats, Delivery.ADAPTIVE: AdaptiveRepeats}


class Change(Enum):
    """Something about the link that must not wait for the next report."""

    DELAY = auto()
    FIRST_LOSS = auto()


class ClientDelivery:
    """A `policy` replaces that of the mode. The link is still measured, but nothing overrules its times."""

    def __init__(
        self,
        channel: Channel,
        mode: Delivery,
        round_trip: float,
        now: float,
        in_game: bool,
        paced: bool,
        policy: DeliveryPolicy | None = None,
    ) -> None:
        self._channel = channel
        self._policy = policy or _BUILT_IN[mode]()
        self.built_in = policy is None
        self._reports = mode is Delivery.ADAPTIVE and in_game
        self._paced = paced and mode is Delivery.ADAPTIVE
        self.pacer = Pacer(channel)
        """For the way up."""
        self._inbound = DelayMeter()
        self._probing_until = now + PROBES * PROBE_SECONDS
        self._heard_at = now
        self._queue_seen_at = self._skipping_at = -math.inf
        self._lossy = False
        self.round_trip = round_trip
        """Smoothed, as in TCP."""

    def on_receive(self, skipping: bool, now: float) -> Change | None:
        """Call this for each verified datagram. `skipping` marks the server's probe of the drained queue."""
        channel, pacer, inbound = self._channel, self.pacer, self._inbound
        if (sample := channel.round_trip) is not None:
            self.round_trip += (sample - self.round_trip) / 8
        pacer.forget_oldest()
        if self._paced and channel.in_order and pacer.unacknowledged:
            pacer.on_header(now)

        least, delay = inbound.least, inbound.measure(channel.transit_in, now)
        changed = skipping or delay < least - NEW_FLOOR_SECONDS or now - self._heard_at > OUTAGE_SECONDS
        if skipping:
            self._skipping_at = now
        if skipping or delay - inbound.floor > LEAST_QUEUE_SECONDS:
            changed |= now - self._queue_seen_at > FLOOR_SECONDS
            self._queue_seen_at = now
        # Loss on the way down counts too: it is seen sooner, and a bad link is seldom bad one way.
        was_lossy, self._lossy = self._lossy, bool(channel.loss_out or channel.loss_in)
        self._heard_at = now
        if not self.built_in:  # The built-in ones keep no state here.
            self._policy.on_receive(self._link(now))
        if self._reports and self._lossy and not was_lossy:
            return Change.FIRST_LOSS
        return Change.DELAY if self._reports and changed else None

    def server_is_skipping(self, now: float) -> bool:
        """It says so once a period. One of those messages may be lost."""
        return now - self._skipping_at < 2.5 * FLOOR_SECONDS

    def report_seconds(self, now: float) -> float:
        """Until the next report. Infinite if the server has no use for them."""
        if not self._reports:
            return math.inf
        if now - self._heard_at > OUTAGE_SECONDS:
            return USUAL_REPORT_SECONDS
        if now < self._probing_until and not self._lossy:
            return PROBE_SECONDS
        if now - self._queue_seen_at <= FLOOR_SECONDS:
            shortest, longest = QUEUE_REPORT_SECONDS
            return min(max(shortest, self.round_trip / 10), longest)
        return LOSS_REPORT_SECONDS if self._lossy else USUAL_REPORT_SECONDS

    def repeat_at(self, first_sent_at: float, now: float) -> float:
        return self._policy.repeat_at(self._link(now), first_sent_at)

    @property
    def request_seconds(self) -> float:
        """Until an unanswered request is repeated."""
        return max(overdue_seconds(self.round_trip), 0.2)

    @property
    def copies(self) -> int:
        """For a small message that cannot wait a round trip to be repeated."""
        return copies_for(max(self._channel.loss_out, self._channel.loss_in))

    def _link(self, now: float) -> LinkState:
        return self.pacer.link_state(self.round_trip, now)
