"""The server's side of the handshake. It keeps nothing about an address until that address is proven."""

import secrets
from hashlib import blake2s
from hmac import compare_digest
from typing import NamedTuple

from udpgame.protocol import handshake
from udpgame.protocol.handshake import COOKIE_SECONDS, Challenge, Hello, Keys, Mismatch
from udpgame.protocol.hosts import host_of
from udpgame.protocol.wire import VERSION, Rejected
from udpgame.server.addresses import Address, HostBuckets, Outbox
from udpgame.server.secret_check import SecretCheck

ATTEMPTS_PER_SECOND, ATTEMPT_BURST = 500, 128
"""Past this a host's JOINs are dropped, since even a refusal is expensive. 64 clients that retry send 320."""
_EXPIRY_SIZE, _MAC_SIZE = 4, 12


class JoinRequest(NamedTuple):
    """A JOIN from a proven address, whose sender holds the secret if there is one."""

    nonce: bytes
    keys: Keys
    request: bytes
    address: Address


class HandshakeAcceptor:
    def __init__(self, secret_check: SecretCheck, outbox: Outbox, now: float, scale: int = 1) -> None:
        self._secret_check = secret_check
        self._outbox = outbox
        self._key = secrets.token_bytes(32)
        self._started = now
        self._attempts = HostBuckets(ATTEMPTS_PER_SECOND, ATTEMPT_BURST * scale)

    def receive_untrusted(self, datagram: bytes, address: Address, now: float) -> JoinRequest | None:
        """Anything short of a good JOIN is answered here, or Rejected."""
        message = handshake.decode_untrusted_from_client(datagram)
        nonce = message.nonce
        if isinstance(message, Hello):
            answer = (
                self._challenge(nonce, address, now)
                if message.version == VERSION
                else Mismatch(nonce).encode()
            )
        elif not self._is_good_cookie(message.cookie, nonce, address, now):
            # An honest client gets here if its address changed during the handshake, so it may try again.
            if len(answer := self._challenge(nonce, address, now)) > len(datagram):
                raise Rejected("cookie")
        elif not self._attempts.take(host_of(address.ip), now):
            raise Rejected("rate")
        else:
            keys = self._secret_check.verify_untrusted(message, self._mac(b"salt", nonce), address, now)
            return keys and JoinRequest(nonce, keys, message.request, address)
        self._outbox.append((answer, address))
        return None

    def _challenge(self, nonce: bytes, address: Address, now: float) -> bytes:
        cookie = self._cookie(nonce, address, expiry=int(now - self._started) + COOKIE_SECONDS)
        return Challenge(nonce, self._mac(b"salt", nonce), cookie).encode()

    def _cookie(self, nonce: bytes, address: Address, expiry: int) -> bytes:
        """Its expiry and a MAC. Only this class reads it: to the protocol it is 16 opaque bytes."""
        stamp = expiry.to_bytes(_EXPIRY_SIZE)
        return stamp + self._mac(b"cookie", stamp + nonce + address.encode())

    def _is_good_cookie(self, cookie: bytes, nonce: bytes, address: Address, now: float) -> bool:
        expiry = int.from_bytes(cookie[:_EXPIRY_SIZE])
        return expiry >= now - self._started and compare_digest(cookie, self._cookie(nonce, address, expiry))

    def _mac(self, purpose: bytes, data: bytes) -> bytes:
        return blake2s(data, key=self._key, person=purpose, digest_size=_MAC_SIZE).digest()
