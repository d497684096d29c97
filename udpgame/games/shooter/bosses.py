"""The bosses' scripts: repeating cycles of attacks, which get harder at half health."""

import math
import random
from collections.abc import Iterator

from udpgame.games.shooter.enemies import Script, ahead, aim, ring, spawn_enemy
from udpgame.games.shooter.world import BOSS_ID, HEIGHT, KINDS, ROW, SECOND, WIDTH, Enemy, Field, clamp

HOME_X = {-1: WIDTH - 10.5, 1: 9.5}
"""The x at which a boss stays, for each direction that it can face."""


def warden(me: Enemy, field: Field, generator: random.Random) -> Iterator[None]:
    """Patrols the right side and fires spreads and aimed bursts. At half health it adds darts from behind."""
    yield from _fly_home(me, 0.4)
    while True:
        for _ in range(3):
            spread = 3 if _enraged(me) else 2
            for index in range(-spread, spread + 1):
                field.add_bullet(me.x - 5, me.y, ahead(me) + 0.2 * index, 0.65)
            yield from _patrol(me, SECOND)
        for _ in range(3 if _enraged(me) else 2):
            for _ in range(3):
                field.add_bullet(me.x, me.y, aim(me, field), 0.9)
                yield from _patrol(me, 5)
            yield from _patrol(me, 20)
        if _enraged(me):
            for _ in range(2):
                spawn_enemy(field, "dart", 1.5 + ROW * generator.randrange(19), 1, generator)


def leviathan(me: Enemy, field: Field, generator: random.Random) -> Iterator[None]:
    """Fires walls of bullets with one gap, then rings, then charges across the field and turns round."""
    yield from _fly_home(me, 0.4)
    while True:
        gap = generator.randrange(4, 16)
        for _ in range(3 if _enraged(me) else 2):
            for row in range(HEIGHT // ROW):
                if abs(row - gap) > 2:
                    field.add_bullet(me.x + 7 * me.facing, ROW * row + 0.5, ahead(me), 0.6)
            gap = int(clamp(gap + generator.choice((-5, 5)), 3, 16))
            yield from _patrol(me, 2 * SECOND)
        for volley in range(4):
            ring(me, field, 14, turn=0.22 * volley)
            if _enraged(me):
                field.add_bullet(me.x, me.y, aim(me, field), 0.9)
            yield from _patrol(me, 25)
        # It flashes and stays still before it charges, so that a player on a slow link can dodge.
        me.dy, me.charging = 0, True
        for _ in range(3 * SECOND // 2):
            yield
        me.facing = -me.facing
        yield from _fly_home(me, 1.3)
        me.charging = False
        yield from _patrol(me, SECOND)


def _enraged(me: Enemy) -> bool:
    return me.health <= me.full_health / 2


def _fly_home(me: Enemy, speed: float) -> Iterator[None]:
    while abs(gap := HOME_X[me.facing] - me.x) > 0.01:
        me.dx = clamp(gap, -speed, speed)
        yield
    me.dx = 0


def _patrol(me: Enemy, ticks: int) -> Iterator[None]:
    swing = (HEIGHT - KINDS[me.kind].height) / 2 - 2
    for _ in range(ticks):
        me.dy = clamp(HEIGHT / 2 + swing * math.sin(me.age / 50) - me.y, -0.3, 0.3)
        yield


BOSSES: dict[str, Script] = {script.__name__: script for script in (warden, leviathan)}


def spawn_boss(field: Field, kind: str, health: int, generator: random.Random) -> Enemy | None:
    boss = field.add_enemy(kind, WIDTH + 8, HEIGHT / 2, -1)
    if boss:
        boss.id, boss.health, boss.full_health = BOSS_ID, health, health
        boss.script = BOSSES[kind](boss, field, generator)
    return boss
