"""A henry room without a network: rules, codec and bots, driven directly."""

from tests.games.room import BaseRoom
from udpgame.games.henry import GAME

FAR = 1000 + 700j


class Room(BaseRoom):
    def __init__(self, players=2, wait=1.0, seed="1"):
        super().__init__(GAME, seed, {"wait": wait})
        for _ in range(players):
            self.join()

    def start(self, *positions, cupcakes=None):
        while not self.rules.eaters:
            self.step()
        for eater, position in zip(self.rules.eaters.values(), positions, strict=False):
            eater.position = position
        if cupcakes:
            self.rules.cupcakes = list(cupcakes)
        return self

    def step(self, commands=None):
        return self.run_tick({id: words.split(",") for id, words in (commands or {}).items() if words})
