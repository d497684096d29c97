"""The datagrams that come before there are keys.

    client                                                       server
    HELLO      kind, "UDPG", version u16, nonce 16, zeros    ->  keeps nothing
           <-  CHALLENGE  kind, nonce, salt 12, cookie 16
           <-  or MISMATCH  kind, nonce, oldest version u16, newest version u16
    JOIN       kind, version, nonce, cookie, request, proof  ->  the address is now proven
           <-  WELCOME, the first signed datagram
           <-  or REFUSED  kind, nonce, JSON

Each ends in an unkeyed tag, which is only a checksum. No HELLO or JOIN is smaller than the answer
that an unproven address gets, so whoever forges a source address gains nothing by reflection.
"""

import struct
from dataclasses import asdict, dataclass
from enum import StrEnum
from hashlib import blake2s
from hmac import compare_digest
from typing import NamedTuple

from udpgame.protocol.text import printable
from udpgame.protocol.wire import (
    MAX_DATAGRAM,
    TAG_SIZE,
    VERSION,
    Kind,
    Rejected,
    decode_untrusted_json,
    encode_json,
    field,
)

MAGIC = b"UDPG"
NONCE_SIZE = 16
HELLO = struct.Struct(">B4sH16s33x")
CHALLENGE = struct.Struct(">B16s12s16s")
MISMATCH = struct.Struct(">B16sHH")
JOIN = struct.Struct(">BH16s16s")
REFUSED = struct.Struct(">B16s")

COOKIE_SECONDS = 20

MAIN_ROOM = "main"
"""Where a request that names neither a room nor a game goes."""
MAX_BOTS = 8
"""The most that a request may ask for."""
BUSY_TEXT = "the server is busy"
"""How an overloaded server's refusal begins. Its code is "refused", which every client knows."""
REVISION = 2
"""Counts additions to version 1 of the protocol. The server sends a client only what its revision has."""


class Role(StrEnum):
    PLAY = "play"
    WATCH = "watch"
    BROWSE = "browse"
    """Joins no room, and only asks for lists."""


@dataclass(frozen=True)
class Request:
    """What a client asks for in its JOIN."""

    name: str = "player"
    token: str = ""
    game: str = ""
    room: str = ""
    role: str = "play"
    """A `Role`, once the server has checked it."""
    bots: int = -1
    """The server's bots for a room that this join opens. Negative leaves it to the server."""
    delivery: str = "adaptive"
    revision: int = 0
    forwarded_for: str = ""
    """From the server's own child processes only: the IP address of the TCP peer for whom they join."""
    forwarding_proof: str = ""
    identity: str = ""
    """A secret of the client's, to which the player's standing in a room is tied."""
    previous_room: str = ""
    """With a game and no room: the public room to return to, if that is possible."""
    resume_token: str = ""
    """A secret that is the same in every join of a client that reconnects. See server/resumption.py."""
    attempt: int = 0
    """Counts that client's handshakes."""
    previous: int = 0
    """The attempt that made the connection which the client had last."""
    replace: bool = False
    """The client has given that connection up, so the server may end it."""
    room_state: bool = False
    """The client wants to be sent the room's state, and will say when it is ready for a round."""
    password: str = ""
    """The `password_digest` of the room's password."""

    def encode(self) -> bytes:
        return encode_json({key: value for key, value in asdict(self).items() if value != _DEFAULTS[key]})

    @classmethod
    def decode_untrusted(cls, data: bytes) -> "Request":
        message = decode_untrusted_json(data)
        return cls(**{key: field(message, key, default) for key, default in _DEFAULTS.items()})


_DEFAULTS = asdict(Request())


def forwarding_proof(key: bytes, ip: str) -> str:
    return blake2s(ip.encode(errors="replace"), key=key, digest_size=16).hexdigest()


class Keys(NamedTuple):
    """One for each direction, so that a datagram sent back to its sender is a forgery."""

    client: bytes
    server: bytes

    @classmethod
    def derive(cls, secret: bytes, nonce: bytes, salt: bytes) -> "Keys":
        root = blake2s(secret).digest()
        return cls(*(blake2s(nonce + salt + side, key=root).digest() for side in (b"client", b"server")))


def tagged(data: bytes, key: bytes = b"") -> bytes:
    return data + blake2s(data, key=key, digest_size=TAG_SIZE).digest()


def untagged(datagram: bytes, key: bytes = b"") -> bytes:
    data = datagram[:-TAG_SIZE]
    if not compare_digest(tagged(data, key), datagram):
        raise Rejected("tag")
    return data


class Hello(NamedTuple):
    nonce: bytes
    version: int = VERSION

    def encode(self) -> bytes:
        return tagged(HELLO.pack(Kind.HELLO, MAGIC, self.version, self.nonce))


class Challenge(NamedTuple):
    nonce: bytes
    salt: bytes
    cookie: bytes

    def encode(self) -> bytes:
        return tagged(CHALLENGE.pack(Kind.CHALLENGE, *self))


class Mismatch(NamedTuple):
    nonce: bytes
    oldest: int = VERSION
    newest: int = VERSION

    def encode(self) -> bytes:
        return tagged(MISMATCH.pack(Kind.MISMATCH, *self))


class Join(NamedTuple):
    nonce: bytes
    cookie: bytes
    request: bytes
    proof: bytes = b""
    """A tag under the client's key, by which the server tells a wrong secret from a damaged datagram."""

    def signed(self, keys: Keys) -> "Join":
        return self._replace(proof=tagged(self._before_proof(), keys.client)[-TAG_SIZE:])

    def is_signed_with(self, keys: Keys) -> bool:
        return compare_digest(self.signed(keys).proof, self.proof)

    def encode(self) -> bytes:
        return tagged(self._before_proof() + self.proof)

    def _before_proof(self) -> bytes:
        return JOIN.pack(Kind.JOIN, VERSION, self.nonce, self.cookie) + self.request


class Refused(NamedTuple):
    nonce: bytes
    code: str
    message: str

    def encode(self) -> bytes:
        text = printable(self.message)[:250]  # At four bytes each, these still fit.
        return tagged(
            REFUSED.pack(Kind.REFUSED, self.nonce) + encode_json({"code": self.code, "message": text})
        )


def decode_untrusted_from_client(datagram: bytes) -> Hello | Join:
    if len(datagram) > MAX_DATAGRAM:
        raise Rejected("size")
    data = untagged(datagram)
    if data[:5] == Kind.HELLO.to_bytes() + MAGIC:
        _, _, version, nonce = HELLO.unpack_from(data)
        return Hello(nonce, version)
    kind, version, nonce, cookie = JOIN.unpack_from(data)
    if kind != Kind.JOIN or version != VERSION:
        raise Rejected("malformed")
    rest = data[JOIN.size :]
    return Join(nonce, cookie, rest[:-TAG_SIZE], rest[-TAG_SIZE:])


def decode_untrusted_from_server(datagram: bytes, nonce: bytes) -> Challenge | Mismatch | Refused:
    """The answer to the HELLO or JOIN that carried this nonce."""
    data = untagged(datagram)
    if data[1 : 1 + NONCE_SIZE] != nonce:
        raise Rejected("stranger")
    if data[0] == Kind.CHALLENGE:
        return Challenge(*CHALLENGE.unpack_from(data)[1:])
    if data[0] == Kind.MISMATCH:
        return Mismatch(*MISMATCH.unpack_from(data)[1:])
    if data[0] != Kind.REFUSED:
        raise Rejected("kind")
    refusal = decode_untrusted_json(data[REFUSED.size :])
    return Refused(nonce, field(refusal, "code", ""), printable(field(refusal, "message", "refused")))
