"""The connection limits, for TCP peers. The server cannot apply them: it sees every peer as loopback."""

from collections.abc import Iterator
from contextlib import contextmanager

from udpgame.protocol.hosts import host_of
from udpgame.server.hosts import HostCounts
from udpgame.server.settings import Limits


class TooManyPeers(Exception):
    """The message is one line for the peer, and names the limit."""


class Peers:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._total = 0
        self._by_host = HostCounts()

    @contextmanager
    def admit(self, ip: str) -> Iterator[None]:
        """Count a peer for the length of the `with`, or raise TooManyPeers."""
        host = host_of(ip)
        if self._total >= (limit := self._limits.connections):
            raise TooManyPeers(f"the server is at its limit of {limit} connections; try again later")
        if host is not None and self._by_host[host] >= (limit := self._limits.connections_per_address):
            raise TooManyPeers(f"your address is at its limit of {limit} connections; close one first")
        self._total += 1
        self._by_host.add(host)
        try:
            yield
        finally:
            self._total -= 1
            self._by_host.remove(host)
