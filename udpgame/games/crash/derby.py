"""The arena during one round: steering, driving, bombs and hearts."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from udpgame.games import STEPS, Action, Player, Setup
from udpgame.games.crash.car import COLUMN_SECONDS, FULL_HEALTH, SECONDS_TO_SPEED, Car
from udpgame.games.crash.collisions import advance
from udpgame.games.crash.geometry import OPPOSITE, Box, behind, fits, outline, step_length, turned

CARS = 5
BOMB_DAMAGE = 5
BOMB_SECONDS = (4.0, 6.0)
HEART_HEALTH = 5
HEART_SECONDS = (3.0, 7.0)
POINTS_FOR_OUTLASTING = 10


class Event(NamedTuple):
    tick: int
    number: int
    """Of the car that it happened to."""
    kind: str
    """front, rear, side, bomb, heart or wreck."""
    health: int
    """The change, which for a crash is negative or zero."""


class Derby:
    def __init__(self, setup: Setup, arena: Box, generator: random.Random) -> None:
        self.arena = arena
        self.cars: list[Car] = []
        self.bombs: list[Box] = []
        self.heart: Box | None = None
        self.events: list[Event] = []
        self._setup = setup
        self._random = generator
        self._lanes = generator.sample(range(CARS), CARS)
        self._next_heart_at = generator.uniform(*HEART_SECONDS)
        self._seconds = 0.0
        self._tick = 0
        self._abandoned = 0

    @property
    def running(self) -> list[Car]:
        return [car for car in self.cars if car.health]

    def car(self, player: int) -> Car | None:
        return next((car for car in self.cars if car.player == player), None)

    def enter(self, player: Player) -> None:
        """Give a player a car, in a lane of its own and with the length of the arena ahead."""
        number = min(set(range(1, CARS + 1)) - {car.number for car in self.cars})
        lane = self._lanes[number - 1]
        x, heading = (self.arena.width - 8, "left") if lane % 2 else (2, "right")
        y = round((lane + 0.5) * self.arena.height / CARS) - 1
        car = Car(player.id, number, not player.filler, outline(x, y, heading), heading)
        car.next_bomb_at = self._random.uniform(*BOMB_SECONDS)
        self.cars.append(car)

    def age_events(self, tick: int) -> None:
        self._tick = tick
        self.events = [event for event in self.events if tick - event.tick < self._setup.linger_ticks]

    def step(self, commands: Mapping[int, Sequence[Action]]) -> None:
        self._reward_survivors(self._abandoned)
        self._abandoned = 0
        running = self.running
        for car in running:
            self._retry(car)
            for action in commands.get(car.player, ()):
                self._obey(car, action.name)
        for car in running:
            self._run_over_things(car)
            car.columns_due += car.speed * self._setup.period / COLUMN_SECONDS
        # One cell at a time, so that however long the period, nothing is jumped over.
        while movers := [
            car for car in self.running if round(car.columns_due, 6) >= step_length(car.heading)
        ]:
            self._drive(movers)
        self._pass_time()
        self.write_off([car for car in running if not car.health])

    def write_off(self, cars: Sequence[Car]) -> None:
        for car in cars:
            self._wreck(car)
        self._reward_survivors(len(cars))

    def abandon(self, car: Car) -> None:
        """The others score at the next step, so that of those who leave together none outlasts another."""
        if car.health:
            self._wreck(car)
            self._abandoned += 1

    def _wreck(self, car: Car) -> None:
        car.health = 0
        self.events.append(Event(self._tick, car.number, "wreck", 0))

    def _reward_survivors(self, wrecks: int) -> None:
        for car in self.running:
            car.points += POINTS_FOR_OUTLASTING * wrecks

    def _obey(self, car: Car, action: str) -> None:
        if action in STEPS:
            car.turn_due = None
            if action == OPPOSITE[car.heading]:
                car.calm_seconds = 0
            elif action != car.heading:
                car.turn_due = action
        elif action in ("bomb", "fire"):
            car.bombs_due = min(car.bombs_due + 1, car.bombs)
        self._retry(car)

    def _retry(self, car: Car) -> None:
        """Make the turn and drop the bomb that the driver asked for, if there is room by now."""
        if car.turn_due:
            others = [other.box for other in self.cars if other is not car]
            if box := turned(car.box, car.heading, car.turn_due, self.arena, others):
                car.columns_due *= step_length(car.turn_due) / step_length(car.heading)
                car.box, car.heading, car.turn_due = box, car.turn_due, None
        if car.bombs_due:
            bomb = behind(car.box, car.heading)
            if fits(bomb, self.arena, self.bombs + [other.box for other in self.cars if not other.health]):
                self.bombs.append(bomb)
                car.bombs -= 1
                car.bombs_due -= 1

    def _drive(self, movers: Sequence[Car]) -> None:
        for car in movers:
            car.columns_due -= step_length(car.heading)
        hits = advance(self.cars, movers, self.arena)
        for car, part, cost in hits:
            self._change_health(car, part, -cost)
            # It goes no further in this tick, so a pair never pays twice in one.
            car.calm_seconds = car.columns_due = 0
        for car in {hit.car for hit in hits if hit.part == "front" and hit.car.health}:
            car.heading, car.turn_due = OPPOSITE[car.heading], None
        for car in movers:
            self._run_over_things(car)

    def _run_over_things(self, car: Car) -> None:
        for bomb in list(filter(car.box.overlaps, self.bombs)):
            self.bombs.remove(bomb)
            self._change_health(car, "bomb", -BOMB_DAMAGE)
            car.calm_seconds = car.columns_due = 0
        if car.health and self.heart and car.box.overlaps(self.heart):
            self.heart = None
            self._next_heart_at = self._seconds + self._random.uniform(*HEART_SECONDS)
            self._change_health(car, "heart", HEART_HEALTH)
            car.calm_seconds = SECONDS_TO_SPEED[-1]

    def _change_health(self, car: Car, kind: str, change: int) -> None:
        car.health = min(max(car.health + change, 0), FULL_HEALTH)
        self.events.append(Event(self._tick, car.number, kind, change))

    def _pass_time(self) -> None:
        self._seconds += self._setup.period
        for car in self.running:
            car.calm_seconds += self._setup.period
            if self._seconds >= car.next_bomb_at:
                car.bombs += 1
                car.next_bomb_at += self._random.uniform(*BOMB_SECONDS)
        if self.heart is None and self._seconds >= self._next_heart_at:
            # Clear of the walls, since it gives full speed. A taken place is drawn again next tick.
            x = self._random.randrange(8, self.arena.width - 9)
            y = self._random.randrange(4, self.arena.height - 4)
            if fits(Box(x, y), self.arena, self.bombs + [car.box for car in self.cars]):
                self.heart = Box(x, y)
