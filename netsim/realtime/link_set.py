"""The links of one run, in both directions: it makes them, changes them and counts what they do."""

import time
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from weakref import WeakSet

from netsim.link.memory import MemoryLimit
from netsim.link.model import Counters, Link
from netsim.link.spec import DIRECTIONS, Direction, LinksByDirection, TwoWaySpec
from netsim.realtime.overload import Overload
from netsim.realtime.scheduler import RealTimeLink, Scheduler
from netsim.realtime.statistics import LinkStatistics
from netsim.realtime.summary import Summary


class LinkSet:
    """Every method but `counters` needs the scheduler's lock."""

    def __init__(self, scheduler: Scheduler, link: TwoWaySpec, seed: int) -> None:
        self.scheduler = scheduler
        self.overload = {direction: Overload() for direction in DIRECTIONS}
        self.errors: Counter[str] = Counter()
        self._seed = seed
        self._statistics = {
            way: LinkStatistics(way, spec) for way, spec in zip(DIRECTIONS, link, strict=True)
        }
        self._earlier: list[LinkStatistics] = []
        self._in_use: dict[Direction, WeakSet[RealTimeLink]] = {way: WeakSet() for way in DIRECTIONS}
        self._memory = MemoryLimit()  # one for all, or each new client would add as much again
        self._set_at = dict.fromkeys(DIRECTIONS, 0.0)

    def start(self) -> None:
        """Schedules count from now."""
        self._set_at = dict.fromkeys(DIRECTIONS, time.monotonic())

    def counters(self, direction: Direction) -> Counters:
        return self._statistics[direction].counters

    def new_link(self, direction: Direction, stream: str, start: float = 0.0) -> RealTimeLink:
        """Its outages, steps and trace count from `start`, or from when its direction was set, if later."""
        statistics, set_at = self._statistics[direction], self._set_at[direction]
        start = max(start, set_at)
        model = Link(
            statistics.spec,
            self._seed,
            stream,
            start=start,
            counters=statistics.counters,
            memory=self._memory,
            schedule_start=set_at,
        )
        link = RealTimeLink(model, self.overload[direction], start)
        self._in_use[direction].add(link)
        return link

    def change(self, specs: LinksByDirection) -> None:
        now, moved = time.monotonic(), {}
        for direction, spec in specs.items():
            if self.counters(direction).sent:
                self._earlier.append(self._statistics[direction])
            self._statistics[direction], self._set_at[direction] = LinkStatistics(direction, spec), now
            for link in self._in_use[direction]:
                link.time = now
                moved[link] = link.model.change(spec, now, counters=self.counters(direction))
        self.scheduler.reschedule(moved)

    def summary(self) -> Summary:
        self.scheduler.count_drops()
        return Summary(
            seed=self._seed,
            links=[replace(each, counters=deepcopy(each.counters)) for each in self._statistics.values()],
            earlier_links=list(self._earlier),
            overload=deepcopy(self.overload),
            in_flight=self.scheduler.in_flight,
            errors=self.errors.copy(),
        )
