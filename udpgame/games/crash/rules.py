"""A room's rounds: who gets a car, when a round starts and ends, and who won.

waiting -> countdown -> driving -> over -> waiting

In a match the engine does the waiting and the counting down, and the rules stop at "over".
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from udpgame.games import Action, Ended, Option, Outcome, Player, Refusal, Result, Rules, Setup, real
from udpgame.games.crash.geometry import Box
from udpgame.games.crash.world import CARS, World

Phase = Literal["waiting", "countdown", "driving", "over"]
PHASE_SECONDS: dict[Phase, float] = {"countdown": 3, "driving": 600, "over": 3}
"""How long each phase lasts. For "over" it is a minimum: the winner is shown until somebody is ready."""
IDLE_SECONDS = 60
"""In a public room, a player who does not ask for another round is removed after this long."""
NAMED_ROOM_PLAYERS = 15
NAMED_WAIT_SECONDS = 20
"""In a named room, those who are ready wait this long for the others, and then start without them."""


def parse_size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"\s*(\d{1,3})\s*[x×]\s*(\d{1,3})\s*", text, re.IGNORECASE):
        columns, rows = map(int, match.groups())
        if 30 <= columns <= 250 and 12 <= rows <= 100:
            return columns, rows
    raise ValueError(f"expected COLUMNSxROWS from 30x12 to 250x100, not {text!r}")


SIZE = Option("size", (54, 20), parse_size, "the arena, as COLUMNSxROWS")
WAIT = Option("wait", 5.0, real(0, 600), "seconds that a round waits for more players")


@dataclass(slots=True)
class Driver:
    """A human in the room, who may or may not have a car in this round."""

    player: Player
    ready: bool
    score: int = 0
    """The total from finished rounds."""
    last_drove: int = 0


class CrashRules(Rules):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.tick = 0
        self._round_number = 0
        self.drivers: dict[int, Driver] = {}
        self.winner = 0
        """A player's id, or 0 for a draw."""
        self._bots: dict[int, Player] = {}
        self._open_round()

    def admit(self, player: Player) -> dict[str, object]:
        if not player.filler:
            self._check_can_join(player)
            if not self.drivers and self.phase != "waiting":
                self._open_round()  # The first human to join ends a round that has only bots.
            self.drivers[player.id] = Driver(player, ready=self.setup.in_match or not self.setup.named)
        else:
            self._bots[player.id] = player
            if self.phase == "countdown" and len(self.world.cars) < CARS:
                self.world.add_car(player)
        return {"width": self.world.arena.width, "height": self.world.arena.height}

    def _check_can_join(self, player: Player) -> None:
        if self.setup.named:
            if len(self.drivers) == NAMED_ROOM_PLAYERS:
                raise Refusal(f"this room is full ({NAMED_ROOM_PLAYERS} players); watch it, or open another")
            return
        if self.drivers and self.phase != "waiting":
            reason = "has started"
        elif len(self.drivers) == CARS:
            reason = "is full"
        elif any(driver.player.name.casefold() == player.name.casefold() for driver in self.drivers.values()):
            reason = "has a player of that name"
        else:
            return
        raise Refusal(
            f"this round {reason}; ask for crash without a room to get the next", try_elsewhere=True
        )

    def leave(self, player: int) -> list[Outcome]:
        self._bots.pop(player, None)
        human = self.drivers.pop(player, None)
        outcomes: list[Outcome] = []
        if car := self.world.car(player):
            if self.phase == "countdown":
                self.world.cars.remove(car)
            elif self.phase == "driving":
                self.world.abandon(car)
                outcomes += [Result(player, car.points)] if human else []
        if human and not self.drivers and not self.setup.in_match:
            self._open_round()
        return outcomes

    def score(self, player: int) -> int:
        driver, car = self.drivers.get(player), self.world.car(player)
        if driver is None:
            return car.points if car else 0
        return driver.score + (car.points if car and self.phase == "driving" else 0)

    def pending_score(self, player: int) -> int:
        car = self.world.car(player)
        return car.points if car and self.phase == "driving" else 0

    def round_winner(self) -> int | None:
        return self.winner if self.phase == "over" else None

    def round_in_play(self) -> int:
        return self._round_number if self.phase in ("countdown", "driving") else 0

    def fillers_wanted(self, asked: int) -> int:
        if self.phase == "waiting" and (self.drivers or not asked):
            return 0
        humans = sum(car.human for car in self.world.cars)
        # Even with no bots asked for, a lone driver needs an opponent.
        return min(max(asked, 2 - humans) if self.setup.exact_bots else CARS, CARS - humans)

    def step(self, tick: int, commands: Mapping[int, Sequence[Action]]) -> list[Outcome]:
        self.tick = tick
        self.world.expire_events(tick)
        for player, actions in commands.items():
            if Action("ready") in actions and player in self.drivers and not self._is_driving(player):
                self.drivers[player].ready = True
        ready = [driver for driver in self.drivers.values() if driver.ready]
        if self.ticks_left:
            self.ticks_left -= 1

        match self.phase:
            case "waiting":
                self._wait(ready)
            case "countdown" if not self.ticks_left:
                self._enter_phase("driving")
            case "driving":
                self.world.step(commands)
                if self._is_decided():
                    return self._finish()
            case "over" if not self.ticks_left and (ready or not self.drivers) and not self.setup.in_match:
                self._open_round()
        return self._remove_idle()

    def _is_driving(self, player: int) -> bool:
        car = self.world.car(player)
        return bool(car and car.health and self.phase != "over")

    def _enter_phase(self, phase: Phase) -> None:
        self.phase: Phase = phase
        wait = NAMED_WAIT_SECONDS if self.setup.named else self.setup.option(WAIT)
        self.ticks_left = self.setup.ticks(PHASE_SECONDS.get(phase, wait))
        if phase == "countdown" and self.setup.in_match:
            self.ticks_left = 1

    def _open_round(self) -> None:
        self._round_number += 1
        arena = Box(0, 0, *self.setup.option(SIZE))
        self.world = World(self.setup, arena, self.setup.generator(f"round {self._round_number}"))
        self._enter_phase("waiting")

    def _wait(self, ready: list[Driver]) -> None:
        if not self.drivers:
            starts = len(self._bots) > 1
        else:
            everyone = len(self.drivers) if self.setup.named else CARS
            starts = len(ready) == everyone or (bool(ready) and not self.ticks_left)
        if starts:
            # With more players than cars, those who have waited longest go first.
            chosen = sorted(ready, key=lambda driver: driver.last_drove)[:CARS]
            for driver in chosen:
                driver.ready, driver.last_drove = False, self.tick
            for player in [*(driver.player for driver in chosen), *self._bots.values()][:CARS]:
                self.world.add_car(player)
            self._enter_phase("countdown")
        elif not ready:
            self._enter_phase("waiting")  # Restart the timer, because nobody is waiting for it.

    def _is_decided(self) -> bool:
        running = self.world.running
        humans_out = bool(self.drivers) and not any(car.human for car in running)
        return len(running) <= 1 or humans_out or not self.ticks_left

    def _finish(self) -> list[Outcome]:
        best = max((car.health for car in self.world.running), default=0)
        leaders = [car for car in self.world.running if car.health == best]
        self.winner = 0
        if len(leaders) == 1:
            self.winner = leaders[0].player
            leaders[0].points += best
        self._enter_phase("over")
        outcomes: list[Outcome] = []
        for car in self.world.cars:
            if driver := self.drivers.get(car.player):
                driver.score += car.points
                driver.last_drove = self.tick
                outcomes.append(Result(car.player, car.points))
        return outcomes

    def _remove_idle(self) -> list[Outcome]:
        if self.setup.named:
            return []
        idle_since = self.tick - self.setup.ticks(IDLE_SECONDS)
        outcomes: list[Outcome] = []
        for player, driver in list(self.drivers.items()):
            has_car = self.phase != "over" and self.world.car(player)
            if driver.last_drove <= idle_since and not driver.ready and not has_car:
                outcomes += [*self.leave(player), Ended(player, "finished", driver.score)]
        return outcomes
