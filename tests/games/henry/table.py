"""A henry room without a network: rules, codec and bots, driven directly."""

from udpgame.games import Moment, Player, Setup, Snapshot
from udpgame.games.henry import GAME

FAR = 1000 + 700j


class Table:
    def __init__(self, players=2, wait=1.0, seed="1"):
        self.rules = GAME.rules(Setup(seed, GAME.period, {"wait": wait}))
        self.tick = self.joins = 0
        for _ in range(players):
            self.join()

    def join(self, filler=False):
        self.joins += 1
        self.rules.admit(Player(self.joins, f"p{self.joins}", filler=filler))
        return self.joins

    def start(self, *positions, cupcakes=None):
        while not self.rules.eaters:
            self.step()
        for eater, position in zip(self.rules.eaters.values(), positions, strict=False):
            eater.position = position
        if cupcakes:
            self.rules.cupcakes = list(cupcakes)
        return self

    def step(self, commands=None):
        self.tick += 1
        parse = GAME.action_set.parse
        actions = {
            id: [parse(w) for w in words.split(",")] for id, words in (commands or {}).items() if words
        }
        return self.rules.step(self.tick, actions)

    @property
    def view(self):
        return GAME.decode_untrusted(Snapshot(self.tick, GAME.codec.encode(self.rules)))

    def moment(self, player, pending=()):
        return Moment(
            self.view, self.tick, GAME.period, player, pending=tuple(map(GAME.action_set.parse, pending))
        )
