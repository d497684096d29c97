"""Keeps a burst of new clients from overflowing the listening socket.

Setting up a client takes longer than sending a datagram does, and by default most versions of Linux let a
socket hold only about 500 small ones. So before each new client, the relay moves what is waiting into memory.
"""

from collections import deque
from collections.abc import Iterator

from netsim.link.memory import BOOKKEEPING_BYTES
from netsim.realtime.scheduler import Received
from netsim.realtime.sockets import UdpSource

# Nothing is delivered until the burst has been handled, so one that never ends must be cut off.
_MOST_BYTES = 1 << 20  # about 4,000 DNS queries


class ReadAhead:
    def __init__(self, source: UdpSource) -> None:
        self._source = source
        self._waiting: deque[list[Received]] = deque()
        self._room = 0

    def batches(self) -> Iterator[list[Received]]:
        """One batch from the socket, and then whatever is read ahead in the meantime."""
        self._room = _MOST_BYTES
        yield self._source.read()
        while self._waiting:
            yield self._waiting.popleft()

    def read_ahead(self) -> None:
        while self._room > 0 and (batch := self._source.read()):
            self._room -= sum(len(data) + BOOKKEEPING_BYTES for data, _, _ in batch)
            self._waiting.append(batch)
