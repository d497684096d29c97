"""Somebody on whose behalf a service joins the game server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from udpgame.client.connection import Connection
from udpgame.client.forwarding import Forwarder


class ForwardedPeer:
    def __init__(self, ip: str, forwarder: Forwarder) -> None:
        self.ip = ip
        self._forwarder = forwarder
        self._joins: set[Connection] = set()

    @property
    def joined(self) -> bool:
        """Whether the game server counts this peer toward its limits."""
        return any(not (connection.goodbye or connection.paused) for connection in self._joins)

    @asynccontextmanager
    async def join(self, **options: Any) -> AsyncIterator[Connection]:
        """`udpgame.connect` on behalf of the peer, to whose address the server applies its limits."""
        async with self._forwarder.connect(self.ip, **options) as connection:
            self._joins.add(connection)
            try:
                yield connection
            finally:
                self._joins.remove(connection)
