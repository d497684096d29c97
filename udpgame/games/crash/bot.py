"""A crash opponent. It rates going straight and each possible turn, and picks the best."""

import math
import random

from udpgame.games import STEPS, Moment
from udpgame.games.crash.car import COLUMN_SECONDS
from udpgame.games.crash.codec import CarView, CrashView
from udpgame.games.crash.geometry import COLUMNS_PER_ROW, OPPOSITE, Box, step_length, turned

REACTION_SECONDS = (0.09, 0.24)
"""The time between the bot's decisions."""
CIRCLE_SECONDS = (4.0, 12.0)
CHARGE_SECONDS = 3.0
"""The bot circles to gain speed, then charges. Four bots that always charged could not be beaten."""
COMMIT_COLUMNS = 12
COMMIT_SECONDS = 0.7
"""With a target straight ahead and this close, the bot stops steering for this long, so it can be dodged."""
TURN_SECONDS = (0.35, 0.8)
"""The least time between turns, unless the bot is about to crash. A late turn therefore escapes it."""
DANGER_SECONDS = 0.4
LEAD_SECONDS = 0.8
"""The bot aims at where its target will be, looking at most this far ahead."""
HEART_COLUMNS = 16
CIRCLING_COLUMNS = 16
BOMB_CHANCES = (0.01, 0.3)
"""The chance of dropping a bomb at each decision: normally, and with a target close behind."""


class CrashBot:
    def __init__(self, generator: random.Random) -> None:
        self._random = generator
        self._decide_at = 0.0
        self._turn_at = 0.0
        self._charge_at = 0.0
        self._health = 0

    def __call__(self, moment: Moment[CrashView]) -> str | None:
        view, now = moment.view, moment.tick * moment.period
        if moment.pending or now < self._decide_at:
            return None
        self._decide_at = now + self._random.uniform(*REACTION_SECONDS)
        me, driver = view.car(moment.me), view.driver(moment.me)
        if not (me and me.health) or view.phase == "over":
            return "ready" if driver and not driver.ready else None
        if view.phase != "driving":
            return None

        rivals = [car for car in view.cars if car.health and car is not me]
        targets = [car for car in rivals if car.human] or rivals
        if me.health < self._health or now > self._charge_at + CHARGE_SECONDS:
            self._charge_at = now + self._random.uniform(*CIRCLE_SECONDS)
        self._health = me.health
        ramming = now >= self._charge_at
        if ramming and any(_columns_to(me.box, me.heading, car.box) < COMMIT_COLUMNS for car in targets):
            self._decide_at = now + COMMIT_SECONDS
            return None

        heading = self._choose_heading(view, me, targets, ramming, may_turn=now >= self._turn_at)
        if heading != me.heading:
            self._turn_at = now + self._random.uniform(*TURN_SECONDS)
            return heading
        followed_closely = any(
            _columns_to(me.box, OPPOSITE[me.heading], car.box) < CIRCLING_COLUMNS for car in targets
        )
        return "bomb" if me.bombs and self._random.random() < BOMB_CHANCES[followed_closely] else None

    def _choose_heading(
        self, view: CrashView, me: CarView, targets: list[CarView], ramming: bool, may_turn: bool
    ) -> str:
        others = [car for car in view.cars if car is not me]
        nearest = min(targets, key=lambda car: _distance(car.box, me.box), default=None)
        hazards = [*view.bombs]
        for car in others:
            if not (ramming and car in targets):
                hazards.append(car.box)
            if not ramming and car in targets:
                hazards.append(_predict_box(car, DANGER_SECONDS, view.arena))
        safe_columns = _columns_per_second(me) * DANGER_SECONDS + COLUMNS_PER_ROW

        def danger(box: Box, heading: str) -> float:
            wall = _columns_to_wall(box, heading, view.arena)
            clear = min([wall, *(_columns_to(box, heading, hazard) for hazard in hazards)])
            return max(0, 1 - clear / safe_columns)

        if not may_turn and not danger(me.box, me.heading):
            return me.heading

        goal, keep_away = view.arena, 0
        if view.heart and _distance(view.heart, me.box) < HEART_COLUMNS:
            goal = view.heart
        elif nearest:
            lead = min(_distance(nearest.box, me.box) / _columns_per_second(me), LEAD_SECONDS)
            goal, keep_away = _predict_box(nearest, lead, view.arena), 0 if ramming else CIRCLING_COLUMNS

        ratings = {}
        for heading in STEPS:
            if heading == me.heading:
                box: Box | None = me.box
            elif heading != OPPOSITE[me.heading]:
                box = turned(me.box, me.heading, heading, view.arena, [car.box for car in others])
            else:
                continue
            if box:
                soon = box.moved(heading, 4 // step_length(heading))
                miss = abs(_distance(soon, goal) - keep_away)
                on_target = not keep_away and _columns_to(box, heading, goal) < math.inf
                risk = danger(box, heading)
                steady = heading == me.heading
                rating = 4 * on_target + steady - miss - (10 + 30 * risk if risk else 0)
                ratings[heading] = rating + self._random.random()
        return max(ratings, key=ratings.__getitem__)


def _columns_per_second(car: CarView) -> float:
    return car.speed / COLUMN_SECONDS


def _predict_box(car: CarView, seconds: float, arena: Box) -> Box:
    columns = min(_columns_per_second(car) * seconds, _columns_to_wall(car.box, car.heading, arena))
    return car.box.moved(car.heading, int(columns / step_length(car.heading)))


def _distance(a: Box, b: Box) -> float:
    (ax, ay), (bx, by) = a.centre, b.centre
    return math.hypot(ax - bx, (ay - by) * COLUMNS_PER_ROW)


def _gaps(a: Box, b: Box) -> dict[str, int]:
    """The empty cells from `a` to `b` in each direction: negative unless `b` is wholly on that side."""
    return {
        "up": a.y - b.y - b.height,
        "down": b.y - a.y - a.height,
        "left": a.x - b.x - b.width,
        "right": b.x - a.x - a.width,
    }


def _columns_to(box: Box, heading: str, other: Box) -> float:
    """How far `box` can drive before it touches `other`."""
    gaps = _gaps(box, other)
    ahead = gaps.pop(heading)
    return max(ahead, 0) * step_length(heading) if max(gaps.values()) < 0 else math.inf


def _columns_to_wall(box: Box, heading: str, arena: Box) -> int:
    right, down = arena.width - box.x - box.width, arena.height - box.y - box.height
    return {"up": box.y, "down": down, "left": box.x, "right": right}[heading] * step_length(heading)
