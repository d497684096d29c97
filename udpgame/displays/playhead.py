"""Where a viewer is in a replay, and the keys that pause it, seek in it and set its speed."""

from collections.abc import Callable, Iterator
from typing import Any

from udpgame.games import Moment
from udpgame.storage.replay import Replay, ReplayError

SLOWEST, FASTEST = 1 / 8, 16
SPEED_FACTORS = {"up": 2, "+": 2, "=": 2, "down": 0.5, "-": 0.5}
SEEK_SECONDS = {"left": -5, "right": 5, "page up": -60, "page down": 60}
TENTHS = {str(tenth): tenth for tenth in range(10)} | {"home": 0, "end": 10}


class Playhead:
    """`observe` gets each moment that is passed. `forget` comes before a jump, after which ticks may fall."""

    def __init__(
        self, replay: Replay, observe: Callable[[Moment[Any]], None], forget: Callable[[], None]
    ) -> None:
        self.paused = False
        self.speed: float = 1
        self.moment: Moment[Any] | None = None
        self.damage: ReplayError | None = None
        """What is wrong with the file, if playing came upon it. The part before it can still be watched."""
        self._replay, self._observe, self._forget = replay, observe, forget
        self._period = replay.header.period
        self._position: float = replay.first_tick
        self._moments: Iterator[Moment[Any]] = iter(())
        self._upcoming: Moment[Any] | None = None

    @property
    def ended(self) -> bool:
        return self._upcoming is None

    @property
    def now(self) -> float:
        """The game's own clock, on which a tick's time is tick * period."""
        return self._position * self._period

    @property
    def played_seconds(self) -> float:
        return min((self._position - self._replay.first_tick) * self._period, self.total_seconds)

    @property
    def total_seconds(self) -> float:
        return (self._replay.last_tick - self._replay.first_tick) * self._period

    @property
    def tick(self) -> int:
        return min(int(self._position), self._replay.last_tick)

    def press(self, key: str) -> bool:
        """Returns whether the key is one of the replay's."""
        if key == "space":
            self.paused = not (self.ended or self.paused)
            if self.ended:
                self.jump(0)
        elif key in SPEED_FACTORS:
            self.speed = min(max(self.speed * SPEED_FACTORS[key], SLOWEST), FASTEST)
        elif seconds := SEEK_SECONDS.get(key):
            self.seek(self.tick + (round(seconds / self._period) or (1 if seconds > 0 else -1)))
        elif key in TENTHS:
            self.jump(TENTHS[key] / 10)
        elif key == ",":
            self.paused = True
            self.seek(self.tick - 1)
        elif key == ".":
            self.paused = True
            self._play_to(min(self.tick + 1, self._replay.last_tick))
        else:
            return False
        return True

    def advance(self, seconds: float, overrun_ticks: int = 0) -> None:
        """Let this much real time pass. The clock stops `overrun_ticks` after the last tick."""
        if not self.paused:
            position = self._position + seconds * self.speed / self._period
            self._play_to(min(position, self._replay.last_tick + overrun_ticks))

    def jump(self, share: float) -> None:
        first, last = self._replay.first_tick, self._replay.last_tick
        self.seek(first + round(share * (last - first)))

    def seek(self, tick: int) -> None:
        tick = min(max(tick, self._replay.first_tick), self._replay.last_tick)
        self._forget()
        self._moments = self._replay.moments(start=tick)
        self._upcoming = self._read()
        self._play_to(self._upcoming.tick if self._upcoming else tick)

    def _play_to(self, position: float) -> None:
        self._position = position
        while self._upcoming and self._upcoming.tick <= position:
            self.moment, self._upcoming = self._upcoming, self._read()
            self._observe(self.moment)

    def _read(self) -> Moment[Any] | None:
        try:
            return next(self._moments, None)
        except ReplayError as error:
            self.damage = error
            return None
