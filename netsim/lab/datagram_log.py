"""The file that `--trace` writes: a real client's columns, and what the link did to each datagram."""

from typing import TextIO

from netsim.link.model import Fate
from udpgame.protocol.trace import Direction, Trace


class DatagramLog:
    def __init__(self, file: TextIO) -> None:
        self._csv = Trace(file.write)

    def add(self, now: float, client: int, direction: Direction, datagram: bytes, fates: list[Fate]) -> None:
        outcomes = " and ".join(_describe(fate, datagram, now) for fate in fates)
        self._csv.add(now, direction, datagram, client, outcomes)


def _describe(fate: Fate, sent: bytes, now: float) -> str:
    if fate.drop:
        return f"dropped by {fate.drop}"
    return f"{'delivered' if fate.data == sent else 'corrupted'} after {(fate.time - now) * 1000:.1f} ms"
