"""Output commit: nothing that could tell a player their result is sent until that result is saved.

A result can reach its player in a goodbye, a tell or a snapshot, so all of that connection's datagrams wait.
It can also come in the welcome to a client that has joined again, so every welcome waits too. The wait is
usually a few milliseconds, and no tick and no other player waits with it.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from udpgame.daemon.log import log
from udpgame.protocol.channel import connection_of
from udpgame.protocol.wire import Kind, is_signed
from udpgame.server.addresses import Address, Outbox
from udpgame.server.events import Event, Scored

MAX_WAIT_SECONDS = 0.5
"""Well under the 1.2 s of silence after which a client says that its connection is lost."""
POLL_SECONDS = 0.002


class Progress(Protocol):
    submitted: int
    saved: int


@dataclass
class _Wait:
    """For the results of one turn of the loop."""

    until: float
    change: int | None = None
    """The storage's number for the last of them. None until they have been submitted."""
    results: int = 0
    connections: set[int] = field(default_factory=set)
    datagrams: Outbox = field(default_factory=list)


class OutputCommit:
    def __init__(self, storage: Progress) -> None:
        self.told_unsaved = 0
        """Results that players were told before they were saved."""
        self._storage = storage
        self._waits: deque[_Wait] = deque()
        self._wait_of: dict[int, _Wait] = {}
        self._events_seen = 0
        self._overdue = 0
        """Until this change has been saved the storage counts as stuck, and nobody waits for it."""

    @property
    def waiting(self) -> bool:
        return bool(self._waits)

    def withhold(self, events: Sequence[Event], outbox: Outbox, now: float) -> None:
        """Take out of `outbox` what must wait. `events` are all those since the last `release`."""
        seen, self._events_seen = self._events_seen, len(events)
        if any(isinstance(event, Scored) for event in events[seen:]):
            for connection in {connection_of(data) for data, _ in outbox if data[0] == Kind.GOODBYE}:
                self._add(connection, now)
        if self._waits:
            outbox[:] = [item for item in outbox if not self._hold(item)]

    def release(self, outbox: Outbox, now: float) -> None:
        """Put into `outbox` what may now be sent. Call it after the storage has had the events."""
        self._events_seen = 0
        if self._waits and self._waits[-1].change is None:
            self._waits[-1].change = self._storage.submitted
        while self._waits:
            wait = self._waits[0]
            if (change := wait.change or 0) > self._storage.saved:
                if now < wait.until:
                    return
                self._overdue = change
                self._report(wait.results)
            outbox += self._waits.popleft().datagrams
            for connection in wait.connections:
                if self._wait_of[connection] is wait:
                    del self._wait_of[connection]

    def _add(self, connection: int, now: float) -> None:
        if not self._waits or self._waits[-1].change is not None:
            stuck = self._storage.saved < self._overdue
            self._waits.append(_Wait(now if stuck else now + MAX_WAIT_SECONDS))
        wait = self._wait_of[connection] = self._waits[-1]
        wait.connections.add(connection)
        wait.results += 1

    def _hold(self, item: tuple[bytes, Address]) -> bool:
        datagram = item[0]
        wait = self._wait_of.get(connection_of(datagram)) if is_signed(datagram) else None
        if wait := self._waits[-1] if datagram[0] == Kind.WELCOME else wait:
            wait.datagrams.append(item)
        return wait is not None

    def _report(self, results: int) -> None:
        self.told_unsaved += results
        log.warning("storage is stuck, so players were told %s results that are not saved yet", results)
