"""henry goes round between a lobby and a game. In a game's tick everyone moves, then everyone eats."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from udpgame.games import Action, Option, Outcome, Player, Refusal, Result, Rules, Setup, Tell, real
from udpgame.games.henry.field import (
    CUPCAKE_RADIUS,
    HEIGHT,
    MAX_WAYPOINTS,
    WIDTH,
    on_field,
    radius_after,
    speed,
)

WAIT = Option("wait", 25.0, real(0, 300), "seconds that the lobby waits for more players")
SEATS = 16
MAX_PLAYERS = 64
"""Those without a seat watch, and are first in line for the next game."""
CUPCAKES_EACH = 5


@dataclass(slots=True)
class Eater:
    position: complex
    score: int = 0
    waypoints: deque[complex] = field(default_factory=deque)

    @property
    def radius(self) -> int:
        return radius_after(self.score)

    def move(self) -> None:
        if self.waypoints:
            way, step = self.waypoints[0] - self.position, speed(self.radius)
            self.position = (
                self.waypoints.popleft() if abs(way) <= step else self.position + way * step / abs(way)
            )


class HenryRules(Rules):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.players: dict[int, Player] = {}
        """Everyone in the room, in line for a seat."""
        self.eaters: dict[int, Eater] = {}
        """Those in the game. In the lobby there are none."""
        self.cupcakes: list[complex] = []
        self.wait_ticks = max(1, setup.ticks(setup.option(WAIT)))
        self.waited_ticks = 0
        self.ready: set[int] = set()
        self.games_finished = 0
        self.table: list[tuple[int, int]] = []
        """(player, score) in the last game finished, best first."""

    def admit(self, player: Player) -> dict[str, object]:
        if len(self.players) == MAX_PLAYERS:
            raise Refusal(f"this room has its {MAX_PLAYERS} players; try another", try_elsewhere=True)
        self.players[player.id] = player
        return {"width": WIDTH, "height": HEIGHT}

    def leave(self, player: int) -> list[Outcome]:
        was_person = not self.players.pop(player).filler
        self.ready.discard(player)
        if was_person and not self._people():
            self.waited_ticks = 0
        if (eater := self.eaters.pop(player, None)) is None:
            return []
        outcomes: list[Outcome] = [Result(player, eater.score)]
        # Nobody is kept waiting while the server's bots finish a game that every person has left.
        if not self.eaters or (was_person and self.eaters.keys().isdisjoint(self._people())):
            outcomes += self._finish()
        return outcomes

    def score(self, player: int) -> int:
        return self.eaters[player].score if player in self.eaters else dict(self.table).get(player, 0)

    def fillers_wanted(self, asked: int) -> int:
        people = len(self._people())
        if self.eaters:
            return len(self.players) - people
        opponents = 2 - people if self.waited_ticks == self.wait_ticks else 0
        return max(0, min(max(asked, opponents), SEATS - people))

    def step(self, tick: int, commands: Mapping[int, Sequence[Action]]) -> list[Outcome]:
        if not self.eaters:
            self._wait(commands)
            return []
        outcomes: list[Outcome] = []
        for player, eater in self.eaters.items():
            clicks = [complex(*action.args) for action in commands.get(player, ()) if action.name == "goto"]
            clicks, room = list(filter(on_field, clicks)), MAX_WAYPOINTS - len(eater.waypoints)
            eater.waypoints += clicks[:room]
            if len(clicks) > room:
                outcomes.append(Tell(player, f"Waypoint refused: {MAX_WAYPOINTS} are waiting already."))
            eater.move()
        self._eat()
        return outcomes if self.cupcakes else outcomes + self._finish()

    def _people(self) -> list[int]:
        return [player.id for player in self.players.values() if not player.filler]

    def _wait(self, commands: Mapping[int, Sequence[Action]]) -> None:
        self.ready.update(player for player, actions in commands.items() if Action("ready") in actions)
        # The bar stays full for a tick, which is when `fillers_wanted` finds a lone player an opponent.
        if self.waited_ticks == self.wait_ticks and self.players:
            self._start()
        elif self.ready and self.ready.issuperset(self._people()):
            self.waited_ticks = self.wait_ticks
        elif self.players:
            self.waited_ticks += 1

    def _start(self) -> None:
        generator = self.setup.generator(f"game {self.games_finished}")

        def anywhere() -> complex:
            return complex(generator.randint(0, WIDTH), generator.randint(0, HEIGHT))

        seated = sorted(self.players, key=lambda player: self.players[player].filler)[:SEATS]
        self.eaters = {player: Eater(anywhere()) for player in sorted(seated)}
        self.cupcakes = [anywhere() for _ in range(CUPCAKES_EACH * len(seated))]
        self.ready.clear()
        for player in seated:
            self.players[player] = self.players.pop(player)

    def _eat(self) -> None:
        # Reach is fixed before anyone grows, so the order of the cupcakes decides nothing.
        reaches = [(eater, eater.radius + CUPCAKE_RADIUS) for eater in self.eaters.values()]
        left = []
        for cupcake in self.cupcakes:
            if rivals := [eater for eater, reach in reaches if abs(eater.position - cupcake) <= reach]:
                min(rivals, key=lambda eater: abs(eater.position - cupcake)).score += 1
            else:
                left.append(cupcake)
        self.cupcakes = left

    def _finish(self) -> list[Outcome]:
        self.table = sorted(((id, eater.score) for id, eater in self.eaters.items()), key=lambda row: -row[1])
        self.games_finished += 1
        self.eaters, self.cupcakes, self.waited_ticks = {}, [], 0
        return [Result(player, score) for player, score in self.table]
