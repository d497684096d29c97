"""henry's snapshot. All numbers are big-endian; a point is x u16, y u16, in 64ths of a unit.

    header   games finished u32, ticks waited u16, ticks to wait u16,
             then how many of each follow, u8: eaters, waiting, rows, cupcakes
    eater    id u32, score u8, waypoints u8, its position, each waypoint
    waiting  id u32, ready u8
    row      id u32, score u8
    cupcake  its position

There are eaters only during a game. The rows are the last game's score table. Every snapshot repeats it
until the next game ends, so packet loss cannot hide it. The count of games shows when it is new.
"""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO
from typing import Any, NamedTuple

from udpgame.games import Codec, Snapshot
from udpgame.games.henry.field import radius_after
from udpgame.games.henry.rules import HenryRules

HEADER = struct.Struct(">IHHBBBB")
EATER = struct.Struct(">IBB")
WAITING = struct.Struct(">I?")
ROW = struct.Struct(">IB")
POINT = struct.Struct(">HH")
FIXED_POINT_SCALE = 64


class EaterView(NamedTuple):
    id: int
    score: int
    position: complex
    waypoints: tuple[complex, ...]

    @property
    def radius(self) -> int:
        return radius_after(self.score)


@dataclass(frozen=True)
class HenryView:
    games_finished: int
    waited_ticks: int
    wait_ticks: int
    eaters: tuple[EaterView, ...]
    waiting: tuple[tuple[int, bool], ...]
    """(player, whether ready) for everyone who is not in the game."""
    table: tuple[tuple[int, int], ...]
    cupcakes: tuple[complex, ...]

    @property
    def progress(self) -> float:
        return self.waited_ticks / self.wait_ticks

    def eater(self, id: int) -> EaterView | None:
        return next((eater for eater in self.eaters if eater.id == id), None)


class HenryCodec(Codec[HenryRules, HenryView]):
    def encode(self, rules: HenryRules) -> bytes:
        waiting = [player for player in rules.players if player not in rules.eaters]
        counts = map(len, (rules.eaters, waiting, rules.table, rules.cupcakes))
        parts = [HEADER.pack(rules.games_finished, rules.waited_ticks, rules.wait_ticks, *counts)]
        for id, eater in rules.eaters.items():
            parts.append(EATER.pack(id, eater.score, len(eater.waypoints)))
            parts += _pack_points([eater.position, *eater.waypoints])
        parts += [WAITING.pack(player, player in rules.ready) for player in waiting]
        parts += [ROW.pack(*row) for row in rules.table]
        return b"".join(parts + _pack_points(rules.cupcakes))

    def decode(self, snapshot: Snapshot) -> HenryView:
        stream = BytesIO(snapshot.shared)

        def read(layout: struct.Struct) -> Any:
            return layout.unpack(stream.read(layout.size))

        def points(count: int) -> tuple[complex, ...]:
            return tuple(complex(*read(POINT)) / FIXED_POINT_SCALE for _ in range(count))

        def eater() -> EaterView:
            id, score, waypoints = read(EATER)
            return EaterView(id, score, points(1)[0], points(waypoints))

        games, waited, wait, eaters, waiting, rows, cupcakes = read(HEADER)
        if not wait or waited > wait:
            raise ValueError("not a henry snapshot")
        return HenryView(
            games,
            waited,
            wait,
            tuple(eater() for _ in range(eaters)),
            tuple(read(WAITING) for _ in range(waiting)),
            tuple(read(ROW) for _ in range(rows)),
            points(cupcakes),
        )

    def to_json(self, view: HenryView) -> dict[str, object]:
        players = [
            {
                "id": eater.id,
                "x": eater.position.real,
                "y": eater.position.imag,
                "radius": eater.radius,
                "score": eater.score,
                "waypoints": [[point.real, point.imag] for point in eater.waypoints],
            }
            for eater in view.eaters
        ]
        return {
            "phase": "game" if view.eaters else "lobby",
            "progress": view.progress,
            "players": players,
            "cupcakes": [[point.real, point.imag] for point in view.cupcakes],
            "waiting": [{"id": id, "ready": ready} for id, ready in view.waiting],
            "games_finished": view.games_finished,
            "table": [{"id": id, "score": score} for id, score in view.table],
        }

    def scores(self, view: HenryView, me: int) -> dict[int, float]:
        latest = [(eater.id, eater.score) for eater in view.eaters] or view.table
        return {id: 0 for id, _ in view.waiting} | dict(latest)


def _pack_points(points: Iterable[complex]) -> list[bytes]:
    return [POINT.pack(round(p.real * FIXED_POINT_SCALE), round(p.imag * FIXED_POINT_SCALE)) for p in points]
