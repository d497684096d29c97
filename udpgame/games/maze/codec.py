"""maze's snapshot. The shared part is empty, since the maze is secret. All numbers are big-endian.

    player     the 3x3 cells (9 characters), gems u32, moves u32, last move u8, flags u8
    spectator  for each player: id u32, x u16, y u16, its gem's x u16 and y u16, gems u32
    static     for spectators only: the maze's rows, joined by newlines and deflated

With the count of moves and the last move, a client can place a view on its map without remembering what
it sent. Flag 1 means that challenge 2 is completed, and flag 2 that the player's game has ended.
"""

import struct
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from udpgame.games import Codec, Snapshot
from udpgame.games.maze.layout import MAX_SIDE, Cell, Layout
from udpgame.games.maze.rules import GEMS_WANTED, MOVES, MazeRules

PLAYER = struct.Struct(">9sIIBB")
WATCHED = struct.Struct(">IHHHHI")
MET, ENDED = 1, 2


class Sight(NamedTuple):
    """All that a player knows."""

    cells: str
    gems: int
    moves: int
    last_move: str
    met: bool
    ended: bool

    @property
    def challenges(self) -> list[int]:
        return [number for number, done in ((1, self.gems >= GEMS_WANTED), (2, self.met)) if done]


class Watched(NamedTuple):
    id: int
    cell: Cell
    gem: Cell
    gems: int


@dataclass(frozen=True)
class Overview:
    """What a spectator knows."""

    layout: Layout
    players: tuple[Watched, ...]


MazeView = Sight | Overview


class MazeCodec(Codec[MazeRules, MazeView]):
    def encode(self, rules: MazeRules) -> bytes:
        return b""

    def encode_private(self, rules: MazeRules, player: int) -> bytes:
        walker = rules.walkers.get(player) or rules.just_ended[player]
        flags = MET * walker.met | ENDED * walker.ended
        return PLAYER.pack(
            walker.view.encode(), walker.gems, walker.moves, MOVES.index(walker.last_move), flags
        )

    def encode_spectator(self, rules: MazeRules) -> bytes:
        return b"".join(WATCHED.pack(id, *w.cell, *w.gem, w.gems) for id, w in rules.walkers.items())

    def static_version(self, rules: MazeRules) -> int:
        return 1

    def encode_static(self, rules: MazeRules, spectator: bool) -> bytes:
        return zlib.compress("\n".join(rules.layout.rows).encode()) if spectator else b""

    def decode(self, snapshot: Snapshot) -> MazeView:
        if snapshot.spectator:
            fields = WATCHED.iter_unpack(snapshot.private)
            players = tuple(
                Watched(id, (x, y), (gem_x, gem_y), gems) for id, x, y, gem_x, gem_y, gems in fields
            )
            return Overview(_inflate(snapshot.static), players)
        cells, gems, moves, move, flags = PLAYER.unpack(snapshot.private)
        return Sight(_printable(cells), gems, moves, MOVES[move], bool(flags & MET), bool(flags & ENDED))

    def to_json(self, view: MazeView) -> dict[str, object]:
        if isinstance(view, Sight):
            rows = [view.cells[start : start + 3] for start in (0, 3, 6)]
            return {"view": rows, "gems": view.gems, "moves": view.moves, "challenges": view.challenges}
        players = [
            {"id": id, "x": x, "y": y, "gem": list(gem), "gems": n} for id, (x, y), gem, n in view.players
        ]
        return {"maze": list(view.layout.rows), "players": players}

    def scores(self, view: MazeView, me: int) -> dict[int, float]:
        if isinstance(view, Sight):
            return {me: view.gems}
        return {player.id: player.gems for player in view.players}


@lru_cache(maxsize=4)
def _inflate(static: bytes) -> Layout:
    try:
        drawing = zlib.decompressobj().decompress(static, MAX_SIDE * (MAX_SIDE + 1))
    except zlib.error as error:
        raise ValueError("not a maze") from error
    return Layout(tuple(map(_printable, drawing.split(b"\n"))))


def _printable(cells: bytes) -> str:
    text = cells.decode("ascii")
    if not text.isprintable():
        raise ValueError("a wall is not printable")
    return text
