"""The client's side of the handshake: repeat HELLO until challenged, then JOIN until welcomed."""

import secrets

from udpgame.client.events import ConnectError
from udpgame.protocol import handshake
from udpgame.protocol.channel import Channel, connection_of
from udpgame.protocol.handshake import Keys, Request
from udpgame.protocol.messages import Welcome
from udpgame.protocol.text import printable
from udpgame.protocol.wire import FIRST_SEALED, VERSION, Kind, Rejected, decode_untrusted_json, field

RETRY_SECONDS = 0.2
SILENCE_SECONDS = 5.0
"""With no answer at all by then, there is taken to be no server."""
PATIENCE_SECONDS = 15.0
"""For a server that has answered. It must be under a cookie's life: the server counts on that."""


class Joining:
    def __init__(self, request: Request, secret: bytes, now: float) -> None:
        self._request = request
        self._secret = secret
        self._started = now
        self._nonce = secrets.token_bytes(handshake.NONCE_SIZE)
        self._datagram = handshake.hello(self._nonce)
        self._keys: Keys | None = None
        self.channel: Channel | None = None
        self.round_trip = 0.0
        """A first estimate, too high if a datagram was lost."""
        self.deadline = now

    @property
    def challenged(self) -> bool:
        return self._keys is not None

    def next_datagram(self, now: float) -> bytes:
        """What to send at `deadline`. ConnectError when it is time to give up."""
        if now - self._started >= (PATIENCE_SECONDS if self.challenged else SILENCE_SECONDS):
            raise ConnectError("no answer; is the server running, and is that UDP port open?", "silence")
        self.deadline = now + RETRY_SECONDS
        return self._datagram

    def receive_untrusted(self, datagram: bytes, now: float) -> Welcome | None:
        """The welcome, if this is it. ConnectError if it is a refusal."""
        if datagram and datagram[0] >= FIRST_SEALED:
            return self._receive_sealed(datagram, now)
        data = handshake.untagged(datagram)
        if data[1 : 1 + handshake.NONCE_SIZE] != self._nonce:
            raise Rejected("stranger")
        if data[0] == Kind.CHALLENGE:
            _, _, salt, cookie = handshake.CHALLENGE.unpack_from(data)
            if not self.challenged:
                self.round_trip, self.deadline = now - self._started, now
            self._keys = Keys.derive(self._secret, self._nonce, salt)
            self._datagram = handshake.join(self._nonce, cookie, self._request, self._keys)
        elif data[0] == Kind.MISMATCH:
            _, _, oldest, newest = handshake.MISMATCH.unpack_from(data)
            behind = "this client" if oldest > VERSION else "the server"
            versions = f"the server speaks protocol version {newest} and this client {VERSION}"
            raise ConnectError(f"{versions}; upgrade {behind}", "version")
        elif data[0] == Kind.REFUSED:
            refusal = decode_untrusted_json(data[handshake.REFUSED.size :])
            raise ConnectError(printable(field(refusal, "message", "refused")), field(refusal, "code", ""))
        return None

    def _receive_sealed(self, datagram: bytes, now: float) -> Welcome | None:
        if self._keys is None:
            raise Rejected("stranger")
        # Snapshots that overtake the welcome are opened too, or they would be counted as lost.
        channel = self.channel or Channel(connection_of(datagram), self._keys.client, self._keys.server)
        body = channel.open_untrusted(datagram, now)
        self.channel = channel
        return Welcome.decode_untrusted(body) if datagram[0] == Kind.WELCOME else None
