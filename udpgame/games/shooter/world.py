"""The field, and everything that flies in it except the ships.

Distances are in square units: a terminal column is 1 wide, and a row is 2 high. Times are in
ticks and speeds in units per tick, so changing the period only makes the game faster or slower.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from typing import NamedTuple, Protocol

ASSETS = Path(__file__).parents[2] / "assets" / "shooter"

WIDTH, HEIGHT = 78, 40
ROW = 2
SECOND = 30
OFFSCREEN = 20
"""How far beyond the sides an enemy may be. One from behind starts there, to allow time for a warning."""

# These limits keep a snapshot within one datagram; see codec.py.
MAX_SHIPS = 4
MAX_ENEMIES = 32
"""This includes blasts, since each one replaces a destroyed enemy."""
MAX_BULLETS = 56
MAX_SHOTS = 36
MAX_PICKUPS = 4

BOSS_ID = 0


class Kind(NamedTuple):
    width: float
    height: float
    health: int = 1
    points: int = 0


# Snapshots carry a kind as its index here, so add new kinds only at the end.
KINDS = {
    "shot": Kind(3, 1.5),
    "beam": Kind(4, 3),
    "bullet": Kind(1, 1),
    "blast": Kind(6, 6),
    "power": Kind(5, 5),
    "repair": Kind(5, 5),
    "dart": Kind(4, 4, health=1, points=10),
    "weaver": Kind(5, 4, health=2, points=20),
    "zigzag": Kind(4, 4, health=2, points=30),
    "hunter": Kind(6, 4, health=5, points=50),
    "mine": Kind(4, 4, health=4, points=40),
    "warden": Kind(12, 10, points=1000),
    "leviathan": Kind(16, 14, points=2500),
}
SHOTS = ("shot", "beam")
PICKUPS = ("power", "repair")


class HasPosition(Protocol):
    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...


@dataclass(slots=True, eq=False)
class Thing:
    id: int
    kind: str
    x: float
    y: float
    dx: float = 0
    dy: float = 0
    age: int = 0
    owner: int = 0
    """The player whose shot it is."""

    def touches(self, other: HasPosition, width: float, height: float) -> bool:
        kind = KINDS[self.kind]
        return 2 * abs(self.x - other.x) < kind.width + width and (
            2 * abs(self.y - other.y) < kind.height + height
        )


@dataclass(slots=True, eq=False)
class Enemy(Thing):
    facing: int = -1
    health: float = 1
    full_health: float = 1
    drop: str = ""
    flash: int = 0
    """Ticks for which it still shows a hit."""
    charging: bool = False
    script: Iterator[None] = field(default_factory=lambda: iter(()))


class Field:
    """Add objects only through these methods, which enforce the limits."""

    def __init__(self) -> None:
        self.enemies: list[Enemy] = []
        self.blasts: list[Thing] = []
        self.bullets: list[Thing] = []
        self.shots: list[Thing] = []
        self.pickups: list[Thing] = []
        self.targets: list[HasPosition] = []
        # Ids wrap round. Only a boss lives long enough for that to matter, so it has a reserved id.
        self._ids = cycle(range(BOSS_ID + 1, 1 << 16))

    def clear(self) -> None:
        self.enemies, self.blasts, self.bullets, self.shots, self.pickups = [], [], [], [], []

    def add_enemy(self, kind: str, x: float, y: float, facing: int) -> Enemy | None:
        if self._crowded():
            return None
        health = KINDS[kind].health
        enemy = Enemy(next(self._ids), kind, x, y, facing=facing, health=health, full_health=health)
        self.enemies.append(enemy)
        return enemy

    def add_blast(self, x: float, y: float) -> None:
        if not self._crowded():
            self.blasts.append(Thing(next(self._ids), "blast", x, y))

    def destroy(self, enemy: Enemy) -> None:
        self.enemies.remove(enemy)
        self.add_blast(enemy.x, enemy.y)
        if enemy.drop and len(self.pickups) < MAX_PICKUPS:
            # It drifts towards the farther side, which leaves the most time to fetch it.
            drift = 0.25 if enemy.x < WIDTH / 3 else -0.25
            self.pickups.append(Thing(next(self._ids), enemy.drop, enemy.x, enemy.y, drift))

    def add_shot(self, kind: str, owner: int, x: float, y: float, dx: float, dy: float) -> None:
        if len(self.shots) < MAX_SHOTS:
            self.shots.append(Thing(next(self._ids), kind, x, y, dx, dy, owner=owner))

    def add_bullet(self, x: float, y: float, angle: float, speed: float) -> None:
        if 0 <= x < WIDTH and len(self.bullets) < MAX_BULLETS:
            dx, dy = speed * math.cos(angle), speed * math.sin(angle)
            self.bullets.append(Thing(next(self._ids), "bullet", x, y, dx, dy))

    def nearest_target(self, enemy: Enemy) -> HasPosition:
        return min(self.targets, key=lambda s: math.hypot(s.x - enemy.x, s.y - enemy.y), default=enemy)

    def _crowded(self) -> bool:
        return len(self.enemies) + len(self.blasts) >= MAX_ENEMIES


def clamp(value: float, low: float, high: float) -> float:
    return low if value <= low else high if value > high else value  # Three times as fast as min and max.


def row_centre(y: float) -> float:
    """The middle of the terminal row that `y` is in."""
    return ROW * math.floor((y + 0.5) / ROW) + 0.5
