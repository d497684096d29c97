"""A shooter teammate. It predicts where everything will be, rates each way to steer, and picks the best."""

import math
import random
from typing import NamedTuple

from udpgame.games import Moment
from udpgame.games.shooter.codec import ShipView, ShooterView, ThingView
from udpgame.games.shooter.controls import LONG_AGO, SPEED
from udpgame.games.shooter.ship import HITBOX, SHOT_SPEED
from udpgame.games.shooter.world import HEIGHT, KINDS, PICKUPS, WIDTH, clamp

DECISION_TICKS = 3
LOOK_AHEAD = (2, 4, 6, 9, 12, 15, 18, 22)
STEER_TICKS = (3, 10)
"""A plan is to steer one way for this many ticks, and then to stay."""
PLANS = [(0, 0, 0)] + [(x, y, n) for x in (-1, 0, 1) for y in (-1, 0, 1) for n in STEER_TICKS if x or y]
REACH = {ticks: SPEED * min(ticks, STEER_TICKS[-1]) for ticks in LOOK_AHEAD}
"""How far any plan can have taken the ship by then."""
RANGE = 36
"""The distance that the bot keeps from its target."""
ENGAGE_MARGIN = 8
"""The bot ignores an enemy until it is this far into the field, so that humans get the first shot."""
MARGIN = 0.8

Plan = tuple[int, int, int]
Threat = tuple[int, float, float, float, float]
"""Ticks from now, where it will be then, and how far it reaches each way."""


class Track(NamedTuple):
    thing: ThingView
    dx: float
    dy: float


class ShooterBot:
    def __init__(self, generator: random.Random) -> None:
        self._range = RANGE + generator.uniform(-6, 8)
        self._home_y = generator.uniform(0.3, 0.7) * HEIGHT
        self._previous: dict[int, ThingView] = {}
        self._decided_at = LONG_AGO
        self._steering = (0, 0)
        self._firing = False
        self._sent: dict[int, int] = {}
        self._lag = 0.0

    def __call__(self, moment: Moment[ShooterView]) -> str | None:
        # Estimate the lag from the time that actions take to be acknowledged, and predict that far ahead.
        for number in [number for number in self._sent if number <= moment.ack]:
            self._lag += 0.2 * (min(moment.tick - self._sent.pop(number) - 1, 15) - self._lag)
        me = moment.view.ship(moment.me)
        if me is None or not me.health or moment.tick - self._decided_at < DECISION_TICKS:
            return None
        action = self._decide(moment, me)
        if action:
            self._sent[moment.ack + len(moment.pending) + 1] = moment.tick
        return action

    def _decide(self, moment: Moment[ShooterView], me: ShipView) -> str | None:
        tracks = self._track(moment)
        if not self._firing:
            self._firing = True
            return "trigger 1"
        waiting = {action.name for action in moment.pending}
        x, y = _predict_position(me.x, me.y, *self._steering, self._lag)
        goal, facing = self._goal(me, tracks)
        threats = [] if me.shield > LOOK_AHEAD[-1] else _threats(tracks, x, y, self._lag)
        best, danger = self._best_plan(x, y, goal, threats)
        if not me.recharge and "shield" not in waiting and danger > 0.5:
            return "shield"
        if best[:2] != self._steering:
            self._steering = best[:2]
            return f"steer {best[0]} {best[1]}"
        return "flip" if facing != me.facing and "flip" not in waiting else None

    def _best_plan(
        self, x: float, y: float, goal: tuple[float, float], threats: list[Threat]
    ) -> tuple[Plan, float]:
        """The plan with the least detour and danger, and that danger."""
        detours = {}
        for plan in PLANS:
            end_x, end_y = _predict_position(x, y, *plan)
            change = plan[:2] != self._steering
            detours[plan] = abs(end_y - goal[1]) + 0.3 * abs(end_x - goal[0]) + 0.5 * change
        best, least_cost = (PLANS[0], 0.0), math.inf
        # Danger is slow to work out and only adds cost, so stop once the detour alone costs more.
        for plan in sorted(PLANS, key=detours.__getitem__):
            if detours[plan] >= least_cost:
                break
            danger = _danger(threats, x, y, *plan)
            if (cost := detours[plan] + 100 * danger) < least_cost:
                best, least_cost = (plan, danger), cost
        return best

    def _track(self, moment: Moment[ShooterView]) -> list[Track]:
        """Velocities are not in a snapshot, so they come from comparing two."""
        ticks, self._decided_at = moment.tick - self._decided_at, moment.tick
        things = [thing for thing in moment.view.things if not thing.by and thing.kind != "blast"]
        pairs = [(thing, self._previous.get(thing.id, thing)) for thing in things]
        self._previous = {thing.id: thing for thing in things}
        return [Track(new, (new.x - old.x) / ticks, (new.y - old.y) / ticks) for new, old in pairs]

    def _goal(self, me: ShipView, tracks: list[Track]) -> tuple[tuple[float, float], str]:
        """Where to be, and which way to face."""

        def effort(track: Track) -> float:
            thing = track.thing
            behind = (thing.x < me.x) != (me.facing == "left")
            return abs(thing.y - me.y) + 0.2 * abs(thing.x - me.x) + 15 * behind - 15 * thing.laden

        enemies = [
            t
            for t in tracks
            if KINDS[t.thing.kind].points and ENGAGE_MARGIN < t.thing.x < WIDTH - ENGAGE_MARGIN
        ]
        place, facing = (WIDTH / 5, self._home_y), "right"
        if enemies:
            target, _, dy = min(enemies, key=effort)
            facing = "left" if target.x < me.x else "right"
            lead = dy * (abs(target.x - me.x) / SHOT_SPEED + self._lag)
            distance = self._range if target.facing == "right" else -self._range
            place = clamp(target.x + distance, 12, WIDTH - 12), target.y + lead
        pickup = next((track.thing for track in tracks if track.thing.kind in PICKUPS), None)
        return (pickup.x, pickup.y) if pickup else place, facing


