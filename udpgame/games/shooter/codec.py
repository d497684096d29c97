"""shooter's snapshot. All numbers are big-endian, and positions are in 64ths of a unit.

    header  phase u8, level u8, ticks in the phase u16, progress % u8, boss's health % u8, ships u8
    ship    id u32, x i16, y i16, flags u8, health u8, gun u8, shield ticks u16, down ticks u16, score u32
    thing   id u16, kind u8, detail u8, x i16, y i16

Things fill the rest. Detail is a blast's age in ticks, the index of a shot's ship, or an enemy's
flags. The static data is a line for each level: its backdrop, a space and its name. Each player also gets
five private bytes for prediction, which control_state.py describes.
"""

import math
import struct
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import NamedTuple

from udpgame.games import Codec, Snapshot
from udpgame.games.shooter import control_state
from udpgame.games.shooter.levels import BACKDROPS
from udpgame.games.shooter.rules import PHASES, ShooterRules
from udpgame.games.shooter.ship import RECHARGE_TICKS, Ship
from udpgame.games.shooter.world import KINDS, PICKUPS, SHOTS, Enemy, Thing

HEADER = struct.Struct(">BBHBBB")
SHIP = struct.Struct(">IhhBBBHHI")
THING = struct.Struct(">HBBhh")
SCALE = 64  # Positions are fixed-point numbers.
KIND_NAMES = tuple(KINDS)
KIND_CODES = {name: code for code, name in enumerate(KINDS)}
LEFT, HIT, LOCKED, CHARGING, DROPS_PICKUP = (1 << bit for bit in range(5))


class ShipView(NamedTuple):
    id: int
    x: float
    y: float
    facing: str
    health: int
    gun: int
    locked: bool
    """The gun keeps firing until the next `fire`."""
    immune: bool
    """For a moment after a hit, or after arriving."""
    shield: int
    """Ticks until the shield goes down."""
    recharge: int
    """Ticks until the shield can be raised again."""
    down: int
    score: int


class ThingView(NamedTuple):
    id: int
    kind: str
    x: float
    y: float
    facing: str = "right"
    hit: bool = False
    charging: bool = False
    laden: bool = False
    """This enemy drops a pickup when it is destroyed."""
    by: int = 0
    """The player whose shot it is."""
    age: int = 0
    """A blast's age, in ticks."""


@dataclass(frozen=True)
class ShooterView:
    phase: str
    phase_age: int
    level: int
    level_name: str
    backdrop: str
    progress: int
    boss_health: int
    ships: tuple[ShipView, ...]
    things: tuple[ThingView, ...]
    controls: bytes = b""
    """The state of this player's controls, for prediction. It is empty if the server sent none."""

    def ship(self, id: int) -> ShipView | None:
        return next((ship for ship in self.ships if ship.id == id), None)


