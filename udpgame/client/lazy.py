"""A connection that decodes a snapshot only when it is asked to, for a process that holds very many.

Decoding costs several times as much as receiving. A process that decoded every snapshot of 1,000
connections would fall ever further behind, and in the end miss its heartbeats.
"""

import socket
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from functools import lru_cache, partial
from typing import Any

from udpgame.client import clock
from udpgame.client.connection import Connection, run_connection
from udpgame.client.core import Client, State
from udpgame.client.reconnector import Reconnector
from udpgame.client.requests import Names
from udpgame.client.sockets import Sockets
from udpgame.client.views import Views
from udpgame.games import Moment, Snapshot
from udpgame.games.registry import find_game
from udpgame.protocol.channel import Channel
from udpgame.protocol.handshake import Request
from udpgame.protocol.messages import Welcome
from udpgame.protocol.wire import Kind, Rejected

READS_AT_ONCE = 8
"""From one socket, so that a pass over all sockets is short. If the rest wait for long, the server sees
the delay and sends fewer snapshots, as it does on a narrow link."""
NAMES_KEPT = 256


@lru_cache(maxsize=64)
def _decode_once(game: str, snapshot: Snapshot) -> object:
    """Connections that were sent the same snapshot share one view of it."""
    return find_game(game).decode_untrusted(snapshot)


class LazyClient(Client):
    undecoded = False
    """Something has come that may make a new view."""

    def decode_newest(self, now: float) -> Moment[Any] | None:
        """None if there is no new view."""
        self.undecoded = False
        if not (views := self.views):
            return None
        previous = views.newest
        try:
            super()._show(views, now)
        except Rejected:
            self.rejected += 1
        return None if views.newest is previous else self.moment

    def _accept_welcome(self, welcome: Welcome, channel: Channel, now: float) -> None:
        super()._accept_welcome(welcome, channel, now)
        if self.views:
            self.views.decode = partial(_decode_once, welcome.game)
            self.views.names = Names(NAMES_KEPT)

    def _show(self, views: Views, now: float) -> None:
        self.undecoded = True


class LazyConnection(Connection):
    on_snapshot: Callable[[], None] | None = None
    """Called when `decode_newest` may have a new view to return."""

    def decode_newest(self) -> Moment[Any] | None:
        moment = self._lazy_client.decode_newest(clock.now())
        self._flush()
        return moment

    @property
    def _lazy_client(self) -> LazyClient:
        client = self._client
        assert isinstance(client, LazyClient)
        return client

    def _receive(self, datagram: bytes, sock: socket.socket) -> None:
        # The goodbye waits behind every snapshot in the socket's buffer, and nobody will look at those.
        if self._client.state is not State.LEAVING or not datagram or datagram[0] != Kind.SNAPSHOT:
            super()._receive(datagram, sock)

    def _pass_to_core(self, datagram: bytes, sock: socket.socket, waited: float) -> None:
        super()._pass_to_core(datagram, sock, waited)
        if self.on_snapshot and self._lazy_client.undecoded:
            self.on_snapshot()

    def _seconds_asleep(self) -> float:
        """Late timers here mean too much work, which emptying every socket at once would make worse."""
        return 0


def connect_lazily(
    host: str, port: int, request: Request, secret: bytes, reconnect: bool
) -> AbstractAsyncContextManager[LazyConnection]:
    def make_connection(sockets: Sockets) -> LazyConnection:
        make_client, now = partial(LazyClient, secret=secret), clock.now()
        core = Reconnector(request, now, make_client) if reconnect else make_client(request, now)
        return LazyConnection(core, sockets, None)

    return run_connection(host, port, make_connection, READS_AT_ONCE)
