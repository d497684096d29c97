"""A maze without a network: rules, codec and bots, driven directly."""

from udpgame.games import Action, Moment, Player, Setup, Snapshot
from udpgame.games.maze import GAME
from udpgame.games.maze.drawing import parse_drawing

CORRIDOR = "+---+\n|   |\n+---+"


class Table:
    def __init__(self, drawing=None, seed="1", **options):
        if drawing:
            options["file"] = parse_drawing(drawing.encode())
        self.rules = GAME.rules(Setup(seed, GAME.period, options))
        self.tick = self.joins = 0

    def join(self, name="ada", token="t", at=None, gem=None):
        self.joins += 1
        self.rules.admit(Player(self.joins, name, token))
        walker = self.rules.walkers[self.joins]
        walker.cell, walker.gem = at or walker.cell, gem or walker.gem
        walker.view = self.rules.layout.view_from(walker.cell)
        return self.joins

    def step(self, moves=None):
        self.tick += 1
        commands = {player: (Action(move),) for player, move in (moves or {}).items() if move}
        return self.rules.step(self.tick, commands)

    def moment(self, player, pending=(), spectator=False):
        codec, rules = GAME.codec, self.rules
        private = codec.encode_spectator(rules) if spectator else codec.encode_private(rules, player)
        static = codec.encode_static(rules, spectator)
        view = GAME.decode_untrusted(Snapshot(self.tick, codec.encode(rules), private, static, spectator))
        actions = tuple(map(Action, pending))
        return Moment(view, self.tick, GAME.period, player, pending=actions, spectator=spectator)
