"""Moving cars by one cell, all at once, and finding who hit what."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from udpgame.games.crash.car import Car, Part, damage
from udpgame.games.crash.geometry import Box, fits


class Hit(NamedTuple):
    car: Car
    part: Part
    cost: int


def advance(cars: Sequence[Car], movers: Sequence[Car], arena: Box) -> list[Hit]:
    """Move the `movers` that hit nothing, and return the others' hits. The order of cars has no effect."""
    running = [car for car in cars if car.health]
    wrecks = [car.box for car in cars if not car.health]
    targets = {car: car.box.moved(car.heading) for car in movers}
    hits = [
        Hit(car, "front", damage("front", car.speed))
        for car in movers
        if not fits(targets[car], arena, wrecks)
    ]
    # A car that is hit stays where it was, which may put it in the way of one that was following.
    while True:
        for hit in hits:
            targets.pop(hit.car, None)
        pairs = [
            (a, b)
            for a, b in combinations(running, 2)
            if targets.get(a, a.box).overlaps(targets.get(b, b.box))
        ]
        if not pairs:
            break
        for a, b in pairs:
            hits += [_hit(a, b), _hit(b, a)]
    for car, target in targets.items():
        car.box = target
    return hits


def _hit(car: Car, other: Car) -> Hit:
    # If two cars move into the same empty cells, both are hit on the front.
    if _drives_into(car, other) or not _drives_into(other, car):
        part: Part = "front"
    else:
        part = "rear" if car.heading == other.heading else "side"
    return Hit(car, part, damage(part, car.speed, other.speed))


def _drives_into(car: Car, other: Car) -> bool:
    """Cars never stop, so this applies even in a tick in which the car would not change cells."""
    return car.box.moved(car.heading).overlaps(other.box)
