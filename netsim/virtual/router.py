"""Carries datagrams between simulated hosts, and finds a host by its name or address."""

import socket
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, partial
from ipaddress import IPv4Address, ip_address
from typing import NoReturn

from netsim.link.memory import MemoryLimit
from netsim.link.model import Cause, Counters, Link
from netsim.link.spec import Direction, LinksByDirection, LinkSpec, TwoWaySpec
from netsim.virtual.clock import Clock
from netsim.virtual.errors import SimulationError
from netsim.virtual.host import Address, Host, is_loopback

MAIN_HOST = "main"
_FIRST_ADDRESS = IPv4Address("10.0.0.1")


@dataclass(slots=True)
class _Path:
    """The two directions between a pair of hosts. `up` starts at `client`."""

    client: Host
    up: Link
    down: Link


class Router:
    def __init__(self, link: TwoWaySpec, seed: int, clock: Clock) -> None:
        self.clock = clock
        self.up, self.down = Counters(), Counters()
        self.hosts: dict[str, Host] = {}
        self.partitioned: set[frozenset[Host]] = set()
        self.refusal: SimulationError | None = None
        self._seed = seed
        self._links: dict[Direction, tuple[LinkSpec, float]] = {
            "up": (link.up, 0.0),
            "down": (link.down, 0.0),
        }
        """What a new pair of hosts gets, and since when."""
        self._memory = MemoryLimit()
        self._hosts_by_ip: dict[str, Host] = {}
        self._paths: dict[frozenset[Host], _Path] = {}
        self._loopback_flows: set[tuple[int, int]] = set()
        self._main = self.add_host(MAIN_HOST, None)
        self.current_host = ContextVar("host", default=self._main)

    def refuse(self, message: str) -> NoReturn:
        """The error is also kept, so that it ends the simulation even if the program catches it."""
        error = SimulationError(message)
        self.refusal = self.refusal or error
        raise error

    def add_host(self, name: str, ip: str | None) -> Host:
        if ip is None:
            candidates = (str(_FIRST_ADDRESS + number) for number in range(len(self.hosts), 2**24))
            ip = next(candidate for candidate in candidates if candidate not in self._hosts_by_ip)
        elif ip in self._hosts_by_ip:
            raise ValueError(f"{ip} is already the address of {self._hosts_by_ip[ip].name!r}")
        self.hosts[name] = self._hosts_by_ip[ip] = host = Host(name, ip)
        return host

    def resolve(self, name: str, family: int) -> str:
        """An address in its standard form. An IPv4 address has no `::ffff:` in front."""
        if ip := _standard_address(name):
            return ip
        if (name := standard_name(name)) == "localhost":
            return "::1" if family == socket.AF_INET6 else "127.0.0.1"
        if name not in self.hosts:
            raise socket.gaierror(socket.EAI_NONAME, self.no_such_host(name))
        return self.hosts[name].ip

    def no_such_host(self, name: str) -> str:
        return f"no simulated host is named {name!r}; the hosts are: {', '.join(self.hosts)}"

    def send(self, sender: Host, source: Address, destination: Address, data: bytes) -> None:
        target, now = self._route(sender, destination[0]), self.clock.now
        if target is sender and sender is not self._main:
            self.clock.schedule(now, None, partial(_arrive, target, source, destination, data, None))
            return
        pair = frozenset((sender, target))
        path = self._paths.get(pair) or self._add_path(sender, target)
        up = self._is_request(source[1], destination[1]) if target is sender else path.client is sender
        link = path.up if up else path.down
        if pair in self.partitioned:
            link.counters.sent += 1
            link.counters.sent_bytes += len(data)
            _count_drop(link.counters, "outage")
            return
        for time, arriving, drop in link.send(data, now):
            if not drop:
                arrive = partial(_arrive, target, source, destination, arriving, link.counters)
                self.clock.schedule(time, link, arrive)

    def set_every_link(self, specs: LinksByDirection) -> None:
        self._links |= {direction: (spec, self.clock.now) for direction, spec in specs.items()}
        for path in self._paths.values():
            self._change(path, specs)

    def set_link(self, specs: LinksByDirection, client: Host, server: Host) -> None:
        path = self._paths.get(frozenset((client, server))) or self._add_path(client, server)
        if path.client is not client:
            path.client, path.up, path.down = client, path.down, path.up
            path.up.counters, path.down.counters = self.up, self.down
        self._change(path, specs)

    def _change(self, path: _Path, specs: LinksByDirection) -> None:
        for direction, spec in specs.items():
            link = path.up if direction == "up" else path.down
            if moved := link.change(spec, self.clock.now):
                self.clock.reschedule(link, moved)

    def _route(self, sender: Host, ip: str) -> Host:
        if is_loopback(ip):
            return sender
        if ip not in self._hosts_by_ip:
            if ip_address(ip).is_multicast or ip.endswith(".255"):
                self.refuse(f"cannot send to {ip}: broadcast and multicast are not simulated")
            self.refuse(
                f"no simulated host has the address {ip}, and the real network is not used; "
                f"to add one, call netsim.current_network().host(NAME, {ip!r})"
            )
        return self._hosts_by_ip[ip]

    def _add_path(self, client: Host, server: Host) -> _Path:
        def link(direction: Direction, counters: Counters) -> Link:
            spec, start = self._links[direction]
            stream = f"{client.name} to {server.name} {direction}"
            return Link(spec, self._seed, stream, start=start, counters=counters, memory=self._memory)

        path = _Path(client, link("up", self.up), link("down", self.down))
        self._paths[frozenset((client, server))] = path
        return path

    def _is_request(self, source_port: int, destination_port: int) -> bool:
        """Between two sockets of one host, the client is the one that sent first."""
        if (destination_port, source_port) in self._loopback_flows:
            return False
        self._loopback_flows.add((source_port, destination_port))
        return True


def _arrive(
    host: Host, source: Address, destination: Address, data: bytes, counters: Counters | None
) -> None:
    receiver = host.receiver(*destination)
    if receiver and not receiver(data, source) and counters:
        counters.delivered -= 1
        counters.delivered_bytes -= len(data)
        _count_drop(counters, "memory")


def _count_drop(counters: Counters, cause: Cause) -> None:
    counters.dropped[cause] = counters.dropped.get(cause, 0) + 1


@lru_cache(maxsize=4096)
def _standard_address(text: str) -> str | None:
    try:
        ip = ip_address(text)
    except ValueError:
        return None
    return str(getattr(ip, "ipv4_mapped", None) or ip)


def standard_name(name: str) -> str:
    return name.lower().removesuffix(".")
