"""What the proxy and the namespace have in common. Each is a *front*: it brings real traffic to the links."""

from contextlib import AbstractContextManager
from typing import Any

from netsim.link.model import Counters
from netsim.link.spec import TwoWaySpec
from netsim.realtime.changes import Changes
from netsim.realtime.emulator import Emulator
from netsim.realtime.scheduler import Scheduler
from netsim.realtime.summary import Summary


class Front(AbstractContextManager[Any]):
    """Runs during its `with` block. Any thread may use these methods."""

    def __init__(self, link: TwoWaySpec, seed: int) -> None:
        self._scheduler = Scheduler()
        self._emulator = Emulator(self._scheduler, link, seed)

    @property
    def up(self) -> Counters:
        """Everything sent toward the server, since that direction was last set."""
        return self._emulator.counters("up")

    @property
    def down(self) -> Counters:
        return self._emulator.counters("down")

    @property
    def running(self) -> bool:
        """False once something has gone wrong; leaving the `with` block then raises it."""
        return not self._scheduler.failure

    def change(self, changes: Changes) -> None:
        with self._scheduler.lock:
            self._emulator.change(changes)

    def summarize(self) -> Summary:
        with self._scheduler.lock:
            return self._summarize()

    def _summarize(self) -> Summary:
        return self._emulator.summary()
