"""A peer's only way out of the door: to the one server, within its address's limit on rooms."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from udpgame import ConnectError, Connection, connect
from udpgame.server.rooms import MAIN, TOO_MANY_OPENINGS, pace_of_openings

FIRST_PLAYER = 1


class Dialer:
    """The server sees every peer as loopback, which it exempts from limits, so they are applied here."""

    def __init__(self, server_port: int, rooms_per_address: int) -> None:
        self._server_port = server_port
        self._limit = rooms_per_address
        self._openings = pace_of_openings(rooms_per_address)
        self._occupants: Counter[tuple[str, str]] = Counter()
        """By host and room: how many of a host's peers are in each room that it opened."""

    @asynccontextmanager
    async def dial(self, host: str | None, **request: Any) -> AsyncIterator[Connection]:
        creates = request.get("bots") is not None  # Only the form for a new room chooses a number.
        if creates and not self._openings.admits(host, asyncio.get_running_loop().time()):
            raise ConnectError(TOO_MANY_OPENINGS)
        async with connect("127.0.0.1", self._server_port, **request) as connection:
            welcome = connection.welcome
            # Only the server knows whether a join will open a room. Being its first player says that it did.
            opened = welcome.id == FIRST_PLAYER and welcome.room != MAIN
            if host is None or not (opened or (host, welcome.room) in self._occupants):
                yield connection
                return
            if opened and sum(opener == host for opener, _ in self._occupants) >= self._limit:
                raise ConnectError(
                    f"your address has reached its limit of {self._limit} open rooms; join one that exists"
                )
            stay = Counter([(host, welcome.room)])
            self._occupants += stay
            try:
                yield connection
            finally:
                self._occupants -= stay
