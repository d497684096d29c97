"""grid's snapshot. All numbers are big-endian.

    board   size u16, players u16
    player  id u32, facing (top 2 bits) and x u16, y u16, score u16
    shot    shooter u32, facing and x u16, y u16, age in ticks u8, victims u8, each victim u32

The shots fill the rest. Facing is 0 up, 1 down, 2 left, 3 right.
"""

import struct
from dataclasses import dataclass
from typing import NamedTuple

from udpgame.games import STEPS, Codec, Snapshot
from udpgame.games.grid.board import Cell, line_of_fire
from udpgame.games.grid.rules import GridRules

BOARD = struct.Struct(">HH")
PLAYER = struct.Struct(">IHHH")
SHOT = struct.Struct(">IHHBB")
FACINGS = tuple(STEPS)
FACING_SHIFT = 14
FACING_BITS = {facing: index << FACING_SHIFT for index, facing in enumerate(FACINGS)}
X_MASK = (1 << FACING_SHIFT) - 1
MAX_SCORE_SHOWN = 0xFFFF


class PlayerView(NamedTuple):
    id: int
    x: int
    y: int
    facing: str
    score: int

    @property
    def cell(self) -> Cell:
        return self.x, self.y


class ShotView(NamedTuple):
    by: int
    tick: int
    facing: str
    cells: tuple[Cell, ...]
    victims: tuple[int, ...]


@dataclass(frozen=True)
class GridView:
    size: int
    players: tuple[PlayerView, ...]
    shots: tuple[ShotView, ...]

    def player(self, id: int) -> PlayerView | None:
        return next((player for player in self.players if player.id == id), None)


class GridCodec(Codec[GridRules, GridView]):
    def encode(self, rules: GridRules) -> bytes:
        parts = [BOARD.pack(rules.size, len(rules.fighters))]
        for fighter in rules.fighters.values():
            x, y = fighter.cell
            score = fighter.score if fighter.score < MAX_SCORE_SHOWN else MAX_SCORE_SHOWN
            parts.append(PLAYER.pack(fighter.id, FACING_BITS[fighter.facing] | x, y, score))
        for by, tick, (x, y), facing, victims in rules.shots:
            parts.append(SHOT.pack(by, FACING_BITS[facing] | x, y, rules.tick - tick, len(victims)))
            parts += [victim.to_bytes(4) for victim in victims]
        return b"".join(parts)

    def decode(self, snapshot: Snapshot) -> GridView:
        data = snapshot.shared
        size, count = BOARD.unpack_from(data)
        offset = BOARD.size + count * PLAYER.size
        if offset > len(data) or not 1 <= size <= 1024:
            raise ValueError("not a grid snapshot")
        players = tuple(
            PlayerView(id, x & X_MASK, y, FACINGS[x >> FACING_SHIFT], score)
            for id, x, y, score in PLAYER.iter_unpack(data[BOARD.size : offset])
        )
        shots = []
        while offset < len(data):
            by, x, y, age, hits = SHOT.unpack_from(data, offset)
            victims = struct.unpack_from(f">{hits}I", data, offset + SHOT.size)
            offset += SHOT.size + 4 * hits
            facing = FACINGS[x >> FACING_SHIFT]
            cells = line_of_fire((x & X_MASK, y), facing, size)
            shots.append(ShotView(by, snapshot.tick - age, facing, cells, victims))
        return GridView(size, players, tuple(shots))

    def to_json(self, view: GridView) -> dict[str, object]:
        return {
            "size": view.size,
            "players": [player._asdict() for player in view.players],
            "shots": [
                {"by": by, "tick": tick, "cells": [list(cell) for cell in cells], "victims": list(victims)}
                for by, tick, _, cells, victims in view.shots
            ],
        }

    def scores(self, view: GridView, me: int) -> dict[int, float]:
        return {player.id: player.score for player in view.players}
