"""Client-side prediction: drawing the game one round trip ahead of the newest snapshot.

That is the last tick which a key pressed now is too late for. So the key shows in the very next tick, and
changes none that has been drawn. Each prediction starts again from the newest snapshot, and `Game.predict`
runs the unacknowledged actions on it, so an error lasts only until the snapshot that reveals it.

It does no I/O and reads no clock, so the lab measures the same code that a player uses.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from udpgame.app.smoothing import Smoother
from udpgame.app.tick_clock import TickClock
from udpgame.games import Action, Input, Moment, Scene
from udpgame.games.game import AnyGame

MIN_ROUND_TRIP = 0.01
"""A shorter delay is less than a frame, so there is nothing to hide."""
MAX_LEAD_SECONDS = 0.5
"""Enemies and rivals change course too often to look further ahead. The rest of a longer delay is felt."""
STALL_SECONDS = 0.4
"""When a snapshot is this overdue, the picture stops. A link that gives three a second still flows."""
MAX_TICKS = 20
"""For each of those two limits, so that a very short period cannot make a frame expensive."""
HISTORY_SECONDS = 1.0
TIMER_SLACK_SECONDS = 0.0005
"""A timer may fire this early."""
REDRAW_SECONDS = 0.04
"""A snapshot waits up to this long for the next predicted tick's frame, which keeps frames evenly spaced."""


class _Pending(NamedTuple):
    number: int
    action: Action
    tick: int
    """The tick in which the server is expected to run it."""


class Predictor:
    """For one player's connection. Every `now` is from the same steady clock."""

    def __init__(self, game: AnyGame) -> None:
        self._game = game
        self._history: deque[Moment[Any]] = deque()
        self._pending: list[_Pending] = []
        self._clock: TickClock | None = None
        self._tick = 0
        self._smoother = Smoother()
        self._drawn: tuple[int, int, Scene] | None = None
        """The last predicted scene, after the tick that it started from and the tick that it shows."""
        self.next_tick_at: float | None = None
        """When the prediction moves on, or None if it is waiting for a snapshot."""
        self.correction: float | None = None
        """By how many cells a new snapshot moved the player in the last `scene`. None without a new one."""

    @property
    def active(self) -> bool:
        """Whether the link has a delay worth hiding."""
        return bool(self._clock and self._clock.round_trip >= MIN_ROUND_TRIP)

    @property
    def redraw_delay(self) -> float:
        """How long the display may wait before it draws a snapshot that has just come."""
        return REDRAW_SECONDS if self._drawn and self.next_tick_at is not None else 0

    def observe(self, moment: Moment[Any], round_trip: float, now: float) -> None:
        """Call this for every view from the server, as it arrives."""
        if self._clock:
            self._clock.update(moment.tick, round_trip, now)
        else:
            self._clock = TickClock(moment.tick, moment.period, round_trip, now)
        history = self._history
        history.append(moment)
        while len(history) > 2 and (moment.tick - history[0].tick) * moment.period > HISTORY_SECONDS:
            history.popleft()
        self._pending = [pending for pending in self._pending if pending.number > moment.ack]

    def add_action(self, number: int, action: Action, now: float) -> None:
        """Call this for every action, as it is sent."""
        self._advance(now)
        tick = self._clock.tick_at(now + self._clock.round_trip) + 1 if self._clock else 0
        # The estimate can move back, but actions run in order, and what has been drawn must stay true.
        earliest = max(self._tick + 1, self._pending[-1].tick if self._pending else 0)
        self._pending.append(_Pending(number, action, max(tick, earliest)))

    def moment(self, now: float, omit: int = 0) -> Moment[Any] | None:
        """The predicted moment, or None if the server's should be shown. Its `ack` counts predicted actions.

        `omit` is the number of an action to leave out, so that the lab can tell what that action changed.
        """
        self._advance(now)
        return self._predict(self._tick, omit) if self.active else None

    def scene(self, draw: Callable[[Moment[Any]], Scene], now: float) -> Scene | None:
        """What `draw` makes of the predicted moment, with small corrections smoothed."""
        drawn, self._drawn, self.correction = self._drawn, None, None
        if not (moment := self.moment(now)):
            return None
        scene, base = draw(moment), self._history[-1].tick
        self._drawn = base, moment.tick, scene
        if drawn:
            old_base, tick, before = drawn
            # The correction is the difference between two predictions of the same tick.
            if old_base < base <= tick <= moment.tick:
                again = moment if tick == moment.tick else self._predict(tick)
                after = draw(again) if again and again is not moment else scene
                self.correction = self._smoother.correct(before, after, now)
        times = [time for time in (scene.expires, self.next_tick_at) if time is not None]
        return replace(self._smoother.apply(scene, now), expires=min(times, default=None))

    def _advance(self, now: float) -> None:
        """Choose the tick to show. It never goes back while the snapshots keep up with it."""
        if not (clock := self._clock):
            return
        newest = self._history[-1]
        lead = min(clock.round_trip, MAX_LEAD_SECONDS, MAX_TICKS * newest.period)
        overdue = min(math.ceil(STALL_SECONDS / newest.period), MAX_TICKS)
        limit = newest.tick + math.ceil(lead / newest.period) + overdue
        # A frame that was planned for the next tick shows it, even if the estimate has moved a little since.
        is_due = self.next_tick_at is not None and now >= self.next_tick_at - TIMER_SLACK_SECONDS
        self._tick = min(max(clock.tick_at(now + lead), self._tick + is_due, newest.tick), limit)
        self.next_tick_at = clock.time_of(self._tick + 1) - lead if self._tick < limit else None

    def _predict(self, tick: int, omit: int = 0) -> Moment[Any] | None:
        game, newest = self._game, self._history[-1]
        if not game.predict or game.input is Input.LOCKSTEP:
            return None
        commands: list[tuple[Action, ...]] = [()] * (tick - newest.tick)
        ack, later = newest.ack, []
        for number, action, expected in self._pending:
            # One that should have run by now was delayed or lost. The next tick is the best guess for it.
            index = max(expected - newest.tick - 1, 0)
            if index >= len(commands):
                later.append(action)
            elif number != omit:
                commands[index] = (*commands[index], action) if game.input is Input.EVERY else (action,)
                ack = number
        view = game.predict(tuple(self._history), commands)
        return None if view is None else replace(newest, view=view, tick=tick, ack=ack, pending=tuple(later))
