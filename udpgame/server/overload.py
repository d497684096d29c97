"""What the server does as its load nears one whole core, so that the people who are playing notice last.

The load is the share of the time that the server spends on its players. Its driver measures it.
"""

from collections import OrderedDict, deque
from collections.abc import Iterable
from typing import NamedTuple

from udpgame.games import Refusal
from udpgame.protocol.handshake import BUSY_TEXT
from udpgame.simulation import Simulation

SAMPLE_SECONDS = 0.1
SAMPLE_WEIGHT = 0.25
"""Of each sample in the moving average. So one stall, however long, cannot make an idle server busy."""
REFUSE_ROOMS, REFUSE_NEWCOMERS, SLOW_BOTS, SKIP_SNAPSHOTS = 0.7, 0.8, 0.8, 0.9
"""The load at which each measure starts."""
HYSTERESIS = 0.1
"""A refusal ends this far below the load at which it starts."""
SPEED_UP = 0.55
"""Under this load, snapshots and then bots return toward their full rate."""
STEP_SECONDS = 0.6
"""The load takes about this long to show the effect of a change."""
MOST_BOT_SLOWDOWN, MOST_TICKS_PER_SNAPSHOT = 8, 4
WARM_UP_SECONDS = 10
"""A game can cost little until it has filled with enemies, so a new room's load does not show at once."""
ASSUMED_TICK_SECONDS, ASSUMED_TICK_RATE = 0.00025, 30
"""Until then each of its ticks, up to that many a second, is assumed to cost what a busy game's does."""
RETURN_SECONDS = 60
"""A player whose game has ended is not a newcomer for this long, and can play again on a busy server."""
RETURNS_KEPT = 10_000


class Busy(Refusal):
    pass


class Measures(NamedTuple):
    """What is being done about the load. The default is nothing."""

    refusing_rooms: bool = False
    refusing_newcomers: bool = False
    bot_slowdown: int = 1
    ticks_per_snapshot: int = 1
    """A snapshot that confirms a command is never skipped."""

    def __str__(self) -> str:
        taken = {
            "refusing new rooms": self.refusing_rooms,
            "refusing newcomers": self.refusing_newcomers,
            f"running its bots at 1/{self.bot_slowdown} speed": self.bot_slowdown > 1,
            f"sending 1 snapshot in {self.ticks_per_snapshot}": self.ticks_per_snapshot > 1,
        }
        return ", ".join(words for words, on in taken.items() if on)


class OverloadControl:
    def __init__(self) -> None:
        self.load = 0.0
        self.measures = Measures()
        self._recent_loads: deque[float] = deque(maxlen=round(WARM_UP_SECONDS / SAMPLE_SECONDS))
        self._changed_at = self._stepped_at = 0.0
        self._departed: OrderedDict[tuple[str, str], float] = OrderedDict()

    def add_sample(self, busy_seconds: float, seconds: float, has_bots: bool, now: float) -> None:
        share = min(busy_seconds / seconds, 1)
        samples = seconds / SAMPLE_SECONDS if share < self.load else 1  # An idle server seldom wakes.
        self.load += (share - self.load) * (1 - (1 - SAMPLE_WEIGHT) ** samples)
        self._recent_loads.append(self.load)

        old = self.measures
        bots, ticks = old.bot_slowdown, old.ticks_per_snapshot
        if now >= self._stepped_at + STEP_SECONDS:
            bots, ticks = self._next_rates(has_bots)
        if (bots, ticks) != (old.bot_slowdown, old.ticks_per_snapshot):
            self._stepped_at = now
        self.measures = Measures(
            self._is_over(REFUSE_ROOMS, old.refusing_rooms, now) or bots > 1 or ticks > 1,
            self._is_over(REFUSE_NEWCOMERS, old.refusing_newcomers, now) or ticks > 1,
            bots,
            ticks,
        )
        if self.measures != old:
            self._changed_at = now

    def check_new_room(self, running: Iterable[Simulation] = ()) -> None:
        if self.measures.refusing_rooms or self._expected_load(running) > REFUSE_ROOMS:
            raise Busy(f"{BUSY_TEXT}; join a room that is open, or try again later")

    def check_newcomer(self, ip: str, name: str, now: float) -> None:
        if self.measures.refusing_newcomers and self._departed.get((ip, name), 0) <= now:
            raise Busy(f"{BUSY_TEXT}; try again later")

    def on_player_joined(self, ip: str, name: str) -> None:
        self._departed.pop((ip, name), None)

    def on_player_departed(self, ip: str, name: str, now: float) -> None:
        departed = self._departed
        departed.pop((ip, name), None)
        departed[ip, name] = now + RETURN_SECONDS
        while len(departed) > RETURNS_KEPT or next(iter(departed.values())) <= now:
            departed.popitem(last=False)

    def _expected_load(self, running: Iterable[Simulation]) -> float:
        """The load before the newest rooms opened, and what they will add when they have warmed up."""
        if not self._recent_loads:
            return 0
        new = (each for each in running if each.tick * each.setup.period < WARM_UP_SECONDS)
        ticks_a_second = sum(min(1 / each.setup.period, ASSUMED_TICK_RATE) for each in new)
        return min(self._recent_loads) + ticks_a_second * ASSUMED_TICK_SECONDS

    def _is_over(self, limit: float, was_over: bool, now: float) -> bool:
        if was_over:
            return self.load > limit - HYSTERESIS or now < self._changed_at + STEP_SECONDS
        return self.load > limit

    def _next_rates(self, has_bots: bool) -> tuple[int, int]:
        bots, ticks = self.measures.bot_slowdown, self.measures.ticks_per_snapshot
        if self.load * bots * ticks < SPEED_UP:  # Even the full rates could not make it busy.
            return 1, 1
        if self.load < SPEED_UP:
            return (bots, ticks // 2) if ticks > 1 else (max(bots // 2, 1), 1)
        if self.load > SLOW_BOTS and has_bots and bots < MOST_BOT_SLOWDOWN:
            return 2 * bots, ticks
        if self.load > SKIP_SNAPSHOTS:
            return bots, min(2 * ticks, MOST_TICKS_PER_SNAPSHOT)
        return bots, ticks
