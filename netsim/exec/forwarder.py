"""Lets a program in a namespace reach the servers on the host's loopback addresses.

Just before a packet for some port comes out of the link, the forwarder looks for a server with that port on
the host. If there is one, it listens on that port at the link's far end, and relays what arrives there.

pasta and slirp4netns do a similar job, but each answers the program with a TCP of its own, without selective
acknowledgements. On a lossy link that would be measured in place of Linux's TCP. Here the kernel is at both
ends of the link, and what the relay drops is counted.
"""

import errno
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from netsim.exec import netlink
from netsim.exec.tcp_relay import TcpRelay
from netsim.link.model import DEFAULT_SEED
from netsim.link.spec import LinkSpec, TwoWaySpec
from netsim.proxy.relay import MOST_CLIENTS, Relay, RelayOptions
from netsim.realtime.link_set import LinkSet
from netsim.realtime.scheduler import Scheduler
from netsim.realtime.sockets import allow_sockets, udp_socket
from netsim.realtime.summary import Summary

_TCP, _UDP = int(socket.IPPROTO_TCP), int(socket.IPPROTO_UDP)
_SYN, _ACK = 0x02, 0x10
_UDP_LOOKUP_SECONDS = 0.05  # TCP looks for its server at each SYN; UDP has none, and cannot at each datagram
_IDLE_CHECK_SECONDS = 1.0

_Server = tuple[socket.AddressFamily, Any]
_Port = tuple[int, int]  # protocol, number


class FarEnd(NamedTuple):
    """Where packets come out of the up link."""

    device: str
    address: str
    call: Callable[[Callable[[], Any]], Any]
    """Runs a function in the device's namespace."""


class Forwarder:
    """Its methods need the scheduler's lock."""

    def __init__(self, scheduler: Scheduler, far_end: FarEnd) -> None:
        self._scheduler, self._far_end = scheduler, far_end
        self._links = LinkSet(scheduler, TwoWaySpec(LinkSpec(), LinkSpec()), DEFAULT_SEED)
        self._servers: dict[_Port, _Server] = {}
        self._udp_relays: dict[int, Relay] = {}
        self._tcp_listeners: dict[int, socket.socket] = {}
        self._tcp = TcpRelay()
        self._next_udp_lookup: dict[int, float] = {}
        scheduler.call_every(_IDLE_CHECK_SECONDS, self._forget_idle_clients)

    def expect(self, packets: list[bytes]) -> None:
        """Get ready for IPv4 packets that are about to reach the far end."""
        now, checked = time.monotonic(), b""
        for packet in packets:
            if packet[9] == _UDP:
                # In a batch, most datagrams have the same addresses and ports as the one before.
                if packet[12:24] != checked and not _is_later_fragment(packet):
                    checked, port = packet[12:24], _destination_port(packet)
                    if now >= self._next_udp_lookup.get(port, 0):
                        self._next_udp_lookup[port] = now + _UDP_LOOKUP_SECONDS
                        self._update(_UDP, port)
            elif packet[9] == _TCP and _is_syn(packet):
                self._update(_TCP, _destination_port(packet))

    def is_closing(self) -> bool:
        return self._tcp.is_closing()

    def add_to(self, summary: Summary) -> None:
        own = self._links.summary()
        summary.errors += own.errors
        summary.overload["up"].dropped_after_link += own.overload["up"].dropped
        summary.overload["down"].dropped_before_link += own.overload["down"].dropped
        for direction, overload in summary.overload.items():
            # One pause can make a datagram late both here and on the link, so a sum would count it twice.
            overload.late = max(overload.late, own.overload[direction].late)
            overload.worst_lateness = max(overload.worst_lateness, own.overload[direction].worst_lateness)

    def close(self) -> None:
        for port in list(self._servers):
            self._stop_forwarding(*port)
        self._tcp.close()

    def _update(self, protocol: int, port: int) -> None:
        try:
            server = _find_server(protocol, port) if port else None
            if server != self._servers.get((protocol, port)):
                self._stop_forwarding(protocol, port)
                if server:
                    self._forward(protocol, port, server)
        except OSError as error:
            # If the port is taken, the far end is the host, and a server listens on that address itself.
            if error.errno != errno.EADDRINUSE:
                self._count_error(error)

    def _forward(self, protocol: int, port: int, server: _Server) -> None:
        listener = self._far_end.call(partial(self._listen, protocol, port))
        self._servers[protocol, port] = server
        if protocol == _UDP:
            self._udp_relays[port] = Relay(self._links, listener, server, RelayOptions(shared=True))
        else:
            allow_sockets(MOST_CLIENTS)
            self._tcp_listeners[port] = listener
            self._scheduler.watch(listener.fileno(), partial(self._accept, port))

    def _stop_forwarding(self, protocol: int, port: int) -> None:
        if self._servers.pop((protocol, port), None):
            if protocol == _UDP:
                self._udp_relays.pop(port).close()
            else:
                with self._tcp_listeners.pop(port) as listener:
                    self._scheduler.unwatch(listener.fileno())

    def _listen(self, protocol: int, port: int) -> socket.socket:
        with ExitStack() as unless_bound:
            listener = unless_bound.enter_context(
                udp_socket(socket.AF_INET) if protocol == _UDP else socket.socket()
            )
            # A server on loopback is private, so nothing but the link may reach it this way.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, self._far_end.device.encode())
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, protocol == _TCP)
            listener.bind((self._far_end.address, port))
            if protocol == _TCP:
                listener.listen(socket.SOMAXCONN)
                listener.setblocking(False)
            unless_bound.pop_all()
        return listener

    def _accept(self, port: int) -> None:
        try:
            self._tcp.join(self._tcp_listeners[port].accept()[0], self._servers[_TCP, port])
        except (BlockingIOError, ConnectionError):
            pass
        except OSError as error:  # Out of files. Closing the listener refuses the connections that wait.
            self._count_error(error)
            self._stop_forwarding(_TCP, port)

    def _count_error(self, error: OSError) -> None:
        self._links.errors[f"could not forward to the host's loopback: {error.strerror}"] += 1

    def _forget_idle_clients(self) -> None:
        for relay in self._udp_relays.values():
            relay.forget_idle_clients()


def _is_later_fragment(packet: bytes) -> bool:
    return bool(packet[6] & 0x1F or packet[7])


def _destination_port(packet: bytes) -> int:
    start = (packet[0] & 0xF) * 4
    return int.from_bytes(packet[start + 2 : start + 4])


def _is_syn(packet: bytes) -> bool:
    flags_at = (packet[0] & 0xF) * 4 + 13
    return flags_at < len(packet) and packet[flags_at] & (_SYN | _ACK) == _SYN


def _find_server(protocol: int, port: int) -> _Server | None:
    if netlink.listening_addresses(socket.AF_INET, protocol, port) & {"127.0.0.1", "0.0.0.0"}:
        return socket.AF_INET, ("127.0.0.1", port)
    if not socket.has_ipv6:
        return None
    addresses = netlink.listening_addresses(socket.AF_INET6, protocol, port)
    if "::ffff:127.0.0.1" in addresses:  # as Java listens on 127.0.0.1
        return socket.AF_INET, ("127.0.0.1", port)
    return (socket.AF_INET6, ("::1", port)) if addresses & {"::1", "::"} else None
