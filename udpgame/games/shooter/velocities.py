"""How fast each thing moves. A snapshot has only positions, so this compares it with earlier ones."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from udpgame.games import Moment
from udpgame.games.shooter.codec import ShipView, ShooterView, ThingView
from udpgame.games.shooter.ship import BEST_GUN, SHOT_SPEED, SHOT_SPREAD
from udpgame.games.shooter.world import KINDS, SHOTS, HasPosition

NEAR = 8
"""A bullet or a blast that appears this close to an enemy came from it."""


class Velocities:
    """Each is a complex number, in units a tick."""

    def __init__(self, history: Sequence[Moment[ShooterView]]) -> None:
        self._history = history
        self._newest = history[-1]
        self._known = _between(*history[-2:]) if len(history) > 1 else {}

    def of_thing(self, thing: ThingView) -> complex:
        if thing.id in self._known:
            return self._known[thing.id]
        view = self._newest.view
        if thing.kind in SHOTS and (ship := view.ship(thing.by)):
            spreads = thing.kind == "shot" and ship.gun == BEST_GUN
            dy = math.copysign(SHOT_SPREAD, thing.y - ship.y) if spreads else 0
            return complex(math.copysign(SHOT_SPEED, thing.x - ship.x), dy)
        # Until a second snapshot shows where a bullet is going, it stays with the enemy that fired it.
        source = _nearest_enemy(thing, view.things) if thing.kind == "bullet" else None
        return self._known.get(source.id, 0j) if source else 0j

    def before_blast(self, blast: ThingView) -> complex:
        """That of the enemy which exploded."""
        if not (pair := self._last_two_before(self._newest.tick - blast.age)):
            return 0j
        survivors = {thing.id for thing in self._newest.view.things}
        victim = _nearest_enemy(blast, (thing for thing in pair[1].view.things if thing.id not in survivors))
        return _between(*pair).get(victim.id, 0j) if victim else 0j

    def before_wreck(self, ship: ShipView) -> complex:
        if not (pair := self._last_two_before(self._newest.tick - ship.down)):
            return 0j
        old, new = (moment.view.ship(ship.id) for moment in pair)
        return _offset(old, new) / (pair[1].tick - pair[0].tick) if old and new else 0j

    def _last_two_before(self, tick: int) -> list[Moment[ShooterView]]:
        earlier = [moment for moment in self._history if moment.tick < tick]
        return earlier[-2:] if len(earlier) > 1 else []


def shot_ages(history: Sequence[Moment[ShooterView]]) -> dict[int, int]:
    """For each of the player's own shots, the ticks since it was fired. A skipped tick makes it a guess."""
    newest = history[-1]
    ages = {thing.id: 1 for thing in newest.view.things if thing.by == newest.me}
    unborn = set(ages)
    for later, earlier in pairwise(reversed(history)):
        if not unborn:
            break
        ages |= dict.fromkeys(unborn, newest.tick - (later.tick + earlier.tick + 1) // 2 + 1)
        unborn &= {thing.id for thing in earlier.view.things}
    return ages


def _between(old: Moment[ShooterView], new: Moment[ShooterView]) -> dict[int, complex]:
    before, ticks = {thing.id: thing for thing in old.view.things}, new.tick - old.tick
    return {now.id: _offset(before[now.id], now) / ticks for now in new.view.things if now.id in before}


def _nearest_enemy(place: HasPosition, things: Iterable[ThingView]) -> ThingView | None:
    near = (thing for thing in things if KINDS[thing.kind].points and abs(_offset(place, thing)) < NEAR)
    return min(near, key=lambda thing: abs(_offset(place, thing)), default=None)


def _offset(start: HasPosition, end: HasPosition) -> complex:
    return complex(end.x - start.x, end.y - start.y)
