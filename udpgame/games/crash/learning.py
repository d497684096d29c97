"""crash as a learning agent sees it: its own car, and then what is nearest to it."""

import math
from collections.abc import Iterable

from udpgame.games import STEPS, Learning, Moment
from udpgame.games.crash.car import FULL_HEALTH, TOP_SPEED
from udpgame.games.crash.codec import CarView, CrashView
from udpgame.games.crash.geometry import COLUMNS_PER_ROW, Box
from udpgame.games.crash.world import CARS

FAR = 54
"""Columns. This distance, and any greater one, is observed as 1."""
BOMBS_SEEN = 4
BOMBS_COUNTED = 5
PLACE_VALUES, CAR_VALUES = 3, 6


def is_playing(moment: Moment[CrashView]) -> bool:
    me = moment.view.car(moment.me)
    return moment.view.phase == "driving" and bool(me and me.health)


def observe(moment: Moment[CrashView]) -> list[float]:
    view = moment.view
    me = view.car(moment.me)
    assert me
    x, y, width, height = me.box
    rows = (y, view.arena.height - y - height)
    walls = (*(COLUMNS_PER_ROW * each for each in rows), x, view.arena.width - x - width)
    others = ([*_place(me.box, car.box), *_state(car)] for car in view.cars if car is not me)
    return [
        *_state(me),
        min(me.bombs / BOMBS_COUNTED, 1),
        *map(_scaled, walls),
        *_nearest(others, CARS - 1, PLACE_VALUES + CAR_VALUES),
        *_nearest((_place(me.box, bomb) for bomb in view.bombs), BOMBS_SEEN, PLACE_VALUES),
        *_nearest([_place(me.box, view.heart)] if view.heart else [], 1, PLACE_VALUES),
    ]


def _state(car: CarView) -> list[float]:
    return [*(car.heading == heading for heading in STEPS), car.speed / TOP_SPEED, car.health / FULL_HEALTH]


def _place(origin: Box, box: Box) -> list[float]:
    """The 1 tells a thing from an empty slot."""
    (x0, y0), (x, y) = origin.centre, box.centre
    return [1, _scaled(x - x0), _scaled(COLUMNS_PER_ROW * (y - y0))]


def _scaled(columns: float) -> float:
    return max(-1, min(columns / FAR, 1))


def _nearest(things: Iterable[list[float]], slots: int, values_each: int) -> list[float]:
    """Each thing starts with its place. Empty slots are zeros."""
    chosen = sorted(things, key=lambda thing: math.hypot(thing[1], thing[2]))[:slots]
    return [value for thing in chosen for value in thing] + [0] * values_each * (slots - len(chosen))


LEARNING = Learning(actions=(None, *STEPS, "bomb"), is_playing=is_playing, observe=observe, ticks_per_step=3)
