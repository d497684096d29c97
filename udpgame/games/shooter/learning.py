"""shooter as a learning agent sees it: its own ship, and then the nearest things of each kind."""

import math
from collections.abc import Iterable

from udpgame.games import Learning, Moment, Player
from udpgame.games.shooter.codec import ShipView, ShooterView, ThingView
from udpgame.games.shooter.control_state import restore_controls
from udpgame.games.shooter.rules import ENDINGS
from udpgame.games.shooter.ship import BEST_GUN, FULL_HEALTH, RECHARGE_TICKS, SHIELD_TICKS, Ship
from udpgame.games.shooter.world import HEIGHT, KINDS, MAX_SHIPS, PICKUPS, WIDTH, clamp

ENEMIES_SEEN, BULLETS_SEEN, PICKUPS_SEEN = 8, 12, 2
PLACE_VALUES = 3
WIDEST = max(kind.width for kind in KINDS.values())
STEERING = tuple(f"steer {dx} {dy}" for dy in (-1, 0, 1) for dx in (-1, 0, 1))


def is_playing(moment: Moment[ShooterView]) -> bool:
    me = moment.view.ship(moment.me)
    return moment.view.phase not in ENDINGS and bool(me and me.health)


def observe(moment: Moment[ShooterView]) -> list[float]:
    view = moment.view
    me = view.ship(moment.me)
    assert me
    enemies = (
        [*_place(me, thing), KINDS[thing.kind].width / WIDEST, _sign(thing.facing), thing.charging]
        for thing in view.things
        if KINDS[thing.kind].points
    )
    bullets = (_place(me, thing) for thing in view.things if thing.kind == "bullet")
    pickups = ([*_place(me, thing), thing.kind == "repair"] for thing in view.things if thing.kind in PICKUPS)
    teammates = (_place(me, ship) for ship in view.ships if ship is not me and ship.health)
    return [
        *_state(me),
        *_controls(me, moment),
        view.progress / 100,
        view.boss_health / 100,
        *_nearest(enemies, ENEMIES_SEEN, PLACE_VALUES + 3),
        *_nearest(bullets, BULLETS_SEEN, PLACE_VALUES),
        *_nearest(pickups, PICKUPS_SEEN, PLACE_VALUES + 1),
        *_nearest(teammates, MAX_SHIPS - 1, PLACE_VALUES),
    ]


def _state(me: ShipView) -> list[float]:
    shield = me.shield / SHIELD_TICKS, me.recharge / (SHIELD_TICKS + RECHARGE_TICKS)
    return [
        me.x / WIDTH,
        me.y / HEIGHT,
        _sign(me.facing),
        me.health / FULL_HEALTH,
        me.gun / BEST_GUN,
        *shield,
    ]


def _controls(me: ShipView, moment: Moment[ShooterView]) -> list[float]:
    """Steering and the trigger stay as they were last set, so the agent needs to see them."""
    ship = Ship(Player(me.id, ""), me.y)
    if moment.view.controls:
        restore_controls(ship, moment.view.controls, moment.tick)
    return [ship.controls.x.steering, ship.controls.y.steering, ship.controls.trigger_held]


def _sign(facing: str) -> int:
    return 1 if facing == "right" else -1


def _place(me: ShipView, other: ShipView | ThingView) -> list[float]:
    """The 1 tells a thing from an empty slot."""
    return [1, clamp((other.x - me.x) / WIDTH, -1, 1), clamp((other.y - me.y) / WIDTH, -1, 1)]


def _nearest(things: Iterable[list[float]], slots: int, values_each: int) -> list[float]:
    """Each thing starts with its place. Empty slots are zeros."""
    chosen = sorted(things, key=lambda thing: math.hypot(thing[1], thing[2]))[:slots]
    return [value for thing in chosen for value in thing] + [0] * values_each * (slots - len(chosen))


LEARNING = Learning(
    actions=(None, *STEERING, "trigger 1", "trigger 0", "flip", "shield"),
    is_playing=is_playing,
    observe=observe,
    ticks_per_step=3,
)
