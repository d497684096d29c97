"""Runs the link model in real time: a thread reads datagrams, and delivers each at its arrival time."""

import itertools
import selectors
import socket
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from typing import Any, Protocol, Self

from netsim.link.model import Link
from netsim.realtime.overload import LATE_SECONDS, Overload

BATCH = 64  # datagrams read or sent at once; more would let a flood one way make the other way late
_FINAL_READ_SECONDS = 1.0  # ample for a full receive buffer, and a limit if a sender never stops

Received = tuple[bytes, float, Any]
"""A datagram, the monotonic time at which the kernel received it, and its sender's address."""


def wall_clock_to_monotonic() -> float:
    """What to add to a kernel's timestamp. A pause between the two readings can only make that later."""
    wall_clock = time.time()
    return time.monotonic() - wall_clock


class Source(Protocol):
    def fileno(self) -> int: ...

    def take_drops(self) -> int:
        """How many datagrams the kernel has dropped for lack of room, since the last call."""


@dataclass(slots=True, weakref_slot=True, eq=False)
class RealTimeLink:
    model: Link
    overload: Overload
    time: float
    """The latest time given to the model, which must never decrease."""


@dataclass(slots=True, eq=False)
class Flow:
    """Datagrams that cross one link to one destination. Several flows may share a link."""

    link: RealTimeLink
    deliver: Callable[[list[bytes]], None]
    """Takes up to BATCH datagrams."""
    busy_until: float = 0.0
    """By this time, everything sent so far will have arrived or been dropped."""


