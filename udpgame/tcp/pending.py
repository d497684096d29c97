"""A bound on pending connections: TCP peers that have not joined, which the game server cannot count."""

from collections.abc import Iterator
from contextlib import contextmanager

from udpgame.protocol.hosts import host_of
from udpgame.tcp.connection import Disconnect
from udpgame.tcp.peer import ForwardedPeer

MAX_PENDING = 10_000


class PendingLimit:
    def __init__(self, per_address: int) -> None:
        self._per_address = per_address
        self._open: set[ForwardedPeer] = set()
        self._open_by_host: dict[str | None, set[ForwardedPeer]] = {}

    @contextmanager
    def admit(self, peer: ForwardedPeer) -> Iterator[None]:
        """Keep track of a new peer until the block ends, or raise Disconnect."""
        host = host_of(peer.ip)
        same_host = self._open_by_host.get(host, set())
        if _has_pending(self._open, MAX_PENDING):
            raise Disconnect(f"the server is at its limit of {MAX_PENDING} connections waiting to join")
        if host is not None and _has_pending(same_host, self._per_address):
            raise Disconnect(
                f"your address is at its limit of {self._per_address} connections waiting to join"
            )
        self._open_by_host[host] = same_host
        self._open.add(peer)
        same_host.add(peer)
        try:
            yield
        finally:
            self._open.remove(peer)
            same_host.remove(peer)
            if not same_host:
                del self._open_by_host[host]


def _has_pending(peers: set[ForwardedPeer], count: int) -> bool:
    return len(peers) >= count and sum(not peer.joined for peer in peers) >= count
