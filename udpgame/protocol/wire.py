"""What all datagrams share: a kind in the first byte, and a tag in the last eight.

Numbers are unsigned and big-endian. Frequent messages are packed; rare ones are UTF-8 JSON.
"""

import json
import math
from collections.abc import Mapping
from enum import IntEnum
from typing import Any, TypeVar

T = TypeVar("T")

VERSION = 1
MAX_DATAGRAM = 1200
"""With IP and UDP headers this fits IPv6's minimum MTU of 1,280, so it crosses tunnels and VPNs."""
TAG_SIZE = 8


class Kind(IntEnum):
    # The handshake: see handshake.py.
    HELLO = 1
    CHALLENGE = 2
    MISMATCH = 3
    JOIN = 4
    REFUSED = 5
    # Signed with the connection's keys: see channel.py, messages.py, snapshots.py and requests.py.
    WELCOME = 16
    COMMAND = 17
    RECEIPT = 18
    SNAPSHOT = 19
    HEARTBEAT = 20
    LEAVE = 21
    GOODBYE = 22
    GOODBYE_ACK = 23
    ASK_NAMES = 24
    NAMES = 25
    ASK_STATIC = 26
    STATIC = 27
    QUERY = 28
    ANSWER = 29
    PATH_CHALLENGE = 30
    PATH_RESPONSE = 31
    TELLS = 32
    MESSAGES = 33  # See reliable.py.


_FIRST_SIGNED = int(Kind.WELCOME)


def kind_of(datagram: bytes) -> int:
    """A `Kind`, if it is a known one. An empty datagram's is 0."""
    return datagram[0] if datagram else 0


def is_signed(datagram: bytes) -> bool:
    """Whether it claims to belong to a connection, and not to a handshake."""
    return bool(datagram) and datagram[0] >= _FIRST_SIGNED


class Rejected(Exception):
    """The peer's datagram is at fault, and is dropped. The argument is the cause, in a word.

    A second argument may explain it, for `--log-rejections`. It must hold none of the peer's text.
    """


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _whole(text: str) -> int:
    _finite(text)
    return int(text)


_NOT_AN_OBJECT = "its text is not one JSON object in UTF-8, with finite numbers and nothing after it"
_JSON_TYPES: dict[type, str] = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "an array",
}
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
# Python would read NaN, 1e999 and integers of any length, which break whatever formats or passes them on.
_DECODER = json.JSONDecoder(parse_float=_finite, parse_int=_whole, parse_constant=_finite)


def encode_json(value: object) -> bytes:
    return _ENCODER.encode(value).encode(errors="replace")


def decode_untrusted_json(data: bytes) -> dict[str, Any]:
    try:
        value = _DECODER.decode(data.decode())
    except (ValueError, RecursionError):
        raise Rejected("malformed", _NOT_AN_OBJECT) from None
    if not isinstance(value, dict):
        raise Rejected("malformed", _NOT_AN_OBJECT)
    return value


def field(message: Mapping[str, Any], key: str, default: T) -> T:
    """A JSON object's value, which must have the type of its default. Unknown keys are never an error."""
    value: T = message.get(key, default)
    if type(value) is not type(default) and (type(value), type(default)) != (int, float):
        raise Rejected(
            "malformed", f"the key {key!r} must hold {_JSON_TYPES.get(type(default), 'an object')}"
        )
    return value
