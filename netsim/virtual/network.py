"""What a simulated program can do to its network: add hosts, change links, and partition it."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from ipaddress import IPv4Address

from netsim.link.grammar import parse_changes
from netsim.virtual.host import Host
from netsim.virtual.router import Router, standard_name


class VirtualNetwork:
    """`up` and `down` count the datagrams of every link, from the start of the simulation."""

    def __init__(self, router: Router) -> None:
        self.up, self.down = router.up, router.down
        self._router = router

    def host(self, name: str, address: str | None = None) -> AbstractContextManager[str]:
        """Add a host, unless it exists. Sockets and tasks that are made in the `with` block belong to it."""
        if (
            (name := standard_name(name)) in ("", "localhost")
            or ":" in name
            or name.replace(".", "").isdigit()
        ):
            raise ValueError(f"{name!r} cannot name a host; call, for example, host('dns', '192.0.2.53')")
        if address is not None:
            ip = IPv4Address(address)
            if ip.is_loopback or ip.is_multicast or ip.is_unspecified or ip.is_reserved:
                raise ValueError(f"{address} cannot be the address of a host")
        host = self._router.hosts.get(name) or self._router.add_host(name, address)
        if address not in (None, host.ip):
            raise ValueError(f"{name!r} already has the address {host.ip}")
        return self._running_on(host)

    def set_link(
        self,
        link: str | None = None,
        *,
        up: str | None = None,
        down: str | None = None,
        between: tuple[str, str] | None = None,
    ) -> None:
        """Change every link, or only the one `between` a client and a server, in one direction or both."""
        specs = parse_changes(link, up, down)
        if between is None:
            self._router.set_every_link(specs)
        elif len(hosts := self._find(between)) == 2:
            self._router.set_link(specs, *hosts)
        else:
            raise ValueError(f"between takes the names of two hosts, (client, server), not {between!r}")

    def partition(self, side: str | Iterable[str], other_side: str | Iterable[str]) -> None:
        """Drop whatever is sent from either side to the other. A side is a host's name, or several."""
        hosts, others = self._find(side), self._find(other_side)
        if both := [host.name for host in hosts if host in others]:
            raise ValueError(f"{both[0]!r} is on both sides of the partition")
        self._router.partitioned |= {frozenset((host, other)) for host in hosts for other in others}

    def heal(self) -> None:
        """End every partition."""
        self._router.partitioned.clear()

    def _find(self, names: str | Iterable[str]) -> list[Host]:
        try:
            return [
                self._router.hosts[standard_name(n)] for n in ([names] if isinstance(names, str) else names)
            ]
        except KeyError as error:
            raise ValueError(self._router.no_such_host(error.args[0])) from None

    @contextmanager
    def _running_on(self, host: Host) -> Iterator[str]:
        token = self._router.current_host.set(host)
        try:
            yield host.ip
        finally:
            self._router.current_host.reset(token)
