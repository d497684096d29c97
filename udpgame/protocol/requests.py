"""What a client asks for, and the server's replies. Nothing here is sent unasked.

client to server                           server to client
ASK_NAMES    player ids, u32 each          NAMES    each: id u32, length u8, UTF-8
ASK_STATIC   version u16, part u16         STATIC   version u16, part u16, parts u16, piece
QUERY        JSON                          ANSWER   JSON
"""

import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from udpgame.protocol.channel import MAX_BODY
from udpgame.protocol.messages import NUMBER, Row, untrusted_rows
from udpgame.protocol.text import printable
from udpgame.protocol.wire import Rejected, decode_untrusted_json, encode_json, field

_NAME = struct.Struct(">IB")
_ASK_STATIC = struct.Struct(">HH")
_STATIC = struct.Struct(">HHH")

MAX_NAMES_ASKED = 64
STATIC_PIECE_SIZE = MAX_BODY - _STATIC.size
MAX_STATIC_PARTS = 4096
MAX_STATIC = MAX_STATIC_PARTS * STATIC_PIECE_SIZE


def encode_ask_names(players: Sequence[int]) -> bytes:
    return b"".join(map(NUMBER.pack, players[:MAX_NAMES_ASKED]))


def decode_untrusted_ask_names(body: bytes) -> list[int]:
    return [player for (player,) in islice(NUMBER.iter_unpack(body), MAX_NAMES_ASKED)]


def encode_names(names: Iterable[tuple[int, str]]) -> bytes:
    """As many as fit. The client asks again for the rest."""
    body = b""
    for player, name in names:
        text = name.encode()
        if len(body) + _NAME.size + len(text) > MAX_BODY:
            break
        body += _NAME.pack(player, len(text)) + text
    return body


def decode_untrusted_names(body: bytes) -> Iterator[tuple[int, str]]:
    at = 0
    while at < len(body):
        player, length = _NAME.unpack_from(body, at)
        at += _NAME.size + length
        yield player, printable(body[at - length : at].decode(errors="replace"))


def encode_ask_static(version: int, part: int) -> bytes:
    return _ASK_STATIC.pack(version, part)


def decode_untrusted_ask_static(body: bytes) -> tuple[int, int]:
    version, part = _ASK_STATIC.unpack(body)
    return version, part


def encode_static(version: int, part: int, data: bytes) -> bytes | None:
    """That part of the whole data, or None if it has no such part."""
    parts = max(1, -(-len(data) // STATIC_PIECE_SIZE))
    piece = data[part * STATIC_PIECE_SIZE : (part + 1) * STATIC_PIECE_SIZE]
    return _STATIC.pack(version, part, parts) + piece if part < parts else None


def decode_untrusted_static(body: bytes) -> tuple[int, int, int, bytes]:
    """The version, the part, the number of parts, and the piece."""
    version, part, parts = _STATIC.unpack_from(body)
    if not part < parts <= MAX_STATIC_PARTS:
        raise Rejected("malformed")
    return version, part, parts, body[_STATIC.size :]


class Query(NamedTuple):
    """For the page of a list that starts after the cursor `after`."""

    id: int
    list: str
    of: str
    after: int = 0

    def encode(self) -> bytes:
        return encode_json(self._asdict())

    @classmethod
    def decode_untrusted(cls, body: bytes) -> "Query":
        message = decode_untrusted_json(body)
        id, after = field(message, "id", 0), field(message, "after", 0)
        if not (0 <= id < 1 << 32 and 0 <= after < 1 << 32):
            raise Rejected("malformed")
        return cls(id, field(message, "list", ""), field(message, "of", ""), after)


class Page(NamedTuple):
    """The body of an ANSWER. It echoes the query's `id` and `after`."""

    id: int
    after: int
    rows: Sequence[Row]
    next: int
    """The cursor for the next page, or 0 on the last."""

    def encode(self) -> bytes:
        return encode_json(self._asdict())

    @classmethod
    def decode_untrusted(cls, body: bytes) -> "Page":
        message = decode_untrusted_json(body)
        id, after, following = (field(message, key, 0) for key in ("id", "after", "next"))
        return cls(id, after, untrusted_rows(message, "rows"), following)
