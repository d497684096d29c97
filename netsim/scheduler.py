"""Real time for the link model: a thread that reads what comes, and delivers it when its fate says."""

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
_TIDY_SECONDS = 1.0


class Carrier:
    """Runs while its `with` block does. Callbacks run under `lock`; other threads take it to interfere."""

    def __init__(self, tidy: Callable[[float], None] = lambda now: None) -> None:
        """`tidy` is called about once a second."""
        self.lock = threading.Lock()
        self.failure: Exception | None = None
        self._tidy = tidy
        self._in_flight: list[tuple[float, int, Callable[[bytes], None], bytes]] = []
        self._order = itertools.count()  # datagrams due at the same instant keep their order
        self._selector = selectors.DefaultSelector()
        self._bell, self._bell_pull = socket.socketpair()
        self._thread = threading.Thread(target=self._run, name="netsim", daemon=True)
        self._running = True
        self.watch(self._bell.fileno(), self._stop)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bell_pull.close()
        self._thread.join()
        self._selector.close()
        self._bell.close()
        if self.failure:
            raise self.failure

    @property
    def on_the_way(self) -> int:
        return len(self._in_flight)

    def watch(self, descriptor: int, read: Callable[[], None]) -> None:
        self._selector.register(descriptor, selectors.EVENT_READ, read)

    def unwatch(self, descriptor: int) -> None:
        self._selector.unregister(descriptor)

    def carry(self, link: Link, data: bytes, deliver: Callable[[bytes], None]) -> float:
        """Send `data` over `link` now. Returns the time by which it will have arrived or been dropped."""
        settled = now = time.monotonic()
        for fate in link.send(data, now):
            if not fate.drop:
                heapq.heappush(self._in_flight, (fate.time, next(self._order), deliver, fate.data))
                settled = max(settled, fate.time)
        return settled

    def _run(self) -> None:
        in_flight = self._in_flight
        next_tidy = time.monotonic()
        try:
            while self._running:
                wake = min(next_tidy, in_flight[0][0]) if in_flight else next_tidy
                ready = self._selector.select(wake - time.monotonic())
                with self.lock:
                    for key, _ in ready:
                        key.data()
                    now = time.monotonic()
                    while in_flight and in_flight[0][0] <= now:
                        _, _, deliver, data = heapq.heappop(in_flight)
                        deliver(data)
                    if now >= next_tidy:
                        self._tidy(now)
                        next_tidy = now + _TIDY_SECONDS
        except Exception as error:
            self.failure = error

    def _stop(self) -> None:
        self._running = False
