"""One tick of maze: everyone moves, then each "found" is checked."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from udpgame.games import (
    Action,
    Ended,
    Option,
    Outcome,
    Player,
    Refusal,
    Result,
    Rules,
    Setup,
    Tell,
    switch,
    whole,
)
from udpgame.games.maze.layout import IN_VIEW, MAX_SIDE, PASSAGE, STEPS, Cell, Layout, ahead, generate
from udpgame.games.maze.mazefile import read_maze_file

MOVES = (*STEPS, "stay", "found")
SYNONYMS = {"up": "north", "down": "south", "left": "west", "right": "east"}
"""So that a script can steer with the same words as in the other games."""
GEMS_WANTED = 10
POINTS = {1: 0.2, 2: 0.3}
MIN_SIDE = 5


def parse_size(text: str) -> tuple[int, int]:
    try:
        width, height = map(whole(MIN_SIDE, MAX_SIDE), text.lower().replace("×", "x").split("x"))
    except ValueError:
        raise ValueError(f"expected WIDTHxHEIGHT, each from {MIN_SIDE} to {MAX_SIDE}, not {text!r}") from None
    return width, height


SIZE = Option("size", (61, 31), parse_size, "WIDTHxHEIGHT of a generated maze")
FILE: Option[Layout | None] = Option("file", None, read_maze_file, "a text file to read the maze from")
SPECTATORS = Option("spectators", False, switch, "whether spectators, who see everything, are allowed")


@dataclass(slots=True)
class Walker:
    player: Player
    generator: random.Random
    cell: Cell
    gem: Cell
    view: str
    gems: int = 0
    moves: int = 0
    last_move: str = "stay"
    met: bool = False
    """Has completed challenge 2."""
    ended: bool = False

    @property
    def team(self) -> tuple[str, str]:
        return self.player.name, self.player.token


class MazeRules(Rules):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.layout = setup.option(FILE) or _generated(setup.seed, setup.option(SIZE))
        self.walkers: dict[int, Walker] = {}
        self.just_ended: dict[int, Walker] = {}
        """Kept for one tick, for their last snapshot."""
        self._new_players: list[Player] = []

    def admit(self, player: Player) -> None:
        generator = self.setup.generator(f"join {player.id}")
        cell, gem = generator.sample(self.layout.passages, 2)
        self.walkers[player.id] = Walker(player, generator, cell, gem, self.layout.view_from(cell))
        self._new_players.append(player)

    def admit_spectator(self) -> None:
        if not self.setup.option(SPECTATORS):
            raise Refusal(
                "this maze is secret; its operator can allow watching with --set maze.spectators=true"
            )

    def leave(self, player: int) -> list[Outcome]:
        del self.walkers[player]
        return []

    def score(self, player: int) -> int:
        return self.walkers[player].gems

    def step(self, tick: int, commands: Mapping[int, Sequence[Action]]) -> list[Outcome]:
        self.just_ended.clear()
        outcomes = self._welcome_new_players() if self._new_players else []
        claimants: dict[tuple[str, str], Walker] = {}
        for player, actions in commands.items():
            walker, move = self.walkers[player], actions[-1].name
            walker.moves += 1
            walker.last_move = SYNONYMS.get(move, move)
            if walker.last_move in STEPS:
                outcomes += self._walk(walker)
            elif walker.last_move == "found":
                claimants[walker.team] = walker
        for claimant in claimants.values():
            outcomes += self._check_found(claimant)
        return outcomes

    def _welcome_new_players(self) -> list[Outcome]:
        players, self._new_players = self._new_players, []
        return [
            Tell(player.id, f"Welcome, {player.name}. Find {GEMS_WANTED} hidden gems, and mind the walls.")
            for player in players
            if player.id in self.walkers
        ]

    def _walk(self, walker: Walker) -> list[Outcome]:
        if walker.view[IN_VIEW[walker.last_move]] != PASSAGE:
            return [self._end(walker, f"walked {walker.last_move} into a wall")]
        walker.cell = ahead(walker.cell, walker.last_move)
        walker.view = self.layout.view_from(walker.cell)
        if walker.cell != walker.gem:
            return []
        walker.gems += 1
        while walker.gem == walker.cell:
            walker.gem = walker.generator.choice(self.layout.passages)
        return _credit(walker, 1, f"{GEMS_WANTED} gems") if walker.gems == GEMS_WANTED else []

    def _check_found(self, claimant: Walker) -> list[Outcome]:
        team = [walker for walker in self.walkers.values() if walker.team == claimant.team]
        if len(team) == 1:
            return [self._end(claimant, 'said "found" with no other client of the same name in the maze')]
        if any(walker.cell != claimant.cell for walker in team):
            detail = f'"found" was said while the {len(team)} clients of this name were not on one cell'
            return [self._end(walker, detail) for walker in team]
        outcomes: list[Outcome] = []
        for walker in team:
            if not walker.met:
                walker.met = True
                outcomes += _credit(walker, 2, f"{len(team)} clients on one cell")
        return outcomes

    def _end(self, walker: Walker, detail: str) -> Ended:
        walker.ended = True
        self.just_ended[walker.player.id] = self.walkers.pop(walker.player.id)
        return Ended(walker.player.id, "killed", walker.gems, detail)


@lru_cache(maxsize=4)
def _generated(seed: str, size: tuple[int, int]) -> Layout:
    """Cached, because the same room closes and reopens each time a lone bot dies and rejoins."""
    return generate(*size, Setup(seed, period=0).generator("layout"))


def _credit(walker: Walker, challenge: int, achievement: str) -> list[Outcome]:
    return [
        Result(walker.player.id, POINTS[challenge], f"challenge {challenge}"),
        Tell(
            walker.player.id,
            f"Challenge {challenge} completed: {achievement}. It is worth {POINTS[challenge]} points.",
        ),
    ]