def _threats(tracks: list[Track], x: float, y: float, lag: float) -> list[Threat]:
    threats = []
    for thing, dx, dy in tracks:
        if thing.kind in PICKUPS:
            continue
        if thing.charging and thing.kind != "mine" and abs(dx) < 0.1:
            dx = -1 if thing.facing == "left" else 1
        kind = KINDS[thing.kind]
        wide, high = (kind.width + HITBOX[0]) / 2 + 2 * MARGIN, (kind.height + HITBOX[1]) / 2 + MARGIN
        horizon = LOOK_AHEAD[-1]
        if abs(thing.x - x) > wide + REACH[horizon] + abs(dx) * (horizon + lag):
            continue
        for ticks, reach in REACH.items():
            at_x, at_y = thing.x + dx * (ticks + lag), thing.y + dy * (ticks + lag)
            if abs(at_x - x) < wide + reach and abs(at_y - y) < high + reach:
                threats.append((ticks, at_x, at_y, wide, high))
    return threats


def _danger(threats: list[Threat], x: float, y: float, dx: int, dy: int, steer_ticks: int) -> float:
    """The number of hits that a plan risks, with earlier hits weighted more."""
    danger, end = 0.0, _predict_position(x, y, dx, dy, steer_ticks)
    for ticks, at_x, at_y, wide, high in threats:
        my_x, my_y = end if ticks >= steer_ticks else _predict_position(x, y, dx, dy, ticks)
        if abs(at_x - my_x) < wide and abs(at_y - my_y) < high:
            danger += 2 / ticks
    return danger


def _predict_position(x: float, y: float, dx: int, dy: int, ticks: float) -> tuple[float, float]:
    distance = SPEED * ticks / (math.hypot(dx, dy) or 1)
    return clamp(x + dx * distance, 2, WIDTH - 3), clamp(y + dy * distance, 0.5, HEIGHT - 1.5)
