"""A UDP proxy with a link in it. Each client has its own link, and its own socket to the server.

client <-> listening socket ~~ up link ~~> client's upstream socket <-> server
                           <~~ down link ~~
"""

import os
import socket
import time
from collections import Counter
from contextlib import ExitStack
from functools import partial
from ipaddress import ip_address
from typing import Self

from netsim.link.grammar import parse_link, parse_two_way
from netsim.link.model import DEFAULT_SEED, Counters, Link
from netsim.link.spec import Direction, TwoWaySpec
from netsim.link.statistics import LinkStatistics
from netsim.proxy.pcap import Capture
from netsim.proxy.udp import Address, format_address, listen_at, resolve, udp_socket
from netsim.scheduler import READS_PER_TURN, Scheduler

LOOPBACK = "127.0.0.1"
DEFAULT_IDLE_SECONDS = 60.0
DEFAULT_MAX_CLIENTS = 200  # a socket each, within the 256 open files that macOS allows by default
_LARGEST_DATAGRAM = 65_535


class _Client:
    def __init__(self, number: int, address: Address, upstream: socket.socket) -> None:
        self.number = number
        self.address = address
        self.upstream = upstream
        self.links: dict[Direction, Link] = {}
        self.busy_until = 0.0


class Proxy:
    """Relays datagrams, on a thread of its own, while its `with` block runs."""

    address: Address
    """Where clients should send, in place of the server's address."""

    def __init__(
        self,
        to: Address,
        link: TwoWaySpec,
        seed: int = DEFAULT_SEED,
        *,
        listen: Address = (LOOPBACK, 0),
        pcap: str | os.PathLike[str] | None = None,
        idle: float = DEFAULT_IDLE_SECONDS,
        max_clients: int = DEFAULT_MAX_CLIENTS,
    ) -> None:
        self._to, self._seed, self._listen = to, seed, listen
        self._pcap, self._idle, self._max_clients = pcap, idle, max_clients
        self._statistics = {"up": LinkStatistics("up", link.up), "down": LinkStatistics("down", link.down)}
        self._earlier_statistics: list[LinkStatistics] = []
        self._clients: dict[Address, _Client] = {}
        self._clients_seen = 0
        self._errors: Counter[str] = Counter()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._server_family, self._server = resolve(self._to)
            self._listener = stack.enter_context(listen_at(self._listen))
            self.address = self._listener.getsockname()[:2]
            self._check_not_a_loop()
            self._capture = Capture(self._pcap) if self._pcap else None
            if self._capture:
                stack.callback(self._capture.close)
            stack.callback(self._close_upstreams)
            self._scheduler = Scheduler(self._housekeeping)
            self._scheduler.watch(self._listener.fileno(), self._read_clients)
            stack.enter_context(self._scheduler)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def up(self) -> Counters:
        """All clients' datagrams to the server, since that direction was last set."""
        return self._statistics["up"].counters

    @property
    def down(self) -> Counters:
        return self._statistics["down"].counters

    @property
    def running(self) -> bool:
        """False once something has gone wrong; leaving the `with` block then raises it."""
        return not self._scheduler.failure

    def set_link(self, link: str | None = None, *, up: str | None = None, down: str | None = None) -> None:
        """Change one direction or both. Datagrams already in flight are not affected."""
        texts: dict[Direction, str | None] = {
            "up": link if up is None else up,
            "down": link if down is None else down,
        }
        changed = [
            LinkStatistics(way, parse_link(text, way)) for way, text in texts.items() if text is not None
        ]
        with self._scheduler.lock:
            for stats in changed:
                if (earlier := self._statistics[stats.direction]).counters.sent:
                    self._earlier_statistics.append(earlier)
                self._statistics[stats.direction] = stats
                for client in self._clients.values():
                    self._attach_link(client, stats)

    def summary(self, *, earlier_links: bool = True) -> str:
        with self._scheduler.lock:
            lines = [f"earlier, {stats}" for stats in self._earlier_statistics if earlier_links]
            lines += map(str, self._statistics.values())
            lines.append(f"counted as delivered, but still on the way: {self._scheduler.in_flight:,}")
            lines.append(f"clients: {len(self._clients):,} now, {self._clients_seen:,} in all")
            lines += (f"{count:,} x {error}" for error, count in self._errors.items())
        return "\n".join(lines)

    def _read_clients(self) -> None:
        for _ in range(READS_PER_TURN):
            try:
                data, address = self._listener.recvfrom(_LARGEST_DATAGRAM)
            except BlockingIOError:
                return
            if self._capture:
                self._capture.record(address, self.address, data)
            if client := self._clients.get(address) or self._admit(address):
                done_at = self._scheduler.send(client.links["up"], data, partial(self._to_server, client))
                client.busy_until = max(client.busy_until, done_at)

    def _read_server(self, client: _Client) -> None:
        for _ in range(READS_PER_TURN):
            try:
                data = client.upstream.recv(_LARGEST_DATAGRAM)
            except BlockingIOError:
                return
            except OSError as error:
                self._note_failure("server", error)
                continue
            if self._capture:
                self._capture.record(self._server, client.upstream.getsockname(), data)
            done_at = self._scheduler.send(client.links["down"], data, partial(self._to_client, client))
            client.busy_until = max(client.busy_until, done_at)

    def _to_server(self, client: _Client, data: bytes) -> None:
        try:
            client.upstream.send(data)
        except OSError as error:
            self._note_failure("server", error)
        else:
            if self._capture:
                self._capture.record(client.upstream.getsockname(), self._server, data)

    def _to_client(self, client: _Client, data: bytes) -> None:
        try:
            self._listener.sendto(data, client.address)
        except OSError as error:
            self._note_failure("client", error)
        else:
            if self._capture:
                self._capture.record(self.address, client.address, data)

    def _note_failure(self, side: str, error: OSError) -> None:
        advice = f"; is it listening at {format_address(self._to)}?"
        refused = isinstance(error, ConnectionRefusedError)
        self._errors[f"did not reach the {side}: {error.strerror}{advice if refused else ''}"] += 1

    def _admit(self, address: Address) -> _Client | None:
        if len(self._clients) >= self._max_clients:
            self._errors[f"turned away, past {self._max_clients:,} clients; raise --max-clients"] += 1
            return None
        try:
            with ExitStack() as unless_connected:
                upstream = unless_connected.enter_context(udp_socket(self._server_family))
                upstream.connect(self._server)
                unless_connected.pop_all()
        except OSError as error:
            self._note_failure("server", error)
            return None
        self._clients_seen += 1
        client = self._clients[address] = _Client(self._clients_seen, address, upstream)
        for stats in self._statistics.values():
            self._attach_link(client, stats)
        self._scheduler.watch(upstream.fileno(), partial(self._read_server, client))
        return client

    def _attach_link(self, client: _Client, stats: LinkStatistics) -> None:
        # Named by order of arrival, because a client's port differs from one run to the next.
        stream = f"client {client.number} {stats.direction}"
        client.links[stats.direction] = Link(
            stats.spec, self._seed, stream, start=time.monotonic(), counters=stats.counters
        )

    def _housekeeping(self, now: float) -> None:
        for client in [client for client in self._clients.values() if now > client.busy_until + self._idle]:
            del self._clients[client.address]
            self._scheduler.unwatch(client.upstream.fileno())
            client.upstream.close()
        if self._capture:
            self._capture.flush()

    def _close_upstreams(self) -> None:
        for client in self._clients.values():
            client.upstream.close()

    def _check_not_a_loop(self) -> None:
        here, there = ip_address(self.address[0]), ip_address(self._server[0])
        same_host = here == there or there.is_unspecified or (here.is_unspecified and there.is_loopback)
        if same_host and self.address[1] == self._server[1]:
            raise OSError(f"{format_address(self._to)} is the proxy itself; listen on another port")


def lossy_link(
    to: Address,
    link: str = "",
    *,
    up: str | None = None,
    down: str | None = None,
    seed: int = DEFAULT_SEED,
    pcap: str | os.PathLike[str] | None = None,
) -> Proxy:
    """A proxy on a free loopback port, in front of the UDP server at `to`. Use it in a `with` statement."""
    return Proxy(to, parse_two_way(link, up=up, down=down), seed, pcap=pcap)
