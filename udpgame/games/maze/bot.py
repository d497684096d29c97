"""The reference solutions to both challenges. They use only what their own views have shown."""

import random
from collections import deque

from udpgame.games import Moment
from udpgame.games.maze.codec import MazeView, Sight
from udpgame.games.maze.explored import ExploredMap
from udpgame.games.maze.layout import STEPS
from udpgame.games.maze.rules import GEMS_WANTED


class GemHunter:
    """Challenge 1: always walk to the nearest passage that was not visited since the last gem."""

    def __init__(self, generator: random.Random) -> None:
        self._explored = ExploredMap(generator.sample(list(STEPS), len(STEPS)))
        self._route: deque[str] = deque()

    def __call__(self, moment: Moment[MazeView]) -> str | None:
        if not isinstance(sight := moment.view, Sight):
            return None
        self._explored.add(sight)
        return None if moment.pending or sight.ended else self._choose(sight)

    def _choose(self, sight: Sight) -> str | None:
        # A route crosses only searched cells, so no gem is found on the way and it stays valid to its end.
        if not self._route:
            searched = self._explored.searched
            self._route += self._explored.route(lambda cell: cell not in searched)
        return self._route.popleft() if self._route else "stay"


class Teammate(GemHunter):
    """Challenge 1, then 2: map the whole maze, and wait on its first passage in reading order.

    That is the same cell wherever a client started. Clients cannot see each other in the maze, so they
    share the list `team`, in which each checks whether the others have arrived.
    """

    def __init__(self, generator: random.Random, team: list["Teammate"]) -> None:
        super().__init__(generator)
        self._arrived = False
        self._team = team
        team.append(self)

    def _choose(self, sight: Sight) -> str | None:
        explored, leads = self._explored, self is self._team[0]
        if leads and sight.gems < GEMS_WANTED:
            return super()._choose(sight)
        if not self._route and not self._arrived:
            to_unknown = explored.route(explored.borders_unknown)
            self._route += to_unknown or self._route_to_meeting()
            self._arrived = not self._route
        if self._route:
            return self._route.popleft()
        return "found" if leads and not sight.met and all(mate._arrived for mate in self._team) else None

    def _route_to_meeting(self) -> list[str]:
        first = min(filter(self._explored.is_passage, self._explored.cells), key=lambda cell: cell[::-1])
        return self._explored.route(lambda cell: cell == first)
