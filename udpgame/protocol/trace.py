"""`--trace`: a CSV row for each datagram. Payloads are readable without keys, so none are needed."""

import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from udpgame.protocol.channel import HEADER
from udpgame.protocol.messages import NUMBER
from udpgame.protocol.snapshots import HEAD
from udpgame.protocol.wire import FIRST_SEALED, Kind

Direction = Literal["up", "down"]
COLUMNS = ("time", "client", "direction", "kind", "bytes", "counter", "command", "tick", "part", "fate")


def describe(datagram: bytes) -> dict[str, object]:
    """Its kind and numbers. `command` is the one that it carries, reports received or acknowledges."""
    facts: dict[str, object] = {"kind": "unknown", "bytes": len(datagram)}
    with suppress(IndexError, ValueError, struct.error):
        kind = Kind(datagram[0])
        facts["kind"] = kind.name.lower()
        if kind >= FIRST_SEALED:
            facts["counter"] = HEADER.unpack_from(datagram)[2]
        if kind in (Kind.COMMAND, Kind.RECEIPT):
            (facts["command"],) = NUMBER.unpack_from(datagram, HEADER.size)
        elif kind is Kind.SNAPSHOT:
            facts["command"], facts["tick"], _, part, parts = HEAD.unpack_from(datagram, HEADER.size)
            facts["part"] = f"{part + 1} of {parts}"
    return facts


class Trace:
    def __init__(self, write: Callable[[str], object]) -> None:
        self._write = write
        write(",".join(COLUMNS) + "\n")

    def add(
        self, time: float, direction: Direction, datagram: bytes, client: int = 1, fate: str = ""
    ) -> None:
        row = {"time": f"{time:.4f}", "client": client, "direction": direction, "fate": fate}
        row |= describe(datagram)
        self._write(",".join(str(row.get(column, "")) for column in COLUMNS) + "\n")
