"""Crash without a network: a room that does the engine's part, and an arena to stage scenes in."""

import random

from udpgame.games import Action, Ended, Moment, Player, Setup, Snapshot
from udpgame.games.crash import GAME
from udpgame.games.crash.car import SECONDS_TO_SPEED, Car
from udpgame.games.crash.derby import Derby
from udpgame.games.crash.geometry import Box, outline


class Room:
    def __init__(
        self, *names, seed="s", period=GAME.period, named=False, asked=0, bots_drive=False, **options
    ):
        self.rules = GAME.rules(Setup(seed, period, options, named))
        self.asked, self.bots_drive = asked, bots_drive
        self.tick = 0
        self.names, self.fillers, self.bots, self.outcomes = {}, [], {}, []
        for name in names:
            self.join(name)

    def join(self, name, filler=False):
        id = len(self.names) + 1
        self.rules.admit(Player(id, name, filler=filler))
        self.names[id] = name
        return id

    def give_bot(self, id):
        self.bots[id] = GAME.bot(random.Random(f"{self.rules.setup.seed}/{id}"))

    def leave(self, id):
        self.bots.pop(id, None)
        self.outcomes += self.rules.leave(id)

    def step(self, commands=None):
        while len(self.fillers) < self.rules.fillers_wanted(self.asked):
            self.fillers.append(self.join(f"bot{len(self.names)}", filler=True))
            if self.bots_drive:
                self.give_bot(self.fillers[-1])
        while len(self.fillers) > self.rules.fillers_wanted(self.asked):
            self.leave(self.fillers.pop())
        view = self.view() if self.bots else None
        words = {id: bot(self.moment(id, view)) or "" for id, bot in self.bots.items()} | (commands or {})
        self.tick += 1
        actions = {id: [Action(name) for name in text.split()] for id, text in words.items() if text}
        for outcome in self.rules.step(self.tick, actions):
            self.outcomes.append(outcome)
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

    def snapshot(self):
        return Snapshot(self.tick, GAME.codec.encode(self.rules))

    def view(self):
        return GAME.decode_untrusted(self.snapshot())

    def moment(self, me, view=None, **more):
        return Moment(view or self.view(), self.tick, self.rules.setup.period, me, names=self.names, **more)


class Stage(Derby):
    """An arena in which the test places each car, and no heart appears by itself."""

    def __init__(self, period=GAME.period, size=(250, 100), hearts=False):
        super().__init__(Setup("s", period), Box(0, 0, *size), random.Random(1))
        if not hearts:
            self._next_heart_at = float("inf")

    def place(self, x, y, heading, speed=1, **more):
        number = len(self.cars) + 1
        car = Car(number, number, True, outline(x, y, heading), heading, next_bomb_at=1e9, **more)
        car.calm_seconds = SECONDS_TO_SPEED[speed - 1]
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
