"""The base class of the proxy and the namespace. Each passes real traffic through a set of links."""

from contextlib import AbstractContextManager
from typing import Any

from netsim.link.model import Counters
from netsim.link.spec import LinksByDirection, TwoWaySpec
from netsim.realtime.link_set import LinkSet
from netsim.realtime.scheduler import Scheduler
from netsim.realtime.summary import Summary


class Emulator(AbstractContextManager[Any]):
    """Runs during its `with` block. Any thread may use these methods."""

    def __init__(self, link: TwoWaySpec, seed: int) -> None:
        self._scheduler = Scheduler()
        self._links = LinkSet(self._scheduler, link, seed)

    @property
    def up(self) -> Counters:
        """Everything sent toward the server, since that direction was last set."""
        return self._links.counters("up")

    @property
    def down(self) -> Counters:
        return self._links.counters("down")

    @property
    def running(self) -> bool:
        """False once something has gone wrong; leaving the `with` block then raises it."""
        return not self._scheduler.failure

    def change(self, changes: LinksByDirection) -> None:
        with self._scheduler.lock:
            self._links.change(changes)

    def summarize(self) -> Summary:
        with self._scheduler.lock:
            return self._summarize()

    def _summarize(self) -> Summary:
        return self._links.summary()
