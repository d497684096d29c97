"""henry alternates between a lobby and a game. In each tick of a game everyone moves, then everyone eats."""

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
PLAYERS_PER_GAME = 16
MAX_PLAYERS = 64
"""In a room. Those who are not in the current game watch, and are first in line for the next."""
CUPCAKES_EACH = 5
IDLE_SECONDS = 15
"""A game in which nobody has moved for this long ends, if it is keeping anyone waiting."""


@dataclass(slots=True)
class Eater:
    position: complex
    score: int = 0
    waypoints: deque[complex] = field(default_factory=deque)

    @property
    def radius(self) -> int:
        return radius_after(self.score)

    def add_waypoints(self, actions: Sequence[Action]) -> bool:
        """Returns whether there was space for all of them."""
        clicks = [complex(*action.args) for action in actions if action.name == "goto"]
        clicks, free = list(filter(on_field, clicks)), MAX_WAYPOINTS - len(self.waypoints)
        self.waypoints += clicks[:free]
        return len(clicks) <= free

    def move(self) -> None:
        if self.waypoints:
            offset, step = self.waypoints[0] - self.position, speed(self.radius)
            if abs(offset) <= step:
                self.position = self.waypoints.popleft()
            else:
                self.position += offset * step / abs(offset)


class HenryRules(Rules):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.players: dict[int, Player] = {}
        """Everyone in the room, in the order in which they are chosen for a game."""
        self.eaters: dict[int, Eater] = {}
        """The players in the current game. It is empty in the lobby."""
        self.cupcakes: list[complex] = []
        self.wait_ticks = max(1, setup.ticks(setup.option(WAIT)))
        self.waited_ticks = 0
        self._idle_ticks = 0
        self.ready: set[int] = set()
        self.games_finished = 0
        self.table: list[tuple[int, int]] = []
        """(player, score) in the last game finished, best first."""

    def admit(self, player: Player) -> dict[str, object]:
        if len(self.players) == MAX_PLAYERS:
            raise Refusal(f"this room is full ({MAX_PLAYERS} players); try another", try_elsewhere=True)
        self.players[player.id] = player
        return {"width": WIDTH, "height": HEIGHT}

    def leave(self, player: int) -> list[Outcome]:
        was_human = not self.players.pop(player).filler
        self.ready.discard(player)
        if was_human and not self._humans():
            self.waited_ticks = 0
        if (eater := self.eaters.pop(player, None)) is None:
            return []
        outcomes: list[Outcome] = [Result(player, eater.score)]
        # End a game that every human has left, so that nobody has to wait for the bots to finish it.
        deserted = was_human and self.eaters.keys().isdisjoint(self._humans())
        if not self.eaters or (deserted and not self.setup.in_match):
            outcomes += self._finish()
        return outcomes

    def score(self, player: int) -> int:
        return self.eaters[player].score if player in self.eaters else dict(self.table).get(player, 0)

    def pending_score(self, player: int) -> int:
        return self.eaters[player].score if player in self.eaters else 0

    def round_winner(self) -> int | None:
        if not self.games_finished:
            return None
        best = [player for player, score in self.table if score == self.table[0][1]]
        return best[0] if len(best) == 1 else 0

    def round_in_play(self) -> int:
        return self.games_finished + 1 if self.eaters else 0

    def fillers_wanted(self, asked: int) -> int:
        humans = len(self._humans())
        if self.eaters:
            return len(self.players) - humans
        opponents = 2 - humans if self.waited_ticks == self.wait_ticks else 0
        return max(0, min(max(asked, opponents), PLAYERS_PER_GAME - humans))

    def step(self, tick: int, commands: Mapping[int, Sequence[Action]]) -> list[Outcome]:
        if not self.eaters:
            if not self.setup.in_match:
                self._wait(commands)
            elif self.players and not self.games_finished:
                self._start()
            return []
        self._idle_ticks += 1
        outcomes: list[Outcome] = []
        for player, eater in self.eaters.items():
            if not eater.add_waypoints(commands.get(player, ())):
                outcomes.append(Tell(player, f"Waypoint refused: {MAX_WAYPOINTS} are waiting already."))
            if eater.waypoints:
                self._idle_ticks = 0
            eater.move()
        self._eat()
        return outcomes if self.cupcakes and not self._is_abandoned() else outcomes + self._finish()

    def _is_abandoned(self) -> bool:
        if self._idle_ticks < self.setup.ticks(IDLE_SECONDS):
            return False
        return self.setup.in_match or any(player not in self.eaters for player in self._humans())

    def _humans(self) -> list[int]:
        return [player.id for player in self.players.values() if not player.filler]

    def _wait(self, commands: Mapping[int, Sequence[Action]]) -> None:
        self.ready.update(player for player, actions in commands.items() if Action("ready") in actions)
        # The game starts one tick after the wait ends, so `fillers_wanted` can add a bot for a lone player.
        if self.waited_ticks == self.wait_ticks and self.players:
            self._start()
        elif self.ready and self.ready.issuperset(self._humans()):
            self.waited_ticks = self.wait_ticks
        elif self.players:
            self.waited_ticks += 1

    def _start(self) -> None:
        generator = self.setup.generator(f"game {self.games_finished}")

        def random_point() -> complex:
            return complex(generator.randint(0, WIDTH), generator.randint(0, HEIGHT))

        chosen = sorted(self.players, key=lambda player: self.players[player].filler)[:PLAYERS_PER_GAME]
        self.eaters = {player: Eater(random_point()) for player in sorted(chosen)}
        self.cupcakes = [random_point() for _ in range(CUPCAKES_EACH * len(chosen))]
        self.ready.clear()
        self._idle_ticks = 0
        for player in chosen:
            self.players[player] = self.players.pop(player)

    def _eat(self) -> None:
        # Compute each reach before anyone grows, so that the order of the cupcakes has no effect.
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
