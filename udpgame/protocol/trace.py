"""`--trace`: a CSV row for each datagram. Payloads are readable without keys, so none are needed."""

import csv
import struct
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Literal

from udpgame.protocol.channel import body_of, connection_of, counter_of
from udpgame.protocol.messages import decode_untrusted_number
from udpgame.protocol.snapshots import decode_untrusted_head
from udpgame.protocol.wire import Kind, is_signed, kind_of

Direction = Literal["up", "down"]
COLUMNS = (
    "time",
    "client",
    "direction",
    "kind",
    "bytes",
    "counter",
    "command",
    "tick",
    "part",
    "fate",
    "connection",
    "action",
)


def describe(datagram: bytes) -> dict[str, object]:
    """Its kind and numbers. `command` is the one that it carries, reports received or acknowledges."""
    facts: dict[str, object] = {"kind": "unknown", "bytes": len(datagram)}
    with suppress(ValueError, struct.error):
        kind = Kind(kind_of(datagram))
        facts["kind"] = kind.name.lower()
        if is_signed(datagram):
            facts["counter"], facts["connection"] = counter_of(datagram), connection_of(datagram)
        if kind in (Kind.COMMAND, Kind.RECEIPT):
            facts["command"] = decode_untrusted_number(body_of(datagram))
        elif kind is Kind.SNAPSHOT:
            facts["command"], facts["tick"], _, part, parts = decode_untrusted_head(body_of(datagram))
            facts["part"] = f"{part + 1} of {parts}"
    return facts


class Trace:
    def __init__(self, write: Callable[[str], object]) -> None:
        self._csv = csv.DictWriter(SimpleNamespace(write=write), COLUMNS, lineterminator="\n")
        self._csv.writeheader()

    def add(self, time: float, direction: Direction, datagram: bytes, **known: object) -> None:
        """The lab knows some columns better than the datagram's bytes tell them."""
        self.add_row(time, **{"client": 1, "direction": direction, **describe(datagram), **known})

    def add_row(self, time: float, **cells: object) -> None:
        self._csv.writerow({"time": f"{time:.4f}", **cells})
