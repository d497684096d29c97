"""The client's end of an established connection: signing, heartbeats, and noticing a silent server."""

from udpgame.protocol.channel import Channel
from udpgame.protocol.delivery import ClientDelivery, heartbeat_seconds
from udpgame.protocol.wire import Kind

GRACE_SECONDS = 5.0
"""How much longer than the server's timeout a client waits, in case the goodbye that evicts it arrives."""
PAUSE_SECONDS = 1.0
"""A heartbeat this late means that this process was not running, so the silence was not the server's."""


class Transport:
    def __init__(
        self, channel: Channel, delivery: ClientDelivery, timeout: float, outbox: list[bytes], now: float
    ) -> None:
        self.channel = channel
        self.delivery = delivery
        self.heard_at = self.heartbeat_at = now
        self.heartbeat_seconds = heartbeat_seconds(timeout)
        self._timeout = timeout
        self._outbox = outbox

    def send(self, kind: Kind, body: bytes, now: float) -> None:
        self._outbox.append(self.channel.sign(kind, body, now))
        # Any datagram proves that the client is alive, so a busy one sends no heartbeats.
        self.heartbeat_at = now + min(self.heartbeat_seconds, self.delivery.report_seconds(now))

    def has_timed_out(self, now: float) -> bool:
        if (pause := now - self.heartbeat_at) > PAUSE_SECONDS:
            self.heard_at = min(now, self.heard_at + pause)
        return now - self.heard_at > self._timeout + GRACE_SECONDS
