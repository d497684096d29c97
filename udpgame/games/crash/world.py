"""The state of one round: the cars, bombs and hearts in the arena, and how they change in a tick."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from udpgame.games import STEPS, Action, Player, Setup
from udpgame.games.crash.car import COLUMN_SECONDS, FULL_HEALTH, SECONDS_TO_SPEED, Car
from udpgame.games.crash.collisions import advance
from udpgame.games.crash.geometry import OPPOSITE, Box, behind, car_box, fits, step_length, turned

CARS = 5
BOMB_DAMAGE = 5
BOMB_SECONDS = (4.0, 6.0)
HEART_HEALTH = 5
HEART_SECONDS = (3.0, 7.0)
POINTS_FOR_OUTLASTING = 10


class Event(NamedTuple):
    tick: int
    number: int
    """The number of the car that it happened to."""
    kind: str
    """front, rear, side, bomb, heart or wreck."""
    health: int
    """The change in health, which for a crash is negative or zero."""


class World:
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

    def add_car(self, player: Player) -> None:
        """Give a player a car, in a lane of its own and with the length of the arena ahead."""
        number = min(set(range(1, CARS + 1)) - {car.number for car in self.cars})
        lane = self._lanes[number - 1]
        x, heading = (self.arena.width - 8, "left") if lane % 2 else (2, "right")
        y = round((lane + 0.5) * self.arena.height / CARS) - 1
        car = Car(player.id, number, not player.filler, car_box(x, y, heading), heading)
        car.next_bomb_at = self._random.uniform(*BOMB_SECONDS)
        self.cars.append(car)

    def expire_events(self, tick: int) -> None:
        self._tick = tick
        self.events = [event for event in self.events if tick - event.tick < self._setup.linger_ticks]

    def step(self, commands: Mapping[int, Sequence[Action]]) -> None:
        self._reward_survivors(self._abandoned)
        self._abandoned = 0
        running = self.running
        for car in running:
            self._apply_pending(car)
            for action in commands.get(car.player, ()):
                self._apply_action(car, action.name)
        for car in running:
            self._touch_items(car)
            car.pending_columns += car.speed * self._setup.period / COLUMN_SECONDS
        # Move one cell at a time, so that a car cannot jump over anything in a long tick.
        while movers := [
            car for car in self.running if round(car.pending_columns, 6) >= step_length(car.heading)
        ]:
            self._drive(movers)
        self._update_timers()
        self.wreck_cars([car for car in running if not car.health])

    def wreck_cars(self, cars: Sequence[Car]) -> None:
        for car in cars:
            self._wreck(car)
        self._reward_survivors(len(cars))

    def abandon(self, car: Car) -> None:
        """Wreck a leaver's car. The others score next tick, so players who leave together gain nothing."""
        if car.health:
            self._wreck(car)
            self._abandoned += 1

    def _wreck(self, car: Car) -> None:
        car.health = 0
        self.events.append(Event(self._tick, car.number, "wreck", 0))

    def _reward_survivors(self, wrecks: int) -> None:
        for car in self.running:
            car.points += POINTS_FOR_OUTLASTING * wrecks

    def _apply_action(self, car: Car, action: str) -> None:
        if action in STEPS:
            car.pending_turn = None
            if action == OPPOSITE[car.heading]:
                car.accelerating_seconds = 0
            elif action != car.heading:
                car.pending_turn = action
        elif action in ("bomb", "fire"):
            car.pending_bombs = min(car.pending_bombs + 1, car.bombs)
        self._apply_pending(car)

    def _apply_pending(self, car: Car) -> None:
        """Make the turn and drop the bomb that the driver asked for, if there is space for them."""
        if car.pending_turn:
            others = [other.box for other in self.cars if other is not car]
            if box := turned(car.box, car.heading, car.pending_turn, self.arena, others):
                car.pending_columns *= step_length(car.pending_turn) / step_length(car.heading)
                car.box, car.heading, car.pending_turn = box, car.pending_turn, None
        if car.pending_bombs:
            bomb = behind(car.box, car.heading)
            if fits(bomb, self.arena, self.bombs + [other.box for other in self.cars if not other.health]):
                self.bombs.append(bomb)
                car.bombs -= 1
                car.pending_bombs -= 1

    def _drive(self, movers: Sequence[Car]) -> None:
        for car in movers:
            car.pending_columns -= step_length(car.heading)
        hits = advance(self.cars, movers, self.arena)
        for car, part, cost in hits:
            self._change_health(car, part, -cost)
            # The car goes no further in this tick, so one collision cannot do damage twice.
            car.accelerating_seconds = car.pending_columns = 0
        for car in {hit.car for hit in hits if hit.part == "front" and hit.car.health}:
            car.heading, car.pending_turn = OPPOSITE[car.heading], None
        for car in movers:
            self._touch_items(car)

    def _touch_items(self, car: Car) -> None:
        for bomb in list(filter(car.box.overlaps, self.bombs)):
            self.bombs.remove(bomb)
            self._change_health(car, "bomb", -BOMB_DAMAGE)
            car.accelerating_seconds = car.pending_columns = 0
        if car.health and self.heart and car.box.overlaps(self.heart):
            self.heart = None
            self._next_heart_at = self._seconds + self._random.uniform(*HEART_SECONDS)
            self._change_health(car, "heart", HEART_HEALTH)
            car.accelerating_seconds = SECONDS_TO_SPEED[-1]

    def _change_health(self, car: Car, kind: str, change: int) -> None:
        car.health = min(max(car.health + change, 0), FULL_HEALTH)
        self.events.append(Event(self._tick, car.number, kind, change))

    def _update_timers(self) -> None:
        self._seconds += self._setup.period
        for car in self.running:
            car.accelerating_seconds += self._setup.period
            if self._seconds >= car.next_bomb_at:
                car.bombs += 1
                car.next_bomb_at += self._random.uniform(*BOMB_SECONDS)
        if self.heart is None and self._seconds >= self._next_heart_at:
            self._place_heart()

    def _place_heart(self) -> None:
        # Keep away from the walls, since a heart gives full speed. If occupied, try again next tick.
        x = self._random.randrange(8, self.arena.width - 9)
        y = self._random.randrange(4, self.arena.height - 4)
        if fits(Box(x, y), self.arena, self.bombs + [car.box for car in self.cars]):
            self.heart = Box(x, y)
