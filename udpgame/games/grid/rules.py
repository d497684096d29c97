"""One tick of grid: everyone moves at once, then everyone fires at once."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from udpgame.games import (
    STEPS,
    Action,
    Ended,
    Option,
    Outcome,
    Player,
    Result,
    RoomFull,
    Rules,
    Setup,
    Tell,
    whole,
)
from udpgame.games.grid.board import Cell, ahead, clamp, line_of_fire, nearest_free, on_board

SIZE = Option("size", 16, whole(1, 1024), "cells along each side of the board")
SHRINK_AFTER_SECONDS, SHRINK_EVERY_SECONDS = 20, 5
"""In a match the board shrinks, so that nobody can hide."""
SMALLEST_SIZE = 3


@dataclass(slots=True)
class Fighter:
    id: int
    name: str
    cell: Cell
    facing: str = "up"
    score: int = 0


class Shot(NamedTuple):
    by: int
    tick: int
    origin: Cell
    facing: str
    victims: tuple[int, ...]


class GridRules(Rules):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.size = setup.option(SIZE)
        self.tick = 0
        self.fighters: dict[int, Fighter] = {}
        self.shots: deque[Shot] = deque()
        self._occupants: dict[Cell, Fighter] = {}
        self._bots: set[int] = set()
        self._ticks_to_shrink = setup.ticks(SHRINK_AFTER_SECONDS)

    def admit(self, player: Player) -> dict[str, object]:
        if len(self.fighters) == self.size**2:
            raise RoomFull(f"the {self.size}x{self.size} board is full; try again when somebody leaves")
        # Each join has its own generator, so that one player's retries do not change the next player's cell.
        generator = self.setup.generator(f"join {player.id}")
        while (cell := (generator.randrange(self.size), generator.randrange(self.size))) in self._occupants:
            pass
        self.fighters[player.id] = self._occupants[cell] = Fighter(
            player.id, player.label or player.name, cell
        )
        if player.filler:
            self._bots.add(player.id)
        return {"size": self.size, "x": cell[0], "y": cell[1]}

    def leave(self, player: int) -> list[Outcome]:
        fighter = self.fighters.pop(player)
        del self._occupants[fighter.cell]
        self._bots.discard(player)
        return [Result(player, fighter.score)]

    def score(self, player: int) -> int:
        return self.fighters[player].score

    def pending_score(self, player: int) -> int:
        return self.score(player)

    def fillers_wanted(self, asked: int) -> int:
        """Bots leave one cell free, so that a human can always join."""
        humans = len(self.fighters) - len(self._bots)
        return min(asked, self.size**2 - humans - 1)

    def step(self, tick: int, commands: Mapping[int, Sequence[Action]]) -> list[Outcome]:
        self.tick = tick
        while self.shots and tick - self.shots[0].tick >= self.setup.linger_ticks:
            self.shots.popleft()
        moves: dict[int, str] = {}
        shooters: list[int] = []
        for player, actions in commands.items():
            if (name := actions[-1].name) in STEPS:
                moves[player] = name
            else:
                shooters.append(player)
        self._move(moves)
        outcomes = self._fire(sorted(shooters)) if shooters else []
        if self.setup.in_match and len(self.fighters) > 1:
            self._ticks_to_shrink -= 1
            if not self._ticks_to_shrink:
                self._ticks_to_shrink = self.setup.ticks(SHRINK_EVERY_SECONDS)
                outcomes += self._shrink()
        return outcomes

    def _move(self, moves: Mapping[int, str]) -> None:
        claims: dict[Cell, list[Fighter]] = {}
        for player, direction in moves.items():
            fighter = self.fighters[player]
            claims.setdefault(ahead(fighter.cell, direction), []).append(fighter)

        # If several players want the same cell, none of them moves or turns.
        movers: dict[Cell, Fighter] = {}
        for target, claimants in claims.items():
            if len(claimants) == 1:
                fighter = claimants[0]
                fighter.facing = moves[fighter.id]
                if on_board(target, self.size):
                    movers[target] = fighter

        # A player is blocked by one who stays or comes the other way, and then blocks any player behind.
        leaving = {fighter.cell: target for target, fighter in movers.items()}
        stopped = [
            target
            for target, fighter in movers.items()
            if target in self._occupants and leaving.get(target, fighter.cell) == fighter.cell
        ]
        while stopped:
            if follower := movers.pop(stopped.pop(), None):
                stopped.append(follower.cell)

        for fighter in movers.values():
            del self._occupants[fighter.cell]
        for target, fighter in movers.items():
            fighter.cell = target
            self._occupants[target] = fighter

    def _fire(self, shooters: Sequence[int]) -> list[Outcome]:
        killers: dict[int, list[str]] = {}
        for player in shooters:
            shooter = self.fighters[player]
            cells = line_of_fire(shooter.cell, shooter.facing, self.size)
            victims = tuple(self._occupants[cell].id for cell in cells if cell in self._occupants)
            shooter.score += len(victims)
            self.shots.append(Shot(player, self.tick, shooter.cell, shooter.facing, victims))
            for victim in victims:
                killers.setdefault(victim, []).append(shooter.name)

        # Nobody is removed until every shot has landed, so two who shoot each other both score.
        outcomes: list[Outcome] = []
        for victim, names in killers.items():
            ended = Ended(victim, "killed", self.score(victim), f"shot by {' and '.join(names)}")
            outcomes += [*self.leave(victim), ended]
        return outcomes

    def _shrink(self) -> list[Outcome]:
        """Move all four edges inward. Whoever is outside them is pushed to the nearest free cell."""
        margin = max(self.size // 6, 1)
        size = self.size - 2 * margin
        if size < SMALLEST_SIZE or size**2 < 2 * len(self.fighters):
            return []
        is_first, self.size = self.size == self.setup.option(SIZE), size

        def shifted(cell: Cell) -> Cell:
            return cell[0] - margin, cell[1] - margin

        self.shots = deque(shot._replace(origin=clamp(shifted(shot.origin), size)) for shot in self.shots)
        self._occupants = {}
        for fighter in sorted(
            self.fighters.values(), key=lambda each: not on_board(shifted(each.cell), size)
        ):
            fighter.cell = nearest_free(clamp(shifted(fighter.cell), size), size, self._occupants)
            self._occupants[fighter.cell] = fighter
        return [Tell(player, "The board is shrinking.") for player in self.fighters if is_first]
