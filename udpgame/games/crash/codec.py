"""crash's snapshot. All numbers are big-endian; the header gives the length of each list.

header  width u8, height u8, phase u8, room u8, tenths of a second left u16, winner u32,
        cars u8, drivers u8, hearts u8, bombs u16
car     player u32, number u8, human u8, x u8, y u8, heading u8, speed u8, health u8, bombs u8, points u8
driver  player u32, ready u8, score u32
heart   x u8, y u8
bomb    x u8, y u8
event   age in ticks u8, car's number u8, kind u8, change of health i8

The events fill the rest. Phase, heading and kind are indexes into the tuples below.
`room` is 0 for a public room, 1 for a named one, and 2 in a match.

A player who is driving also gets three private bytes, for prediction. They hold six numbers of four bits:
how many tenths of its next cell each of five cars has covered, then the player's pending turn, plus one.
"""

import math
import struct
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, get_args

from udpgame.games import STEPS, Codec, Snapshot
from udpgame.games.crash.car import FULL_HEALTH, TOP_SPEED
from udpgame.games.crash.geometry import Box, car_box, step_length
from udpgame.games.crash.rules import CrashRules, Phase
from udpgame.games.crash.world import CARS, Event

HEADER = struct.Struct(">BBBBHIBBBH")
CAR = struct.Struct(">IB?BBBBBBB")
DRIVER = struct.Struct(">I?I")
POSITION = struct.Struct(">BB")
EVENT = struct.Struct(">BBBb")
PHASES: tuple[Phase, ...] = get_args(Phase)
HEADINGS = tuple(STEPS)
TURNS = (None, *HEADINGS)
KINDS = ("front", "rear", "side", "bomb", "heart", "wreck")


class CarView(NamedTuple):
    id: int
    number: int
    human: bool
    box: Box
    heading: str
    speed: int
    health: int
    bombs: int
    points: int


class DriverView(NamedTuple):
    id: int
    ready: bool
    score: int


class Motion(NamedTuple):
    """What prediction needs, besides the rest of the view."""

    cell_fractions: tuple[float, ...]
    """In the order of the cars."""
    pending_turn: str | None


@dataclass(frozen=True)
class CrashView:
    arena: Box
    phase: Phase
    named: bool
    seconds_left: float
    winner: int
    cars: tuple[CarView, ...]
    drivers: tuple[DriverView, ...]
    heart: Box | None
    bombs: tuple[Box, ...]
    events: tuple[Event, ...]
    motion: Motion | None = None
    in_match: bool = False

    def car(self, id: int) -> CarView | None:
        return next((car for car in self.cars if car.id == id), None)

    def driver(self, id: int) -> DriverView | None:
        return next((driver for driver in self.drivers if driver.id == id), None)


class CrashCodec(Codec[CrashRules, CrashView]):
    def encode(self, rules: CrashRules) -> bytes:
        world = rules.world
        hearts = [world.heart] if world.heart else []
        tenths = math.ceil(round(rules.ticks_left * rules.setup.period * 10, 6))
        winner = rules.winner if rules.phase == "over" else 0
        room_kind = 2 if rules.setup.in_match else rules.setup.named
        room = (world.arena.width, world.arena.height, PHASES.index(rules.phase), room_kind)
        counts = (len(world.cars), len(rules.drivers), len(hearts), len(world.bombs))
        parts = [HEADER.pack(*room, tenths, winner, *counts)]
        for car in world.cars:
            motion = (car.box.x, car.box.y, HEADINGS.index(car.heading), car.speed)
            parts.append(
                CAR.pack(car.player, car.number, car.human, *motion, car.health, car.bombs, car.points)
            )
        parts += [DRIVER.pack(id, driver.ready, rules.score(id)) for id, driver in rules.drivers.items()]
        parts += [POSITION.pack(box.x, box.y) for box in hearts + world.bombs]
        for tick, number, kind, health in world.events:
            parts.append(EVENT.pack(rules.tick - tick, number, KINDS.index(kind), health))
        return b"".join(parts)

    def encode_private(self, rules: CrashRules, player: int) -> bytes:
        me = rules.world.car(player)
        if not (rules.phase == "driving" and me and me.human and me.health):
            return b""
        tenths = [
            min(round(10 * car.pending_columns / step_length(car.heading)), 9) for car in rules.world.cars
        ]
        return bytes.fromhex("".join(map(str, tenths)).ljust(CARS, "0") + str(TURNS.index(me.pending_turn)))

    def decode(self, snapshot: Snapshot) -> CrashView:
        data, offset = snapshot.shared, HEADER.size
        width, height, phase, room, tenths, winner, cars, drivers, hearts, bombs = HEADER.unpack_from(data)
        if not (width and height) or cars > CARS:
            raise ValueError("not a crash snapshot")

        def take(layout: struct.Struct, count: int) -> list[tuple[Any, ...]]:
            nonlocal offset
            start, offset = offset, offset + layout.size * count
            return [layout.unpack_from(data, at) for at in range(start, offset, layout.size)]

        return CrashView(
            Box(0, 0, width, height),
            PHASES[phase],
            room > 0,
            tenths / 10,
            winner,
            tuple(_car(*fields) for fields in take(CAR, cars)),
            tuple(DriverView(*fields) for fields in take(DRIVER, drivers)),
            next((Box(*place) for place in take(POSITION, hearts)), None),
            tuple(Box(*place) for place in take(POSITION, bombs)),
            tuple(
                Event(snapshot.tick - age, number, KINDS[kind], health)
                for age, number, kind, health in EVENT.iter_unpack(data[offset:])
            ),
            _motion(snapshot.private) if snapshot.private else None,
            in_match=room == 2,
        )

    def to_json(self, view: CrashView) -> dict[str, object]:
        return {
            "width": view.arena.width,
            "height": view.arena.height,
            "phase": view.phase,
            "seconds_left": view.seconds_left,
            "winner": view.winner or None,
            "cars": [
                {key: value for key, value in car._asdict().items() if key != "box"} | car.box._asdict()
                for car in view.cars
            ],
            "drivers": [driver._asdict() for driver in view.drivers],
            "heart": [view.heart.x, view.heart.y] if view.heart else None,
            "bombs": [[bomb.x, bomb.y] for bomb in view.bombs],
            "events": [event._asdict() for event in view.events],
        }

    def scores(self, view: CrashView, me: int) -> dict[int, float]:
        scores: dict[int, float] = {car.id: car.points for car in view.cars}
        return scores | {driver.id: driver.score for driver in view.drivers}


def _motion(data: bytes) -> Motion:
    digits = [int(digit) for digit in data[:3].hex()]
    return Motion(tuple(tenths / 10 for tenths in digits[:CARS]), TURNS[digits[CARS]])


@lru_cache(maxsize=256)  # The telnet and web servers decode the same car once for each player in its room.
def _car(id: int, number: int, human: bool, x: int, y: int, heading_index: int, *counters: int) -> CarView:
    heading = HEADINGS[heading_index]
    car = CarView(id, number, human, car_box(x, y, heading), heading, *counters)
    if not 1 <= number <= CARS or car.speed > TOP_SPEED or car.health > FULL_HEALTH:
        raise ValueError("not a car")
    if car.health and not car.speed:
        raise ValueError("a car that is not wrecked cannot have speed 0")
    return car
