"""Whether the sender of a JOIN holds the server's secret. Wrong guesses are counted, reported and slowed."""

from udpgame.protocol.handshake import Join, Keys, Refused, Request
from udpgame.protocol.hosts import host_of
from udpgame.protocol.resumption import WRONG_SECRET
from udpgame.protocol.wire import Rejected
from udpgame.server.addresses import Address, HostBuckets, Outbox
from udpgame.server.events import Event, WrongSecret
from udpgame.server.forwarding import client_ip
from udpgame.server.settings import Settings

GUESSES_PER_SECOND, GUESS_BURST = 1, 64
"""For each host. The burst lets everybody at one address make one mistake at the same time."""

_WRONG = "wrong or missing secret; give --secret-file a copy of the server's file"
_UNWANTED = "this server has no secret; leave out --secret-file"
_TOO_MANY = "too many wrong secrets have come from your address; try again in a moment"


class SecretCheck:
    def __init__(self, settings: Settings, outbox: Outbox, events: list[Event]) -> None:
        self._settings = settings
        self._outbox = outbox
        self._events = events
        self._guesses = HostBuckets(GUESSES_PER_SECOND, GUESS_BURST * settings.limits.address_scale)

    def verify_untrusted(self, join: Join, salt: bytes, address: Address, now: float) -> Keys | None:
        """The connection's keys. Otherwise it sends a refusal, and raises Rejected to have it counted."""

        def refuse(code: str, message: str) -> None:
            self._outbox.append((Refused(join.nonce, code, message).encode(), address))

        secret = self._settings.secret
        if join.is_signed_with(keys := Keys.derive(b"", join.nonce, salt)):
            if not secret:
                return keys
            # Giving none is not a guess. It is how telnet and the web page find out whether to ask for one.
            refuse(WRONG_SECRET, _WRONG)
            return None
        if not secret:
            refuse(WRONG_SECRET, _UNWANTED)
            raise Rejected("secret")

        ip = self._guesser(join, address.ip)
        if self._guesses.is_empty(host := host_of(ip), now):
            # Even for the right secret. Otherwise the answer would still tell right from wrong.
            refuse("limit", _TOO_MANY)
            raise Rejected("guesses")
        if join.is_signed_with(keys := Keys.derive(secret, join.nonce, salt)):
            return keys
        self._guesses.take(host, now)
        self._events.append(WrongSecret(ip))
        refuse(WRONG_SECRET, _WRONG)
        raise Rejected("secret")

    def _guesser(self, join: Join, sender_ip: str) -> str:
        if host_of(sender_ip) is not None:  # It is no child of the daemon, so its request is not parsed.
            return sender_ip
        return client_ip(Request.decode_untrusted(join.request), sender_ip, self._settings.forwarding_key)
