"""`--trace`: a CSV row for each datagram. Payloads are readable without keys, so none are needed."""

import struct
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from udpgame.protocol.channel import body_of, counter_of
from udpgame.protocol.messages import decode_untrusted_number
from udpgame.protocol.snapshots import decode_untrusted_head
from udpgame.protocol.wire import Kind, is_signed, kind_of

Direction = Literal["up", "down"]
COLUMNS = ("time", "client", "direction", "kind", "bytes", "counter", "command", "tick", "part", "fate")


def describe(datagram: bytes) -> dict[str, object]:
    """Its kind and numbers. `command` is the one that it carries, reports received or acknowledges."""
    facts: dict[str, object] = {"kind": "unknown", "bytes": len(datagram)}
    with suppress(ValueError, struct.error):
        kind = Kind(kind_of(datagram))
        facts["kind"] = kind.name.lower()
        if is_signed(datagram):
            facts["counter"] = counter_of(datagram)
        if kind in (Kind.COMMAND, Kind.RECEIPT):
            facts["command"] = decode_untrusted_number(body_of(datagram))
        elif kind is Kind.SNAPSHOT:
            facts["command"], facts["tick"], _, part, parts = decode_untrusted_head(body_of(datagram))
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
