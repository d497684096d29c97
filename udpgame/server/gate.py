"""The server's side of the handshake. It keeps nothing about an address that has not proven itself."""

import secrets
from collections import deque
from hashlib import blake2s
from hmac import compare_digest
from typing import NamedTuple

from udpgame.protocol import handshake
from udpgame.protocol.handshake import COOKIE_SECONDS, Keys, Request
from udpgame.protocol.hosts import host_of
from udpgame.protocol.wire import MAX_DATAGRAM, VERSION, Kind, Rejected
from udpgame.server.hosts import Address, HostCounts, HostPace

JOINS_PER_HOST = 1024
JOINS_IN_ALL = 250_000
"""Caps on the joins remembered at one time, which is for twice a cookie's life."""
ATTEMPTS_PER_SECOND, ATTEMPT_BURST = 500, 128
"""Past this a host's JOINs are dropped, since even a refusal is dear. 64 clients that retry send 320."""


class Applicant(NamedTuple):
    """A proven address, which holds the secret if there is one."""

    nonce: bytes
    keys: Keys
    request: Request
    host: str | None


class Gate:
    def __init__(self, secret: bytes, forwarding_key: bytes, now: float) -> None:
        self._secret = secret
        self._forwarding_key = forwarding_key
        self._key = secrets.token_bytes(32)
        self._started = now
        self._verdicts: dict[bytes, int | bytes] = {}
        self._expiries: deque[tuple[float, bytes, str | None]] = deque()
        self._joins = HostCounts()
        # A malformed request is not remembered, but is as dear to read. This never holds up sound ones.
        self._readings = HostPace(JOINS_PER_HOST / (2 * COOKIE_SECONDS), JOINS_PER_HOST)
        self._attempts = HostPace(ATTEMPTS_PER_SECOND, ATTEMPT_BURST)

    def screen_untrusted(self, datagram: bytes, address: Address, now: float) -> bytes | int | Applicant:
        """A datagram to answer with; or the connection that this JOIN has already made; or a newcomer."""
        if len(datagram) > MAX_DATAGRAM:
            raise Rejected("size")
        data = handshake.untagged(datagram)
        if data[:5] == Kind.HELLO.to_bytes() + handshake.MAGIC:
            _, _, version, nonce = handshake.HELLO.unpack_from(data)
            return self._challenge(nonce, address, now) if version == VERSION else handshake.mismatch(nonce)
        kind, version, nonce, cookie = handshake.JOIN.unpack_from(data)
        if kind != Kind.JOIN or version != VERSION:
            raise Rejected("malformed")

        expiry = int.from_bytes(cookie[:4])
        if expiry < now - self._started or not compare_digest(cookie, self._cookie(nonce, address, expiry)):
            # An honest client gets here if its address changed in mid-handshake, so it may try again.
            if len(challenge := self._challenge(nonce, address, now)) > len(datagram):
                raise Rejected("cookie")
            return challenge

        if not self._attempts.admits(host := host_of(address[0][0]), now):
            raise Rejected("rate")
        keys = Keys.derive(self._secret, nonce, self._salt(nonce))
        try:
            request = handshake.untagged(data, keys.client)[handshake.JOIN.size :]
        except Rejected:
            return handshake.refused(nonce, "secret", self._secret_advice())
        if nonce in self._verdicts:
            return self._verdicts[nonce]
        full = self._joins[host] >= JOINS_PER_HOST or len(self._verdicts) >= JOINS_IN_ALL
        if full or not self._readings.admits(host, now):
            return handshake.refused(nonce, "limit", "too many joins in a short time; wait a minute")
        asked = Request.decode_untrusted(request)
        if ip := asked.forwarded_for:
            proof = handshake.forwarding_proof(self._forwarding_key, ip).encode()
            if not (
                self._forwarding_key
                and compare_digest(proof, asked.forwarding_proof.encode(errors="replace"))
            ):
                raise Rejected("forwarding")
            host = host_of(ip)
        return Applicant(nonce, keys, asked, host)

    def remember(self, applicant: Applicant, verdict: int | bytes, now: float) -> None:
        """Keep the connection's id, or the refusal, so that a late copy of the JOIN makes no second player.

        The client may fetch another cookie while its handshake lasts, hence twice a cookie's life.
        """
        self._verdicts[applicant.nonce] = verdict
        self._expiries.append((now + 2 * COOKIE_SECONDS, applicant.nonce, applicant.host))
        self._joins.add(applicant.host)

    def forget_expired(self, now: float) -> None:
        while self._expiries and self._expiries[0][0] <= now:
            _, nonce, host = self._expiries.popleft()
            del self._verdicts[nonce]
            self._joins.remove(host)

    @property
    def remembers_any(self) -> bool:
        return bool(self._expiries)

    def path_token(self, connection: int, moves: int, address: Address) -> bytes:
        """What a connection's new address must echo. It is good for one move, and needs no storage."""
        return self._mac(b"path", repr((connection, moves, address[0][:2])).encode(), 4)

    def _challenge(self, nonce: bytes, address: Address, now: float) -> bytes:
        expiry = int(now - self._started) + COOKIE_SECONDS
        return handshake.challenge(nonce, self._salt(nonce), self._cookie(nonce, address, expiry))

    def _cookie(self, nonce: bytes, address: Address, expiry: int) -> bytes:
        stamp = expiry.to_bytes(4)
        return stamp + self._mac(b"cookie", stamp + nonce + repr(address[0][:2]).encode(), 12)

    def _salt(self, nonce: bytes) -> bytes:
        return self._mac(b"salt", nonce, 12)

    def _mac(self, purpose: bytes, data: bytes, size: int) -> bytes:
        return blake2s(data, key=self._key, person=purpose, digest_size=size).digest()

    def _secret_advice(self) -> str:
        if self._secret:
            return "wrong or missing secret; give --secret-file a copy of the server's file"
        return "this server has no secret; leave out --secret-file"
