"""A maze without a network: rules, codec and bots, driven directly."""

from tests.games.room import BaseRoom
from udpgame.games.maze import GAME
from udpgame.games.maze.mazefile import parse_maze

CORRIDOR = "+---+\n|   |\n+---+"


class Room(BaseRoom):
    def __init__(self, drawing=None, seed="1", **options):
        if drawing:
            options["file"] = parse_maze(drawing.encode())
        super().__init__(GAME, seed, options)

    def join(self, name="ada", token="t", at=None, gem=None):
        id = super().join(name, token)
        walker = self.rules.walkers[id]
        walker.cell, walker.gem = at or walker.cell, gem or walker.gem
        walker.view = self.rules.layout.view_from(walker.cell)
        return id

    def step(self, moves=None):
        return self.run_tick({player: [move] for player, move in (moves or {}).items() if move})