class Scheduler:
    """Runs during its `with` block. Callbacks hold `lock`, and so must other threads to call a method."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.failure: Exception | None = None
        self.delivered_until = 0.0
        """Every datagram that was due by this time has been delivered."""
        # Arrival time, order, flow, data, and how long netsim had already kept the datagram waiting.
        self._in_flight: list[tuple[float, int, Flow, bytes, float]] = []
        self._timers: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()  # things due at the same instant keep their order
        self._readers: dict[int, tuple[Callable[[], None], Source | None, Overload | None]] = {}
        self._read_since_count: set[int] = set()
        self._running = False

    def __enter__(self) -> Self:
        self._selector = selectors.DefaultSelector()
        self._wakeup_reader, self._wakeup_writer = socket.socketpair()
        self.watch(self._wakeup_reader.fileno(), self._wake)
        self._running = True
        self._thread = threading.Thread(target=self._run, name="netsim", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._wakeup_writer.close()
        self._thread.join()
        with self.lock:
            self.count_drops()
            self._readers.clear()
            self._timers.clear()
        self._selector.close()
        self._wakeup_reader.close()
        if self.failure:
            raise self.failure

    @property
    def in_flight(self) -> int:
        return len(self._in_flight)

    def watch(self, descriptor: int, read: Callable[[], None]) -> None:
        self._readers[descriptor] = read, None, None
        self._selector.register(descriptor, selectors.EVENT_READ)

    def watch_source(self, source: Source, read: Callable[[], None], overload: Overload) -> None:
        """Like `watch`, and what the kernel drops at `source` counts toward `overload`."""
        self.watch(source.fileno(), read)
        self._readers[source.fileno()] = read, source, overload

    def unwatch(self, descriptor: int) -> None:
        if descriptor in self._readers:
            self._count_drops_at(descriptor)
            del self._readers[descriptor]
            self._selector.unregister(descriptor)

    def call_at(self, when: float, callback: Callable[[], None]) -> None:
        heappush(self._timers, (when, next(self._order), callback))
        self._interrupt_sleep()

    def call_every(self, seconds: float, callback: Callable[[], None]) -> None:
        def repeat() -> None:
            callback()
            self.call_every(seconds, callback)

        self.call_at(time.monotonic() + seconds, repeat)

    def send(self, datagrams: Iterable[Received], route: Flow | Callable[[Any, float], Flow | None]) -> None:
        """Each enters its link when the kernel received it, so a wait to be read is part of its delay.

        `route` is the flow for all of them, or finds one from a sender and a time; None discards it.
        """
        now, in_flight, order = time.monotonic(), self._in_flight, self._order
        for data, received, sender in datagrams:
            if not (flow := route if isinstance(route, Flow) else route(sender, received)):
                continue
            link = flow.link
            if received > link.time:
                link.time = received if received < now else now
            if now > flow.busy_until:
                flow.busy_until = now
            for arrival, arriving, drop in link.model.send(data, link.time):
                if not drop:
                    heappush(in_flight, (arrival, next(order), flow, arriving, link.time - received))
                    if arrival > flow.busy_until:
                        flow.busy_until = arrival

    def reschedule(self, moved: Mapping[RealTimeLink, Mapping[float, float]]) -> None:
        """For each link, the new arrival time that replaces each old one."""
        for index, (arrival, order, flow, data, waited) in enumerate(self._in_flight):
            if flow.link in moved and arrival in moved[flow.link]:
                arrival = moved[flow.link][arrival]
                self._in_flight[index] = arrival, order, flow, data, waited
                flow.busy_until = max(flow.busy_until, arrival)
        heapify(self._in_flight)
        self._interrupt_sleep()

    def count_drops(self) -> None:
        # A socket drops datagrams only while others wait in it, so one that was not read has dropped none.
        while self._read_since_count:
            self._count_drops_at(self._read_since_count.pop())

    def _count_drops_at(self, descriptor: int) -> None:
        self._read_since_count.discard(descriptor)
        _, source, overload = self._readers[descriptor]
        if source and overload:
            overload.dropped_before_link += source.take_drops()

    def _run(self) -> None:
        try:
            while self._running:
                self._turn(self._seconds_to_sleep())
            # Datagrams that were still waiting to be read would otherwise appear in no count.
            deadline = time.monotonic() + _FINAL_READ_SECONDS
            while self._turn(0) and time.monotonic() < deadline:
                pass
        except Exception as error:
            self.failure = error

    def _seconds_to_sleep(self) -> float | None:
        due = [heap[0][0] for heap in (self._in_flight, self._timers) if heap]
        return min(due) - time.monotonic() if due else None

    def _turn(self, timeout: float | None) -> bool:
        """Returns whether there was anything to read."""
        ready = self._selector.select(timeout)
        with self.lock:
            while self._timers and self._timers[0][0] <= time.monotonic():
                heappop(self._timers)[2]()
            for key, _ in ready:
                if reader := self._readers.get(key.fd):  # an earlier callback may have closed it
                    self._read_since_count.add(key.fd)
                    reader[0]()
            self._deliver_due()
        return bool(ready)

    def _deliver_due(self) -> None:
        in_flight, clock = self._in_flight, time.monotonic
        due_by = now = clock()
        batch: list[bytes] = []
        batch_flow = None
        while in_flight and in_flight[0][0] <= due_by:
            arrival, _, flow, data, waited = heappop(in_flight)
            if flow is not batch_flow or len(batch) == BATCH:
                if batch_flow:
                    batch_flow.deliver(batch)
                batch_flow, batch, overload, now = flow, [], flow.link.overload, clock()
            batch.append(data)
            lateness = now - arrival + waited
            if lateness > LATE_SECONDS:
                overload.late += 1
            if lateness > overload.worst_lateness:
                overload.worst_lateness = lateness
        if batch_flow:
            batch_flow.deliver(batch)
        self.delivered_until = due_by

    def _interrupt_sleep(self) -> None:
        with suppress(OSError):  # the thread has ended, or has enough wakeups waiting
            self._wakeup_writer.send(b".", socket.MSG_DONTWAIT)

    def _wake(self) -> None:
        if not self._wakeup_reader.recv(4096):
            self._running = False
            self.unwatch(self._wakeup_reader.fileno())
