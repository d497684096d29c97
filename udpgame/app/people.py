"""Who is in each room, for the lobby."""

from collections.abc import Sequence
from typing import NamedTuple

from udpgame.app.text import DIM
from udpgame.games import Line, Panel, Span
from udpgame.protocol.messages import Row
from udpgame.protocol.text import printable


class People(NamedTuple):
    """The server names only the first few, so the total may be higher."""

    players: Sequence[str]
    spectators: Sequence[str]
    total: int

    def panel(self) -> Panel:
        lines: list[Line] = [(Span(name),) for name in self.players]
        lines += [(Span(name), Span("  watching", DIM)) for name in self.spectators]
        if (more := self.total - len(lines)) > 0:
            lines.append((Span(f"and {more} more", DIM),))
        return Panel("People", tuple(lines))


def read_people(rooms: Sequence[Row], people: Sequence[Row]) -> dict[str, People]:
    """By room, from the server's two lists. A server of release 0.1.0 has only the first."""
    by_name = {str(room.get("name")): room for room in rooms}
    return {
        name: People(
            _names(row.get("players")),
            _names(row.get("spectators")),
            _count(room.get("players")) + _count(room.get("spectators")),
        )
        for row in people
        if (room := by_name.get(name := str(row.get("room"))))
    }


def _names(untrusted: object) -> list[str]:
    return [printable(str(name)) for name in untrusted] if isinstance(untrusted, list) else []


def _count(untrusted: object) -> int:
    return untrusted if isinstance(untrusted, int) else 0
