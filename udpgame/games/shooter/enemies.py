"""How each small enemy moves and shoots. A script sets its enemy's velocity, and yields once a tick."""

import math
import random
from collections.abc import Callable, Iterator
from itertools import count

from udpgame.games.shooter.world import HEIGHT, OFFSCREEN, SECOND, WIDTH, Enemy, Field, clamp

Script = Callable[[Enemy, Field, random.Random], Iterator[None]]

TOP, BOTTOM = 1.5, HEIGHT - 2.5
SAFE_DISTANCE = 12
"""A small enemy does not fire at a ship this close, which could not dodge. A boss does."""


def ahead(enemy: Enemy) -> float:
    return 0 if enemy.facing > 0 else math.pi


def aim(enemy: Enemy, field: Field) -> float:
    target = field.nearest_target(enemy)
    return math.atan2(target.y - enemy.y, target.x - enemy.x)


def ring(enemy: Enemy, field: Field, bullets: int, turn: float = 0) -> None:
    for index in range(bullets):
        field.add_bullet(enemy.x, enemy.y, turn + math.tau * index / bullets, 0.5)


def _fire(enemy: Enemy, field: Field, angle: float, speed: float, offset: float = 0) -> None:
    target = field.nearest_target(enemy)
    if math.hypot(target.x - enemy.x, target.y - enemy.y) >= SAFE_DISTANCE:
        field.add_bullet(enemy.x, enemy.y + offset, angle, speed)


def dart(me: Enemy, field: Field, generator: random.Random) -> Iterator[None]:
    """Flies straight, and fires once straight ahead."""
    me.dx = 0.6 * me.facing
    fire_at = generator.randrange(SECOND // 3, 2 * SECOND)
    while True:
        if me.age == fire_at:
            _fire(me, field, ahead(me), 1.1, offset=generator.choice((-1, 1)))
        yield


def weaver(me: Enemy, field: Field, generator: random.Random) -> Iterator[None]:
    """Follows a sine wave, and fires a forked pair."""
    me.dx = 0.4 * me.facing
    middle = clamp(me.y, TOP + 6, BOTTOM - 6)
    for tick in count(generator.randrange(4 * SECOND)):
        me.dy = clamp(middle + 6 * math.sin(me.age / 14) - me.y, -0.5, 0.5)
        if tick % (4 * SECOND) == 0:
            for fork in (-0.3, 0.3):
                _fire(me, field, ahead(me) + fork, 0.7)
        yield


def zigzag(me: Enemy, field: Field, generator: random.Random) -> Iterator[None]:
    """Flies in a zigzag, and at each turn fires a bullet in its previous direction."""
    me.dx, me.dy = 0.45 * me.facing, 0.5 if me.y < HEIGHT / 2 else -0.5
    while True:
        for _ in range(SECOND):
            yield
        _fire(me, field, math.atan2(me.dy / 3, me.dx), 0.8)
        me.dy = -me.dy


def hunter(me: Enemy, field: Field, generator: random.Random) -> Iterator[None]:
    """Keeps its distance, follows the nearest ship's row and fires aimed shots. Finally it rams."""
    me.dx = 0.5 * me.facing
    margin = generator.uniform(10, 20)
    while not margin < me.x < WIDTH - margin:
        yield
    me.dx = 0
    for tick in range(8 * SECOND):
        me.dy = clamp(clamp(field.nearest_target(me).y, TOP, BOTTOM) - me.y, -0.08, 0.08)
        me.charging = tick > 7 * SECOND
        if tick % 45 == 15:
            _fire(me, field, aim(me, field), 0.85)
        yield
    me.dx, me.dy = 1.1 * me.facing, 0


def mine(me: Enemy, field: Field, generator: random.Random) -> Iterator[None]:
    """Drifts in and, unless it is shot first, bursts into a ring."""
    me.dx = 0.25 * me.facing
    fuse = generator.uniform(0.4, 0.6) * WIDTH
    while (left := (fuse - me.x) * me.facing) > 0:
        me.charging = left < 8
        yield
    ring(me, field, 10)
    me.health = 0


SCRIPTS: dict[str, Script] = {script.__name__: script for script in (dart, weaver, zigzag, hunter, mine)}


def spawn_enemy(field: Field, kind: str, y: float, facing: int, generator: random.Random) -> Enemy | None:
    """Add an enemy off screen, on the side that it flies from, unless the field is full."""
    enemy = field.add_enemy(kind, WIDTH + 3 if facing < 0 else 1 - OFFSCREEN, clamp(y, TOP, BOTTOM), facing)
    if enemy:
        enemy.script = SCRIPTS[kind](enemy, field, generator)
    return enemy
