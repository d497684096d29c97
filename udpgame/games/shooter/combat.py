"""One tick of the field: everything moves, then collisions are resolved."""

from collections.abc import Mapping

from udpgame.games.shooter.ship import BEST_GUN, FULL_HEALTH, HITBOX, SHOT_TICKS, Ship
from udpgame.games.shooter.world import BOSS_ID, HEIGHT, KINDS, OFFSCREEN, WIDTH, Enemy, Field, Thing

BULLET_DAMAGE = 10
RAM_DAMAGE = 20
SHOT_DAMAGE = {"shot": 1, "beam": 2}
REPAIR_HEALTH = 30
PICKUP_POINTS = 100
POINTS_PER_BOSS_HIT = 5
BOSS_ARMOUR_PER_TEAMMATE = 0.7
"""Each extra ship reduces the damage of a shot to a boss, so that a full team does not win at once."""
FLASH_TICKS = 3
REACH = (max(kind.width for kind in KINDS.values()) + max(KINDS[shot].width for shot in SHOT_DAMAGE)) / 2
"""No shot touches an enemy that is this far to its left or right, and most pairs are."""


def move(field: Field, blast_ticks: int) -> None:
    for enemy in tuple(field.enemies):
        next(enemy.script, None)
        enemy.flash = max(enemy.flash - 1, 0)
        if enemy.health <= 0:
            field.destroy(enemy)
    for thing in (*field.enemies, *field.bullets, *field.shots, *field.pickups, *field.blasts):
        thing.x += thing.dx
        thing.y += thing.dy
        thing.age += 1
    field.enemies = [enemy for enemy in field.enemies if not _has_left_field(enemy)]
    field.bullets = [bullet for bullet in field.bullets if _on_screen(bullet)]
    field.shots = [shot for shot in field.shots if _on_screen(shot) and shot.age < SHOT_TICKS]
    field.pickups = [pickup for pickup in field.pickups if _on_screen(pickup)]
    field.blasts = [blast for blast in field.blasts if blast.age < blast_ticks]


def collide(field: Field, ships: Mapping[int, Ship]) -> None:
    field.shots = [shot for shot in field.shots if not _hit_enemy(shot, field, ships)]
    for ship in ships.values():
        if not ship.health:
            continue
        for pickup in [pickup for pickup in field.pickups if pickup.touches(ship, *HITBOX)]:
            field.pickups.remove(pickup)
            ship.score += PICKUP_POINTS
            _apply_pickup(pickup.kind, ships)
        for enemy in [enemy for enemy in field.enemies if enemy.touches(ship, HITBOX[0], 0)]:
            ship.hurt(RAM_DAMAGE)
            if enemy.id != BOSS_ID:
                _kill(enemy, ship, field)
        for bullet in [bullet for bullet in field.bullets if bullet.touches(ship, *HITBOX)]:
            field.bullets.remove(bullet)
            ship.hurt(BULLET_DAMAGE)


def enemy_hit_by(shot: Thing, field: Field) -> Enemy | None:
    kind = KINDS[shot.kind]
    for enemy in field.enemies:
        if -REACH < enemy.x - shot.x < REACH and enemy.touches(shot, kind.width, kind.height):
            return enemy
    return None


def _hit_enemy(shot: Thing, field: Field, ships: Mapping[int, Ship]) -> bool:
    enemy = enemy_hit_by(shot, field)
    if enemy is None:
        return False
    ship, damage = ships[shot.owner], float(SHOT_DAMAGE[shot.kind])
    if enemy.id == BOSS_ID:
        damage /= 1 + BOSS_ARMOUR_PER_TEAMMATE * (len(ships) - 1)
        ship.score += POINTS_PER_BOSS_HIT
    enemy.health -= damage
    enemy.flash = FLASH_TICKS
    if enemy.health <= 0:
        _kill(enemy, ship, field)
    return True


def _kill(enemy: Enemy, ship: Ship, field: Field) -> None:
    field.destroy(enemy)
    if enemy.id != BOSS_ID:
        ship.score += KINDS[enemy.kind].points


def _apply_pickup(pickup: str, ships: Mapping[int, Ship]) -> None:
    """A pickup applies to the whole team, so that players do not compete for it."""
    for ship in ships.values():
        if pickup == "power":
            ship.gun = min(ship.gun + 1, BEST_GUN)
        elif ship.health:
            ship.health = min(ship.health + REPAIR_HEALTH, FULL_HEALTH)


def _has_left_field(enemy: Enemy) -> bool:
    return enemy.x < -4 if enemy.dx < 0 else enemy.x > WIDTH + (3 if enemy.dx else OFFSCREEN)


def _on_screen(thing: Thing) -> bool:
    return -1 <= thing.x <= WIDTH and -1 <= thing.y <= HEIGHT
