"""crash's prediction: the server's own `World` runs on, without damage. Rivals keep their heading."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

from udpgame.games import Action, Moment, Setup
from udpgame.games.crash.car import SECONDS_TO_SPEED, Car
from udpgame.games.crash.codec import CarView, CrashView
from udpgame.games.crash.geometry import step_length
from udpgame.games.crash.world import World


class _PredictedWorld(World):
    """Cars turn, drop bombs and bounce. Health and new hearts are left to the server."""

    def _change_health(self, car: Car, kind: str, change: int) -> None:
        pass

    def _place_heart(self) -> None:
        pass


def predict(history: Sequence[Moment[CrashView]], commands: Sequence[Sequence[Action]]) -> CrashView | None:
    moment = history[-1]
    view, me = moment.view, moment.view.car(moment.me)
    if not (view.motion and me and me.health):
        return None
    world = _PredictedWorld(Setup("", moment.period), view.arena, random.Random(0))
    world.cars = list(map(_car, view.cars, view.motion.cell_fractions))
    world.bombs, world.heart = list(view.bombs), view.heart
    world.cars[view.cars.index(me)].pending_turn = view.motion.pending_turn
    for actions in commands:
        world.step({me.id: actions})
    cars = tuple(
        seen._replace(box=car.box, heading=car.heading, speed=car.speed, bombs=car.bombs)
        for seen, car in zip(view.cars, world.cars, strict=True)
    )
    return replace(view, cars=cars, bombs=tuple(world.bombs), heart=world.heart)


def _car(seen: CarView, cell_fraction: float) -> Car:
    car = Car(seen.id, seen.number, seen.human, seen.box, seen.heading, seen.health, bombs=seen.bombs)
    car.next_bomb_at = math.inf
    # A snapshot does not say when the speed will next rise. That is worth a fifth of a column a tick.
    car.accelerating_seconds = SECONDS_TO_SPEED[seen.speed - 1]
    car.pending_columns = cell_fraction * step_length(seen.heading)
    return car
