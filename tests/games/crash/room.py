"""Crash without a network: a room that adds and removes bots as the server does, and an arena to set up."""

import random
from dataclasses import replace

from tests.games.room import BaseRoom
from udpgame.games import Action, Ended, Setup
from udpgame.games.crash import GAME
from udpgame.games.crash.car import SECONDS_TO_SPEED, Car
from udpgame.games.crash.geometry import Box, car_box
from udpgame.games.crash.world import World


class Room(BaseRoom):
    def __init__(self, *names, seed="s", period=None, named=False, asked=0, bots_drive=False, **options):
        super().__init__(GAME, seed, options, period=period, named=named)
        self.asked, self.bots_drive = asked, bots_drive
        self.server_bots, self.bots = [], {}
        for name in names:
            self.join(name)

    def give_bot(self, id):
        self.bots[id] = GAME.bot(random.Random(f"{self.rules.setup.seed}/{id}"))

    def leave(self, id):
        self.bots.pop(id, None)
        self.outcomes += self.rules.leave(id)

    def step(self, commands=None):
        while len(self.server_bots) < self.rules.fillers_wanted(self.asked):
            self.server_bots.append(self.join(f"bot{len(self.names)}", filler=True))
            if self.bots_drive:
                self.give_bot(self.server_bots[-1])
        while len(self.server_bots) > self.rules.fillers_wanted(self.asked):
            self.leave(self.server_bots.pop())
        moment = self.moment() if self.bots else None
        words = {id: bot(replace(moment, me=id)) or "" for id, bot in self.bots.items()} | (commands or {})
        for outcome in self.run_tick({id: text.split() for id, text in words.items()}):
            if isinstance(outcome, Ended):
                self.bots.pop(outcome.player, None)

    def run(self, seconds):
        for _ in range(self.rules.setup.ticks(seconds)):
            self.step()

    def run_until(self, phase):
        """Returns the seconds that it took."""
        for ticks in range(self.rules.setup.ticks(700)):
            if self.rules.phase == phase:
                return ticks * self.rules.setup.period
            self.step()
        raise AssertionError(f"still {self.rules.phase}, never {phase}")

    def moment(self, me=1, **fields):
        return super().moment(me, names=self.names, **fields)


class StagedWorld(World):
    """An arena in which the test places each car, and no heart appears by itself."""

    def __init__(self, period=GAME.period, size=(250, 100), hearts=False):
        super().__init__(Setup("s", period), Box(0, 0, *size), random.Random(1))
        if not hearts:
            self._next_heart_at = float("inf")

    def place(self, x, y, heading, speed=1, **more):
        number = len(self.cars) + 1
        car = Car(number, number, True, car_box(x, y, heading), heading, next_bomb_at=1e9, **more)
        car.accelerating_seconds = SECONDS_TO_SPEED[speed - 1]
        self.cars.append(car)
        return car

    def press(self, car, words):
        self.step({car.player: [Action(name) for name in words.split()]})

    def run(self, ticks):
        for _ in range(ticks):
            self.step({})

    def run_until_event(self):
        self.events.clear()
        for _ in range(1000):
            self.step({})
            if self.events:
                return
        raise AssertionError("nothing happened")
