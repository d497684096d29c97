"""Addresses, and what is counted for each host so that limits can be applied."""

from collections import Counter, OrderedDict
from typing import Any, NamedTuple

from udpgame.protocol.token_bucket import TokenBucket

Host = str | None
"""What limits are applied to. None stands for this machine, which has none."""


class Address(NamedTuple):
    peer: tuple[Any, ...]
    """The peer's socket address: an IP address, a port and, in IPv6, two more fields."""
    local: Any = None
    """Whatever the driver needs to answer from the socket and the address that were asked."""

    @property
    def ip(self) -> str:
        return str(self.peer[0])

    def encode(self) -> bytes:
        """The IP address and the port, as input for a MAC."""
        return repr(self.peer[:2]).encode()


Outbox = list[tuple[bytes, Address]]
"""Datagrams that the driver has yet to send."""


class HostCounts:
    """How many of something each host holds. A host that holds none takes no memory."""

    def __init__(self) -> None:
        self._counts: Counter[Host] = Counter()

    def __getitem__(self, host: Host) -> int:
        return self._counts[host]

    def add(self, host: Host) -> None:
        if host is not None:
            self._counts[host] += 1

    def remove(self, host: Host) -> None:
        if host is not None:
            self._counts[host] -= 1
            if not self._counts[host]:
                del self._counts[host]


class HostBuckets:
    """A token bucket for each host. One that has filled up again is forgotten."""

    def __init__(self, rate: float, burst: int) -> None:
        self._rate, self._burst = rate, burst
        self._buckets: OrderedDict[str, TokenBucket] = OrderedDict()

    def is_empty(self, host: Host, now: float) -> bool:
        return host is not None and host in self._buckets and not self._buckets[host].holds(now)

    def take(self, host: Host, now: float) -> bool:
        if host is None:
            return True
        while self._buckets and next(iter(self._buckets.values())).full_at <= now:
            self._buckets.popitem(last=False)
        if host not in self._buckets:
            self._buckets[host] = TokenBucket(self._rate, self._burst)
        self._buckets.move_to_end(host)
        return self._buckets[host].take(now)
