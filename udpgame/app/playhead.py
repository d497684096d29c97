"""A position in a replay file, which can move forward or jump."""

from collections.abc import Callable, Iterator
from typing import Any

from udpgame.games import Moment
from udpgame.storage.replay import Replay, ReplayError


class Playhead:
    """`observe` is called with each view that the playhead passes."""

    def __init__(self, replay: Replay, observe: Callable[[Moment[Any]], None]) -> None:
        self.moment: Moment[Any] | None = None
        self.damage: ReplayError | None = None
        """What is wrong with the file, once playing has reached it. The part before can still be watched."""
        self._replay = replay
        self._observe = observe
        self._period = replay.header.period
        self._position: float = replay.first_tick
        self._moments: Iterator[Moment[Any]] = iter(())
        self._upcoming: Moment[Any] | None = None

    @property
    def ended(self) -> bool:
        return self._upcoming is None

    @property
    def tick(self) -> int:
        return int(self._position)

    @property
    def now(self) -> float:
        """The game's own clock, on which a tick's time is tick * period."""
        return self._position * self._period

    @property
    def played_seconds(self) -> float:
        return (self._position - self._replay.first_tick) * self._period

    @property
    def total_seconds(self) -> float:
        return (self._replay.last_tick - self._replay.first_tick) * self._period

    def advance(self, seconds: float) -> None:
        self.play_to(self._position + seconds / self._period)

    def seek(self, tick: int) -> None:
        tick = min(max(tick, self._replay.first_tick), self._replay.last_tick)
        self._moments = self._replay.moments(start=tick)
        self._upcoming = self._read()
        self.play_to(self._upcoming.tick if self._upcoming else tick)

    def play_to(self, tick: float) -> None:
        self._position = min(tick, self._replay.last_tick)
        while self._upcoming and self._upcoming.tick <= self._position:
            self.moment, self._upcoming = self._upcoming, self._read()
            self._observe(self.moment)

    def _read(self) -> Moment[Any] | None:
        try:
            return next(self._moments, None)
        except ReplayError as error:
            self.damage = error
            return None
