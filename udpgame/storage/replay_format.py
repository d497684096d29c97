"""A replay's bytes. Numbers are unsigned and big-endian.

    file    = MAGIC, version u16, a block of the header's JSON, blocks of records, an end block
    block   = first tick u32, last tick u32, length u32, CRC-32 of those 12 bytes, zlib data of that length
    end     = milliseconds of play u32, flags u32, 0 u32, CRC-32
    record  = kind u8, length u32, body

Each block of records opens with the names and the static data, so that playing can start at any of them,
and a file that was cut off is good up to its last whole block. A block lies within one round or between two.
If within, its very first record says which, so that the rounds can be found without reading whole blocks.
"""

import struct
import zlib
from enum import IntEnum, IntFlag
from typing import NamedTuple

MAGIC = b"\x89udpgame replay\r\n"
VERSION = 1
PREAMBLE = struct.Struct(f">{len(MAGIC)}sH")
BLOCK = struct.Struct(">III")
CHECKSUM_SIZE = 4
HEAD_SIZE = BLOCK.size + CHECKSUM_SIZE
RECORD = struct.Struct(">BI")
SNAPSHOT = struct.Struct(">II")
"""The tick, and the length of the shared part. That follows, and then the spectators' part."""
ROUND = struct.Struct(">I")
"""The number of the round, which counts from 1 in each recording."""
MAX_BLOCK_BYTES = 8 << 20
"""Compressed or not. A reader refuses more, so that no file can exhaust its memory."""


class Kind(IntEnum):
    NAMES = 1
    STATIC = 2
    SNAPSHOT = 3
    ROUND = 4


class Header(NamedTuple):
    game: str
    codec: int
    room: str
    period: float
    started: str
    """ISO 8601, in UTC."""


class Flag(IntFlag):
    PART = 1
    """The recording was too long for one file."""
    PUBLIC = 2
    """Anybody on the server could have watched the room, all the way through."""


class End(NamedTuple):
    """What the end block says. Release 0.1.0 wrote zeros there, and ignores it."""

    milliseconds: int = 0
    flags: int = 0

    def encode(self) -> bytes:
        return block(min(self.milliseconds, 2**32 - 1), self.flags, b"")

    @classmethod
    def decode_untrusted(cls, tail: bytes) -> "End | None":
        """From a file's last HEAD_SIZE bytes. None if they are not an end block."""
        if len(tail) != HEAD_SIZE:
            return None
        end = cls(*BLOCK.unpack_from(tail)[:2])
        return end if end.encode() == tail else None


def record(kind: Kind, body: bytes) -> bytes:
    return RECORD.pack(kind, len(body)) + body


def block(first_tick: int, last_tick: int, content: bytes) -> bytes:
    packed = zlib.compress(content) if content else b""
    fields = BLOCK.pack(first_tick, last_tick, len(packed))
    return fields + checksum(fields) + packed


def checksum(fields: bytes) -> bytes:
    """Without it, a damaged length would look like a file that was cut off. zlib checks the rest."""
    return zlib.crc32(fields).to_bytes(CHECKSUM_SIZE)
