"""The top of a room's tally. It comes in the room's state, in a goodbye, or by asking an older server."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from udpgame.app.room_view import RoomView
from udpgame.app.standings import contestants, tally_lines
from udpgame.app.text import ranking
from udpgame.client.connection import Connection
from udpgame.client.events import ConnectError
from udpgame.games import Line, Panel
from udpgame.protocol.messages import Row

TALLY_ROWS, TALLY_SECONDS = 5, 2.0


class TallyView:
    def __init__(self, room: RoomView) -> None:
        self._room = room
        self._rows: Sequence[Row] = ()
        self._is_final = False

    def panels(self) -> tuple[Panel, ...]:
        """A room that sends its state has a panel of standings instead."""
        return (Panel("Tally", ranking(self._rows)),) if self._rows and not self._room.state else ()

    def lines(self) -> list[Line]:
        """The final tally has the number of rounds too."""
        if (state := self._room.state) and not self._is_final:
            rows = contestants(state)[:TALLY_ROWS]
            return list(ranking([{"name": row.label, "score": row.score} for row in rows]))
        return tally_lines(self._rows)

    def set_final(self, rows: Sequence[Row]) -> None:
        self._rows, self._is_final = rows[:TALLY_ROWS] or self._rows, True
        self._room.mirror.take_final_scores(rows)

    async def poll(self, connection: Connection, on_change: Callable[[], None]) -> None:
        """For a server that is too old to send the room's state."""
        with suppress(ConnectError):
            while not (connection.goodbye or self._room.state):
                self._rows = (await connection.fetch("tally", connection.welcome.room))[:TALLY_ROWS]
                on_change()
                await asyncio.sleep(TALLY_SECONDS)
