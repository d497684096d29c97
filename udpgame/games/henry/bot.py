"""A henry opponent that goes for cupcakes it can reach first, and pauses as a human would."""

import random

from udpgame.games import Moment
from udpgame.games.henry.codec import EaterView, HenryView
from udpgame.games.henry.field import CUPCAKE_RADIUS, speed

FIRST_MOVE_SECONDS = (1.2, 2.0)
"""The delay before the first move of a game. A human needs this long to find their position."""
THINK_SECONDS = (0.3, 0.9)
"""The pause at each waypoint. A human who queues waypoints never pauses, and so can beat the bot."""
LOST_RACE_PENALTY = 2.0


class HenryBot:
    def __init__(self, generator: random.Random) -> None:
        self._random = generator
        self._game: int | None = None
        self._click_at: float | None = None

    def __call__(self, moment: Moment[HenryView]) -> str | None:
        view, now = moment.view, moment.tick * moment.period
        me = view.eater(moment.me)
        if not view.eaters and (moment.me, False) in view.waiting and not moment.pending:
            # Be ready only after somebody else is, so the bot neither starts a game early nor delays one.
            return "ready" if any(ready for _, ready in view.waiting) else None
        if me is None or me.waypoints or moment.pending or not view.cupcakes:
            return None
        if self._game != view.games_finished:
            self._game, self._click_at = view.games_finished, now + self._random.uniform(*FIRST_MOVE_SECONDS)
        if self._click_at is None:
            self._click_at = now + self._random.uniform(*THINK_SECONDS)
        if now < self._click_at:
            return None
        self._click_at = None

        def cost(cupcake: complex) -> float:
            mine = _ticks_to(me, cupcake)
            beaten = any(_ticks_to(rival, cupcake) < mine for rival in view.eaters)
            return mine * (LOST_RACE_PENALTY if beaten else 1)

        # A waypoint cannot be cancelled, so go only as far as is needed to reach the cupcake.
        cupcake = min(view.cupcakes, key=cost)
        offset = cupcake - me.position
        stop = cupcake - offset * me.radius / max(abs(offset), me.radius)
        return f"goto {stop.real:.0f} {stop.imag:.0f}"


def _ticks_to(eater: EaterView, cupcake: complex) -> float:
    return max(0, abs(cupcake - eater.position) - eater.radius - CUPCAKE_RADIUS) / speed(eater.radius)
