"""Relays UDP between any number of clients and one server. Each client has its own socket to the server.

client <-> listening socket ~~ up link ~~> client's upstream socket <-> server
                           <~~ down link ~~
"""

import socket
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any

from netsim.link.spec import DIRECTIONS, Direction
from netsim.proxy.read_ahead import ReadAhead
from netsim.proxy.udp import Address, format_address
from netsim.realtime.link_set import LinkSet
from netsim.realtime.mmsg import MessageBuffers
from netsim.realtime.pcap import Capture
from netsim.realtime.scheduler import Flow, RealTimeLink
from netsim.realtime.sockets import NO_ROOM, UdpSource, allow_sockets, send_batch, udp_socket

DEFAULT_IDLE_SECONDS = 60.0
MOST_CLIENTS = 10_000  # each takes one of the 28,000 ports that Linux gives out by default
_EVICTION_SECONDS = 0.05  # choosing whom to evict sorts every client, so it is not done for each datagram


@dataclass(frozen=True, slots=True)
class RelayOptions:
    idle: float = DEFAULT_IDLE_SECONDS
    max_clients: int | None = None
    """Clients beyond this many are refused. With None, the quietest make way for new ones."""
    shared: bool = False
    """Whether all clients cross one link."""


@dataclass(slots=True, eq=False)
class _Client:
    address: Any
    upstream: socket.socket
    up: Flow = field(init=False)
    down: Flow = field(init=False)

    @property
    def busy_until(self) -> float:
        return max(self.up.busy_until, self.down.busy_until)


class Relay:
    """Its methods need the scheduler's lock."""

    def __init__(
        self,
        links: LinkSet,
        listener: socket.socket,
        server: tuple[socket.AddressFamily, Any],
        options: RelayOptions,
        capture: Capture | None = None,
    ) -> None:
        self.clients: dict[Address, _Client] = {}
        self.clients_seen = 0
        self._links, self._scheduler = links, links.scheduler
        self._listener, self._address = listener, listener.getsockname()
        self._server_family, self._server = server
        self._options, self._capture = options, capture
        self._capacity = allow_sockets(options.max_clients or MOST_CLIENTS)
        self._next_eviction = 0.0
        self._shared_links = {way: links.new_link(way, way) for way in DIRECTIONS if options.shared}
        self._buffers = MessageBuffers()
        source = UdpSource(listener, self._buffers)
        self._reader = ReadAhead(source)
        self._scheduler.watch_source(source, self._read_clients, links.overload["up"])

    def forget_idle_clients(self) -> None:
        idle_since = self._scheduler.delivered_until - self._options.idle
        for client in [client for client in self.clients.values() if client.busy_until < idle_since]:
            self._forget(client)

    def close(self) -> None:
        self._scheduler.unwatch(self._listener.fileno())
        self._listener.close()
        for client in self.clients.values():
            self._scheduler.unwatch(client.upstream.fileno())
            client.upstream.close()

    def _read_clients(self) -> None:
        for datagrams in self._reader.batches():
            if self._capture:
                for data, _, address in datagrams:
                    self._capture.record_udp(address, self._address, data)
            self._scheduler.send(datagrams, self._flow_from)

    def _flow_from(self, address: Address, received: float) -> Flow | None:
        client = self.clients.get(address) or self._admit(address, received)
        return client.up if client else None

    def _read_server(self, client: _Client, source: UdpSource) -> None:
        try:
            datagrams = source.read()
        except OSError as error:
            self._links.errors[self._describe("up", error)] += 1
            return
        if self._capture:
            for data, _, _ in datagrams:
                self._capture.record_udp(self._server, client.upstream.getsockname(), data)
        self._scheduler.send(datagrams, client.down)

    def _deliver(self, direction: Direction, sock: socket.socket, to: Any, datagrams: list[bytes]) -> None:
        errors = send_batch(sock, self._buffers, datagrams, to)
        for error in errors.values():
            if error.errno in NO_ROOM:
                self._links.overload[direction].dropped_after_link += 1
            else:
                self._links.errors[self._describe(direction, error)] += 1
        if self._capture:
            for position, data in enumerate(datagrams):
                if position not in errors:
                    self._capture.record_udp(sock.getsockname(), to or self._server, data)

    def _describe(self, direction: Direction, error: OSError) -> str:
        text = f"did not reach the {'server' if direction == 'up' else 'client'}: {error.strerror}"
        if isinstance(error, ConnectionRefusedError):
            text += f"; is it listening at {format_address(self._server)}?"
        return text

    def _admit(self, address: Address, first_datagram_at: float) -> _Client | None:
        self._reader.read_ahead()
        if len(self.clients) >= self._capacity and not self._options.max_clients:
            self._evict_quietest()
        if len(self.clients) >= self._capacity:
            wanted = self._options.max_clients or MOST_CLIENTS
            limit = "--max-clients" if self._capacity == wanted else "`ulimit -n`"
            self._links.errors[f"turned away, past {self._capacity:,} clients; raise {limit}"] += 1
            return None
        try:
            with ExitStack() as unless_connected:
                upstream = unless_connected.enter_context(udp_socket(self._server_family))
                upstream.connect(self._server)
                unless_connected.pop_all()
        except OSError as error:
            self._links.errors[self._describe("up", error)] += 1
            return None
        self.clients_seen += 1
        client = self.clients[address] = _Client(address, upstream)
        up, down = (self._link_for_new_client(way, first_datagram_at) for way in DIRECTIONS)
        client.up = Flow(up, partial(self._deliver, "up", upstream, None))
        client.down = Flow(down, partial(self._deliver, "down", self._listener, address))
        source = UdpSource(upstream, self._buffers)
        self._scheduler.watch_source(source, partial(self._read_server, client, source), down.overload)
        return client

    def _link_for_new_client(self, direction: Direction, start: float) -> RealTimeLink:
        # Named by order of arrival, because a client's port differs from one run to the next.
        stream = f"client {self.clients_seen} {direction}"
        return self._shared_links.get(direction) or self._links.new_link(direction, stream, start)

    def _evict_quietest(self) -> None:
        """Forget the tenth of clients that have been silent longest, unless a datagram is in flight."""
        if time.monotonic() < self._next_eviction:
            return
        settled = self._scheduler.delivered_until
        quietest = sorted(self.clients.values(), key=attrgetter("busy_until"))[: self._capacity // 10 + 1]
        for client in quietest:
            if client.busy_until < settled:
                self._forget(client)
        if len(self.clients) >= self._capacity:
            self._next_eviction = time.monotonic() + _EVICTION_SECONDS

    def _forget(self, client: _Client) -> None:
        del self.clients[client.address]
        self._scheduler.unwatch(client.upstream.fileno())
        client.upstream.close()
