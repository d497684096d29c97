"""The reference solutions to both challenges. They know only what their own views have shown."""

import random
from collections import deque

from udpgame.games import Moment
from udpgame.games.maze.chart import Chart
from udpgame.games.maze.codec import MazeView, Sight
from udpgame.games.maze.layout import STEPS
from udpgame.games.maze.rules import GEMS_WANTED


class GemHunter:
    """Challenge 1: always make for the nearest passage not stood on since the last gem."""

    def __init__(self, generator: random.Random) -> None:
        self._preference = generator.sample(list(STEPS), len(STEPS))
        self._chart = Chart()
        self._route: deque[str] = deque()

    def __call__(self, moment: Moment[MazeView]) -> str | None:
        if not isinstance(sight := moment.view, Sight):
            return None
        self._chart.add(sight)
        return None if moment.pending or sight.ended else self._choose(sight)

    def _choose(self, sight: Sight) -> str | None:
        # A route crosses only searched cells, so no gem can turn up before its end and outdate it.
        if not self._route:
            self._route += self._chart.route(lambda cell: cell not in self._chart.searched, self._preference)
        return self._route.popleft() if self._route else "stay"


class Teammate(GemHunter):
    """Challenge 1, then 2: chart the whole maze, and wait on its first passage in reading order.

    That is the same cell wherever a client started. Clients cannot see each other, so the one thing
    that they share is `team`, the list in which each looks up whether the others have arrived.
    """

    def __init__(self, generator: random.Random, team: list["Teammate"]) -> None:
        super().__init__(generator)
        self._arrived = False
        self._team = team
        team.append(self)

    def _choose(self, sight: Sight) -> str | None:
        chart, leads = self._chart, self is self._team[0]
        if leads and sight.gems < GEMS_WANTED:
            return super()._choose(sight)
        if not self._route and not self._arrived:
            self._route += chart.route(chart.borders_unknown, self._preference) or self._route_to_meeting()
            self._arrived = not self._route
        if self._route:
            return self._route.popleft()
        return "found" if leads and not sight.met and all(mate._arrived for mate in self._team) else None

    def _route_to_meeting(self) -> list[str]:
        first = min(filter(self._chart.is_passage, self._chart.cells), key=lambda cell: cell[::-1])
        return self._chart.route(lambda cell: cell == first)
