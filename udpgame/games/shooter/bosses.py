"""The bosses' scripts: rounds of attacks, which grow fiercer at half health."""

import math
import random
from collections.abc import Iterator

from udpgame.games.shooter.enemies import Script, ahead, aim, launch, ring
from udpgame.games.shooter.world import BOSS_ID, HEIGHT, KINDS, ROW, SECOND, WIDTH, Enemy, Field, clamp

STATIONS = {-1: WIDTH - 10.5, 1: 9.5}
"""Where a boss stays, by the way that it faces."""


def warden(me: Enemy, field: Field, chance: random.Random) -> Iterator[None]:
    """Patrols the right side with fans and aimed bursts; when angry, it calls darts from behind."""
    yield from _take_station(me, 0.4)
    while True:
        for _ in range(3):
            spread = 3 if _angry(me) else 2
            for index in range(-spread, spread + 1):
                field.add_bullet(me.x - 5, me.y, ahead(me) + 0.2 * index, 0.65)
            yield from _patrol(me, SECOND)
        for _ in range(3 if _angry(me) else 2):
            for _ in range(3):
                field.add_bullet(me.x, me.y, aim(me, field), 0.9)
                yield from _patrol(me, 5)
            yield from _patrol(me, 20)
        if _angry(me):
            for _ in range(2):
                launch(field, "dart", 1.5 + ROW * chance.randrange(19), 1, chance)


def leviathan(me: Enemy, field: Field, chance: random.Random) -> Iterator[None]:
    """Sends walls with one gap, then rings, then charges across the field and turns round."""
    yield from _take_station(me, 0.4)
    while True:
        gap = chance.randrange(4, 16)
        for _ in range(3 if _angry(me) else 2):
            for row in range(HEIGHT // ROW):
                if abs(row - gap) > 2:
                    field.add_bullet(me.x + 7 * me.facing, ROW * row + 0.5, ahead(me), 0.6)
            gap = int(clamp(gap + chance.choice((-5, 5)), 3, 16))
            yield from _patrol(me, 2 * SECOND)
        for volley in range(4):
            ring(me, field, 14, turn=0.22 * volley)
            if _angry(me):
                field.add_bullet(me.x, me.y, aim(me, field), 0.9)
            yield from _patrol(me, 25)
        # It shows the charge, and holds its line, for long enough to get away on a slow link.
        me.dy, me.charging = 0, True
        for _ in range(3 * SECOND // 2):
            yield
        me.facing = -me.facing
        yield from _take_station(me, 1.3)
        me.charging = False
        yield from _patrol(me, SECOND)


def _angry(me: Enemy) -> bool:
    return me.health <= me.full_health / 2


def _take_station(me: Enemy, speed: float) -> Iterator[None]:
    while abs(gap := STATIONS[me.facing] - me.x) > 0.01:
        me.dx = clamp(gap, -speed, speed)
        yield
    me.dx = 0


def _patrol(me: Enemy, ticks: int) -> Iterator[None]:
    swing = (HEIGHT - KINDS[me.kind].height) / 2 - 2
    for _ in range(ticks):
        me.dy = clamp(HEIGHT / 2 + swing * math.sin(me.age / 50) - me.y, -0.3, 0.3)
        yield


BOSSES: dict[str, Script] = {script.__name__: script for script in (warden, leviathan)}


def summon(field: Field, kind: str, health: int, chance: random.Random) -> Enemy | None:
    boss = field.add_enemy(kind, WIDTH + 8, HEIGHT / 2, -1)
    if boss:
        boss.id, boss.health, boss.full_health = BOSS_ID, health, health
        boss.script = BOSSES[kind](boss, field, chance)
    return boss
