"""The client's end of an established connection: signing, heartbeats, and noticing a silent server."""

import math

from udpgame.protocol.channel import Channel
from udpgame.protocol.client_delivery import ClientDelivery
from udpgame.protocol.delivery import heartbeat_seconds
from udpgame.protocol.messages import Heartbeat
from udpgame.protocol.outage import USUAL_REPORT_SECONDS
from udpgame.protocol.wire import Kind

GRACE_SECONDS = 5.0
"""How much longer than the server's timeout a client waits, in case the goodbye that evicts it arrives."""
PAUSE_SECONDS = 1.0
"""A heartbeat this late means that this process was not running."""


class Transport:
    def __init__(
        self, channel: Channel, delivery: ClientDelivery, timeout: float, outbox: list[bytes], now: float
    ) -> None:
        self.channel = channel
        self.delivery = delivery
        self.heard_at = self._alive_until = self._report_at = now
        self.heartbeat_seconds = heartbeat_seconds(timeout)
        self._woke_at = -math.inf
        self._timeout = timeout
        self._outbox = outbox

    def verify_untrusted(self, datagram: bytes, now: float, waited: float) -> tuple[int, bytes]:
        """When a datagram that waited in the socket arrived is not known, so it measures no delay."""
        channel = self.channel
        if not waited:
            return channel.verify_untrusted(datagram, now)
        measured = channel.stamp_in, channel.transit_in, channel.transit_out
        message = channel.verify_untrusted(datagram, now)
        channel.stamp_in, channel.transit_in, channel.transit_out = measured
        return message

    def send(self, kind: Kind, body: bytes, now: float) -> None:
        self._notice_waking(now)
        self._outbox.append(self.channel.sign(kind, body, now))
        self._alive_until = now + self.heartbeat_seconds  # Any datagram proves that the client is alive.

    def when_room(self, wanted_at: float) -> float:
        """When something that can wait, such as a repeat, may be sent."""
        idle_at = self.delivery.pacer.idle_at if self.delivery.built_in else -math.inf
        return wanted_at if idle_at <= wanted_at else max(wanted_at, min(idle_at, self._alive_until))

    def next_send_at(self, wanted_at: float = math.inf) -> float:
        """When the next heartbeat is due, or something else that is wanted by then has room."""
        report_at = self._report_at
        soonest = self.when_room(wanted_at if wanted_at < report_at else report_at)
        return min(soonest, self._alive_until, report_at + USUAL_REPORT_SECONDS)

    def report_by(self, time: float) -> None:
        """As soon after that as the link has room."""
        self._report_at = min(self._report_at, time)

    def send_heartbeat(self, tells_seen: int, now: float) -> None:
        interval = self.delivery.report_seconds(now)
        heartbeat = Heartbeat(tells_seen, self.channel.highest, min(interval, USUAL_REPORT_SECONDS))
        self.send(Kind.HEARTBEAT, heartbeat.encode(), now)
        self._report_at = now + interval

    def has_timed_out(self, now: float) -> bool:
        """Time asleep counts, as it does at the server. But a server that slept too gets time to answer."""
        self._notice_waking(now)
        return now > max(self.heard_at + self._timeout, self._woke_at) + GRACE_SECONDS

    def _notice_waking(self, now: float) -> None:
        # Once in each silence, or a program that is always late would never give up.
        if now - self._alive_until > PAUSE_SECONDS and self._woke_at <= self.heard_at:
            self._woke_at = now
