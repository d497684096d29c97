"""Runs the link model in real time: a thread reads datagrams, and delivers each at its arrival time."""

import heapq
import itertools
import selectors
import socket
import threading
import time
from collections.abc import Callable
from typing import Self

from netsim.link.model import Link

READS_PER_TURN = 64  # so that a flood one way cannot starve the other, or make deliveries late
_HOUSEKEEPING_SECONDS = 1.0


class Scheduler:
    """Runs during its `with` block. Callbacks hold `lock`; so must threads that share their data."""

    def __init__(self, housekeeping: Callable[[float], None] = lambda now: None) -> None:
        """`housekeeping` is called about once a second."""
        self.lock = threading.Lock()
        self.failure: Exception | None = None
        self._housekeeping = housekeeping
        self._in_flight: list[tuple[float, int, Callable[[bytes], None], bytes]] = []
        self._order = itertools.count()  # datagrams due at the same instant keep their order
        self._selector = selectors.DefaultSelector()
        self._wakeup_reader, self._wakeup_writer = socket.socketpair()
        self._thread = threading.Thread(target=self._run, name="netsim", daemon=True)
        self._running = True
        self.watch(self._wakeup_reader.fileno(), self._stop)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._wakeup_writer.close()
        self._thread.join()
        self._selector.close()
        self._wakeup_reader.close()
        if self.failure:
            raise self.failure

    @property
    def in_flight(self) -> int:
        return len(self._in_flight)

    def watch(self, descriptor: int, read: Callable[[], None]) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, read)

    def unwatch(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def send(self, link: Link, data: bytes, deliver: Callable[[bytes], None]) -> float:
        """Send `data` over `link` now. Returns the time by which it will have arrived or been dropped."""
        done_at = now = time.monotonic()
        for fate in link.send(data, now):
            if not fate.drop:
                heapq.heappush(self._in_flight, (fate.time, next(self._order), deliver, fate.data))
                done_at = max(done_at, fate.time)
        return done_at

    def _run(self) -> None:
        in_flight = self._in_flight
        next_housekeeping = time.monotonic()
        try:
            while self._running:
                wake = min(next_housekeeping, in_flight[0][0]) if in_flight else next_housekeeping
                ready = self._selector.select(wake - time.monotonic())
                with self.lock:
                    for key, _ in ready:
                        key.data()
                    now = time.monotonic()
                    while in_flight and in_flight[0][0] <= now:
                        _, _, deliver, data = heapq.heappop(in_flight)
                        deliver(data)
                    if now >= next_housekeeping:
                        self._housekeeping(now)
                        next_housekeeping = now + _HOUSEKEEPING_SECONDS
        except Exception as error:
            self.failure = error

    def _stop(self) -> None:
        self._running = False
