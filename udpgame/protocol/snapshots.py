"""A SNAPSHOT's body: one tick for one connection, in as many parts as it takes.

    each part   ack u32 | tick u32 | static version u16 | part u8 | parts u8 | a piece of the content
    content     tells | private length u16 | private | shared
    tells       count u8 | each: number u32, length u8, UTF-8

`ack` is the number of the last command that has run. The content is fixed when the tick runs, so
pieces from an original and from its copies fit together.

A TELLS datagram has only `tells` as its body. It carries those that are left after the last snapshot.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from udpgame.protocol.channel import IP_AND_UDP_BYTES, MAX_BODY
from udpgame.protocol.serial import MASK, ahead_by
from udpgame.protocol.wire import MAX_DATAGRAM, Rejected

HEAD = struct.Struct(">IIHBB")
_HEAD_AFTER_ACK = struct.Struct(">IHBB")
_TELL = struct.Struct(">IB")
PIECE_SIZE = MAX_BODY - HEAD.size
_PART_OVERHEAD = MAX_DATAGRAM - PIECE_SIZE + IP_AND_UDP_BYTES
MAX_PARTS = 255
MAX_TELL_SIZE = 255
MAX_TELLS = 255
_TICKS_ASSEMBLED = 4
"""Reordering interleaves the parts of neighbouring ticks, so a few are assembled side by side."""

encode_ack = struct.Struct(">I").pack
"""The start of each part's body."""

NumberedTell = tuple[int, bytes]


class Assembled(NamedTuple):
    ack: int
    tick: int
    static_version: int
    tells: list[NumberedTell]
    private: bytes
    shared: bytes


class Fragmented(NamedTuple):
    """A snapshot whose parts still lack their ack, so that one of these can serve a whole room."""

    tick: int
    parts: list[bytes]
    size: int
    """Of all its datagrams, with their IP and UDP headers."""

    def bodies(self, ack: int) -> list[bytes]:
        return [encode_ack(ack) + part for part in self.parts]


def fragment(
    tick: int, static_version: int, tells: Sequence[NumberedTell], private: bytes, shared: bytes
) -> Fragmented:
    content = b"".join((encode_tells(tells), len(private).to_bytes(2), private, shared))
    if len(content) <= PIECE_SIZE:  # Nearly always, and the loop below would cost more than all the rest.
        part = _HEAD_AFTER_ACK.pack(tick & MASK, static_version, 0, 1) + content
        return Fragmented(tick & MASK, [part], len(content) + _PART_OVERHEAD)
    starts = range(0, len(content), PIECE_SIZE)
    if len(starts) > MAX_PARTS:
        raise ValueError(f"a snapshot of {len(content)} bytes is over the limit of {MAX_PARTS * PIECE_SIZE}")
    parts = [
        _HEAD_AFTER_ACK.pack(tick & MASK, static_version, part, len(starts)) + content[at : at + PIECE_SIZE]
        for part, at in enumerate(starts)
    ]
    return Fragmented(tick & MASK, parts, len(content) + len(parts) * _PART_OVERHEAD)


def decode_untrusted_head(body: bytes) -> tuple[int, int, int, int, int]:
    """A part's ack, tick, static version, part and parts."""
    ack, tick, static_version, part, parts = HEAD.unpack_from(body)
    return ack, tick, static_version, part, parts


class Assembler:
    """Turns parts, in any order and any number of times, into whole snapshots whose ticks only rise."""

    def __init__(self) -> None:
        self.tick = 0
        """The newest tick assembled. Unlike the wire's, it does not wrap."""
        self._pieces: dict[tuple[int, int], dict[int, bytes]] = {}

    def add_untrusted(self, body: bytes) -> Assembled | None:
        ack, tick, static_version, part, parts = HEAD.unpack_from(body)
        if self.tick:
            tick = self.tick + ahead_by(tick, self.tick)
        if tick <= self.tick:
            return None
        if part >= parts:
            raise Rejected("malformed")
        content = body[HEAD.size :]
        if parts > 1:
            pieces = self._pieces.setdefault((tick, parts), {})
            pieces[part] = content
            if len(pieces) < parts:
                if len(self._pieces) > _TICKS_ASSEMBLED:
                    del self._pieces[min(self._pieces)]
                return None
            content = b"".join(pieces[index] for index in range(parts))
        tells, at = decode_untrusted_tells(content)
        shared_at = at + 2 + int.from_bytes(content[at : at + 2])
        if shared_at > len(content):
            raise Rejected("malformed")
        self.tick = tick
        if self._pieces:
            self._pieces = {key: pieces for key, pieces in self._pieces.items() if key[0] > tick}
        return Assembled(ack, tick, static_version, tells, content[at + 2 : shared_at], content[shared_at:])


def tell_size(tell: NumberedTell) -> int:
    return _TELL.size + len(tell[1])


def encode_tells(tells: Sequence[NumberedTell]) -> bytes:
    if not tells:
        return b"\0"
    return len(tells).to_bytes() + b"".join(_TELL.pack(n & MASK, len(text)) + text for n, text in tells)


def decode_untrusted_tells(data: bytes) -> tuple[list[NumberedTell], int]:
    """The tells at the start of `data`, and the offset at which they end."""
    tells = []
    at = 1
    for _ in range(int.from_bytes(data[:1])):
        number, length = _TELL.unpack_from(data, at)
        at += _TELL.size + length
        tells.append((number, data[at - length : at]))
    if at > len(data):
        raise Rejected("malformed")
    return tells, at
