"""The file that `--trace` writes: a real client's columns, and what the link did to each datagram."""

from typing import TextIO

from netsim.lab.events import Datagram, Event
from netsim.link.model import Fate
from udpgame.protocol.trace import Trace


class DatagramLog:
    """With `steps` it has rows for keys, ticks and views too. Otherwise each row is a datagram."""

    def __init__(self, file: TextIO, steps: bool = False) -> None:
        self._csv = Trace(file.write)
        self._steps = steps

    def add(self, event: Event) -> None:
        who = {"client": event.client, "connection": event.connection or ""}
        if isinstance(event, Datagram):
            outcomes = " and ".join(_describe(fate, event) for fate in event.fates)
            self._csv.add(event.time, event.direction, event.data, **who, fate=outcomes)
        elif self._steps:
            numbers = {"command": event.command or "", "tick": event.tick or ""}
            self._csv.add_row(event.time, **who, kind=event.kind, bytes=0, **numbers, action=event.action)


def _describe(fate: Fate, sent: Datagram) -> str:
    if fate.drop:
        return f"dropped by {fate.drop}"
    outcome = "delivered" if fate.data == sent.data else "corrupted"
    return f"{outcome} after {(fate.time - sent.time) * 1000:.1f} ms"
