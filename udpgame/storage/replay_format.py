"""A replay's bytes. Numbers are unsigned and big-endian.

    file    = MAGIC, version u16, a block of the header's JSON, blocks of records, an empty block
    block   = first tick u32, last tick u32, length u32, CRC-32 of those 12 bytes, zlib data of that length
    record  = kind u8, length u32, body

Each block of records opens with the names and the static data, so that playing can start at any of them,
and a file that was cut off is good up to its last whole block.
"""

import struct
import zlib
from enum import IntEnum
from typing import NamedTuple

MAGIC = b"\x89udpgame replay\r\n"
VERSION = 1
PREAMBLE = struct.Struct(f">{len(MAGIC)}sH")
BLOCK = struct.Struct(">III")
CHECKSUM_SIZE = 4
RECORD = struct.Struct(">BI")
SNAPSHOT = struct.Struct(">II")
"""The tick, and the length of the shared part. That follows, and then the spectators' part."""
MAX_BLOCK_BYTES = 8 << 20
"""Compressed or not. A reader refuses more, so that no file can exhaust its memory."""


class Kind(IntEnum):
    NAMES = 1
    STATIC = 2
    SNAPSHOT = 3


class Header(NamedTuple):
    game: str
    codec: int
    room: str
    period: float
    started: str
    """ISO 8601, in UTC."""


def record(kind: Kind, body: bytes) -> bytes:
    return RECORD.pack(kind, len(body)) + body


def block(first_tick: int, last_tick: int, content: bytes) -> bytes:
    packed = zlib.compress(content) if content else b""
    fields = BLOCK.pack(first_tick, last_tick, len(packed))
    return fields + checksum(fields) + packed


def checksum(fields: bytes) -> bytes:
    """Without it, a damaged length would look like a file that was cut off. zlib checks the rest."""
    return zlib.crc32(fields).to_bytes(CHECKSUM_SIZE)
