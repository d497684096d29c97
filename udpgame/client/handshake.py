"""The client's side of the handshake: repeat HELLO until challenged, then JOIN until welcomed."""

import secrets
from dataclasses import replace

from udpgame.client.events import ConnectError
from udpgame.protocol import handshake
from udpgame.protocol.channel import Channel, connection_of
from udpgame.protocol.handshake import REVISION, Challenge, Hello, Join, Keys, Mismatch, Refused, Request
from udpgame.protocol.messages import Welcome
from udpgame.protocol.reliable import revision_in_untrusted
from udpgame.protocol.resumption import Resume
from udpgame.protocol.wire import VERSION, Kind, Rejected, is_signed

RETRY_SECONDS = 0.2
SILENCE_SECONDS = 5.0
"""With no answer at all by then, the client assumes that there is no server."""
TIMEOUT_SECONDS = 15.0
"""For a server that has answered. It must be under a cookie's life: the server counts on that."""


class Handshake:
    def __init__(self, request: Request, secret: bytes, now: float) -> None:
        self._request = replace(request, revision=REVISION)
        self._secret = secret
        self._started = now
        self._nonce = secrets.token_bytes(handshake.NONCE_SIZE)
        self._datagram = Hello(self._nonce, VERSION).encode()
        self._keys: Keys | None = None
        self.channel: Channel | None = None
        self.round_trip = 0.0
        """A first estimate, too high if a datagram was lost."""
        self.resume: Resume | None = None
        """From the welcome, if the server knows about resuming."""
        self.server_revision = 0
        self.deadline = self._challenged_at = now

    @property
    def challenged(self) -> bool:
        return self._keys is not None

    def next_datagram(self, now: float) -> bytes:
        """What to send at `deadline`. ConnectError when it is time to give up."""
        if now - self._started >= (TIMEOUT_SECONDS if self.challenged else SILENCE_SECONDS):
            raise ConnectError("no answer; is the server running, and is that UDP port open?", "silence")
        self.deadline = now + RETRY_SECONDS
        return self._datagram

    def receive_untrusted(self, datagram: bytes, now: float) -> Welcome | None:
        """The welcome, if this is it. ConnectError if it is a refusal."""
        if is_signed(datagram):
            return self._receive_signed(datagram, now)
        match handshake.decode_untrusted_from_server(datagram, self._nonce):
            case Challenge(nonce, salt, cookie):
                if not self.challenged:
                    self.round_trip, self.deadline, self._challenged_at = now - self._started, now, now
                if (keys := Keys.derive(self._secret, nonce, salt)) != self._keys:
                    self._keys, self.channel = keys, None  # The keys change if the server restarts.
                self._datagram = Join(nonce, cookie, self._request.encode()).signed(keys).encode()
            case Mismatch(_, oldest, newest):
                behind = "this client" if oldest > VERSION else "the server"
                versions = f"the server speaks protocol version {newest} and this client {VERSION}"
                raise ConnectError(f"{versions}; upgrade {behind}", "version")
            case Refused(_, code, message):
                raise ConnectError(message, code)
        return None

    def _receive_signed(self, datagram: bytes, now: float) -> Welcome | None:
        if self._keys is None:
            raise Rejected("stranger")
        # Snapshots that overtake the welcome are verified too, or they would be counted as lost.
        channel = self.channel or Channel(connection_of(datagram), self._keys.client, self._keys.server)
        kind, body = channel.verify_untrusted(datagram, now)
        self.channel = channel
        if kind != Kind.WELCOME:
            return None
        if self._request.previous:  # Its first HELLOs were probably sent into an outage.
            self.round_trip = min(self.round_trip, now - self._challenged_at)
        welcome = Welcome.decode_untrusted(body)
        self.resume = Resume.decode_untrusted(body)
        self.server_revision = revision_in_untrusted(body)
        return welcome
