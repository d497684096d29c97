"""The datagrams that come before there are keys.

    client                                                       server
    HELLO      kind, "UDPG", version u16, nonce 16, zeros    ->  keeps nothing
           <-  CHALLENGE  kind, nonce, salt 12, cookie 16
           <-  or MISMATCH  kind, nonce, oldest version u16, newest version u16
    JOIN       kind, version, nonce, cookie, request, proof  ->  the address is now proven
           <-  WELCOME, the first sealed datagram
           <-  or REFUSED  kind, nonce, JSON

Each ends in an unkeyed tag, which is only a checksum. No HELLO or JOIN is smaller than the answer
that an unproven address gets, so whoever forges a source address gains nothing by reflection.
"""

import struct
from dataclasses import asdict, dataclass
from hashlib import blake2s
from hmac import compare_digest
from typing import NamedTuple

from udpgame.protocol.text import printable
from udpgame.protocol.wire import TAG_SIZE, VERSION, Kind, Rejected, decode_untrusted_json, encode_json, field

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


@dataclass(frozen=True)
class Request:
    """What a client asks for in its JOIN."""

    name: str = "player"
    token: str = ""
    game: str = ""
    room: str = ""
    role: str = "play"
    """play; watch; or browse, which joins no room and only asks questions."""
    bots: int = -1
    """Fillers for a room that this join opens. Negative leaves it to the server."""
    delivery: str = "adaptive"
    forwarded_for: str = ""
    """From the server's own child processes only: the IP address of the TCP peer for whom they join."""
    forwarding_proof: str = ""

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


def hello(nonce: bytes) -> bytes:
    return tagged(HELLO.pack(Kind.HELLO, MAGIC, VERSION, nonce))


def challenge(nonce: bytes, salt: bytes, cookie: bytes) -> bytes:
    return tagged(CHALLENGE.pack(Kind.CHALLENGE, nonce, salt, cookie))


def mismatch(nonce: bytes) -> bytes:
    return tagged(MISMATCH.pack(Kind.MISMATCH, nonce, VERSION, VERSION))


def join(nonce: bytes, cookie: bytes, request: Request, keys: Keys) -> bytes:
    """Tagged twice, so that the server can tell a wrong secret from a damaged datagram."""
    return tagged(tagged(JOIN.pack(Kind.JOIN, VERSION, nonce, cookie) + request.encode(), keys.client))


def refused(nonce: bytes, code: str, message: str) -> bytes:
    refusal = {"code": code, "message": printable(message)[:250]}  # At four bytes each, these still fit.
    return tagged(REFUSED.pack(Kind.REFUSED, nonce) + encode_json(refusal))
