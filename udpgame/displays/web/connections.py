"""Limits on HTTP connections and requests, for which aiohttp has none of its own."""

import asyncio
import socket
from collections.abc import Awaitable, Callable

from aiohttp import web

from udpgame.displays.web.site import Site
from udpgame.protocol.hosts import host_of
from udpgame.server.addresses import Host, HostCounts

MAX_CONNECTIONS = 2048
CONNECTIONS_PER_VISITOR = 7
"""A browser loads a page over six connections, and then opens the WebSocket."""
REQUEST_SECONDS = 10.0
"""A connection is closed if no whole request arrives on it for this long."""
SEND_BUFFER_BYTES = 65_536
"""By default the kernel would hold megabytes for a peer that does not read."""


class LimitedServer(web.Server):
    """A connection past a limit is closed at once. A trusted proxy has only the overall limit."""

    def __init__(
        self,
        handle: Callable[[web.BaseRequest], Awaitable[web.StreamResponse]],
        site: Site,
        visitors_per_address: int,
    ) -> None:
        super().__init__(
            handle,
            keepalive_timeout=REQUEST_SECONDS,
            lingering_time=0,
            auto_decompress=False,
            access_log=None,
        )
        self._site = site
        self._per_address = CONNECTIONS_PER_VISITOR * visitors_per_address
        self._hosts: dict[web.RequestHandler, Host] = {}
        self._counts = HostCounts()

    def connection_made(self, handler: web.RequestHandler, transport: asyncio.Transport) -> None:
        super().connection_made(handler, transport)
        peer = transport.get_extra_info("peername")
        host = None if not peer or self._site.is_proxy(peer[0]) else host_of(peer[0])
        if not peer or len(self._hosts) >= MAX_CONNECTIONS or self._counts[host] >= self._per_address:
            transport.abort()
            return
        self._hosts[handler] = host
        self._counts.add(host)
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)

    def connection_lost(self, handler: web.RequestHandler, exc: BaseException | None = None) -> None:
        super().connection_lost(handler, exc)
        if handler in self._hosts:
            self._counts.remove(self._hosts.pop(handler))
