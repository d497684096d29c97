"""A SNAPSHOT's body: one tick for one connection, in as many parts as it takes.

    each part   ack u32 | tick u32 | static version u16 | part u8 | parts u8 | a piece of the content
    content     tells u8 | each: number u32, length u8, UTF-8 | private length u16 | private | shared

`ack` is the number of the last command that has run. The content is fixed when the tick runs, so
pieces from an original and from its copies fit together.
"""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from udpgame.protocol.channel import MAX_BODY
from udpgame.protocol.serial import MASK, ahead_by
from udpgame.protocol.wire import Rejected

HEAD = struct.Struct(">IIHBB")
_HEAD_AFTER_ACK = struct.Struct(">IHBB")
_TELL = struct.Struct(">IB")
PIECE_SIZE = MAX_BODY - HEAD.size
MAX_PARTS = 255
MAX_TELL_SIZE = 255
_TICKS_ASSEMBLED = 4
"""Reordering interleaves the parts of neighbouring ticks, so a few are assembled side by side."""

NumberedTell = tuple[int, bytes]


class Assembled(NamedTuple):
    ack: int
    tick: int
    static_version: int
    tells: list[NumberedTell]
    private: bytes
    shared: bytes


def split(
    tick: int, static_version: int, tells: Sequence[NumberedTell], private: bytes, shared: bytes
) -> list[bytes]:
    """The parts, each lacking its ack, so that one list can serve a whole room."""
    told = b"".join(_TELL.pack(number & MASK, len(text)) + text for number, text in tells) if tells else b""
    content = b"".join((len(tells).to_bytes(), told, len(private).to_bytes(2), private, shared))
    starts = range(0, len(content), PIECE_SIZE)
    if len(starts) > MAX_PARTS:
        raise ValueError(f"a snapshot of {len(content)} bytes is over the limit of {MAX_PARTS * PIECE_SIZE}")
    return [
        _HEAD_AFTER_ACK.pack(tick & MASK, static_version, part, len(starts)) + content[at : at + PIECE_SIZE]
        for part, at in enumerate(starts)
    ]


def tick_of(part: bytes) -> int:
    """Of a part as `split` made it."""
    return int.from_bytes(part[:4])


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
        assembled = Assembled(ack, tick, static_version, *_read_content(content))
        self.tick = tick
        if self._pieces:
            self._pieces = {key: pieces for key, pieces in self._pieces.items() if key[0] > tick}
        return assembled


def _read_content(content: bytes) -> tuple[list[NumberedTell], bytes, bytes]:
    tells = []
    at = 1
    for _ in range(int.from_bytes(content[:1])):
        number, length = _TELL.unpack_from(content, at)
        at += _TELL.size + length
        tells.append((number, content[at - length : at]))
    shared_at = at + 2 + int.from_bytes(content[at : at + 2])
    if shared_at > len(content):
        raise Rejected("malformed")
    return tells, content[at + 2 : shared_at], content[shared_at:]