class ShooterCodec(Codec[ShooterRules, ShooterView]):
    def encode(self, rules: ShooterRules) -> bytes:
        field, boss, ships = rules.field, rules.boss, [*rules.finished_ships, *rules.ships.values()]
        header = HEADER.pack(
            PHASES.index(rules.phase),
            rules.level_index + 1,
            min(rules.phase_age, 0xFFFF),
            int(100 * rules.progress),
            math.ceil(100 * max(boss.health, 0) / boss.full_health) if boss else 0,
            len(ships),
        )
        owners = [ship.id for ship in ships]
        return b"".join(
            [
                header,
                *map(_pack_ship, ships),
                *(_pack_thing(blast, blast.age) for blast in field.blasts),
                *(_pack_thing(shot, owners.index(shot.owner)) for shot in field.shots),
                *(_pack_thing(enemy, _enemy_flags(enemy)) for enemy in field.enemies),
                *(_pack_thing(thing, 0) for thing in (*field.pickups, *field.bullets)),
            ]
        )

    def encode_private(self, rules: ShooterRules, player: int) -> bytes:
        ship = rules.ships.get(player)
        return control_state.pack_controls(ship, rules.tick) if ship and not ship.filler else b""

    def static_version(self, rules: ShooterRules) -> int:
        return 1

    def encode_static(self, rules: ShooterRules, spectator: bool) -> bytes:
        return "\n".join(f"{level.backdrop} {level.name}" for level in rules.levels).encode()

    def decode(self, snapshot: Snapshot) -> ShooterView:
        data = snapshot.shared
        phase, level, age, progress, boss_health, count = HEADER.unpack_from(data)
        backdrop, name = snapshot.static.decode().split("\n")[level - 1].split(" ", 1)
        offset = HEADER.size + count * SHIP.size
        if offset > len(data) or backdrop not in BACKDROPS or not name.isprintable():
            raise ValueError("not a shooter snapshot")
        ships = tuple(_ship(*fields) for fields in SHIP.iter_unpack(data[HEADER.size : offset]))
        things = tuple(starmap(partial(_thing, ships), THING.iter_unpack(data[offset:])))
        if 0 < len(controls := snapshot.private) < control_state.LAYOUT.size:
            raise ValueError("not the state of a ship's controls")
        return ShooterView(
            PHASES[phase], age, level, name, backdrop, progress, boss_health, ships, things, controls
        )

    def to_json(self, view: ShooterView) -> dict[str, object]:
        def listed(kinds: tuple[str, ...], *keys: str) -> list[dict[str, object]]:
            things = (thing for thing in view.things if thing.kind in kinds)
            return [{key: getattr(thing, key) for key in ("id", "x", "y", *keys)} for thing in things]

        enemies = tuple(name for name, kind in KINDS.items() if kind.points)
        return {
            "phase": view.phase,
            "level": view.level,
            "level_name": view.level_name,
            "progress": view.progress,
            "boss_health": view.boss_health,
            "players": [ship._asdict() for ship in view.ships],
            "enemies": listed(enemies, "kind", "facing", "charging", "laden"),
            "bullets": listed(("bullet",)),
            "shots": listed(SHOTS, "kind", "by"),
            "pickups": listed(PICKUPS, "kind"),
            "blasts": listed(("blast",), "age"),
        }

    def scores(self, view: ShooterView, me: int) -> dict[int, float]:
        return {ship.id: ship.score for ship in view.ships}


def _pack_ship(ship: Ship) -> bytes:
    flags = LEFT * (ship.facing < 0) | HIT * (ship.immune_ticks > 0) | LOCKED * ship.controls.locked
    x, y = round(ship.x * SCALE), round(ship.y * SCALE)
    return SHIP.pack(ship.id, x, y, flags, ship.health, ship.gun, ship.shield, ship.down, ship.score)


def _ship(
    id: int, x: int, y: int, flags: int, health: int, gun: int, timer: int, down: int, score: int
) -> ShipView:
    locked, immune, shield = bool(flags & LOCKED), bool(flags & HIT), max(timer - RECHARGE_TICKS, 0)
    return ShipView(
        id, x / SCALE, y / SCALE, _facing(flags), health, gun, locked, immune, shield, timer, down, score
    )


def _enemy_flags(enemy: Enemy) -> int:
    state = HIT * (enemy.flash > 0) | CHARGING * enemy.charging | DROPS_PICKUP * bool(enemy.drop)
    return LEFT * (enemy.facing < 0) | state


def _pack_thing(thing: Thing, detail: int) -> bytes:
    return THING.pack(
        thing.id, KIND_CODES[thing.kind], detail, round(thing.x * SCALE), round(thing.y * SCALE)
    )


def _thing(ships: tuple[ShipView, ...], id: int, code: int, detail: int, x: int, y: int) -> ThingView:
    place = id, (kind := KIND_NAMES[code]), x / SCALE, y / SCALE
    if kind in SHOTS:
        return _make_thing((*place, *_FLAGS[0], ships[detail].id, 0))
    if kind == "blast":
        return _make_thing((*place, *_FLAGS[0], 0, detail))
    return _make_thing((*place, *_FLAGS[detail], 0, 0))


def _facing(flags: int) -> str:
    return "left" if flags & LEFT else "right"


# A snapshot has up to 128 things, and the server decodes each tick for its bots, so these are made once.
_FLAGS = [(_facing(n), bool(n & HIT), bool(n & CHARGING), bool(n & DROPS_PICKUP)) for n in range(256)]
_make_thing = partial(tuple.__new__, ThingView)
