"""The map that a player can make from its views, by dead reckoning from where it started."""

from collections import deque
from collections.abc import Callable, Iterable

from udpgame.games.maze.codec import Sight
from udpgame.games.maze.layout import PASSAGE, STEPS, Cell, ahead, around


class Chart:
    def __init__(self) -> None:
        self.here: Cell = (0, 0)
        self.cells: dict[Cell, str] = {}
        self.searched: set[Cell] = set()
        """The passages stood on since the last gem. The next one lies on some other."""
        self.sight: Sight | None = None

    def add(self, sight: Sight) -> None:
        """Take in a view. In lockstep none is skipped, as each move waits for the view of the last."""
        previous, self.sight = self.sight, sight
        if previous:
            if sight.moves == previous.moves or sight.ended:
                return
            if sight.moves != previous.moves + 1:
                # A reader too slow for its views has lost its place, and a wrong map would be fatal.
                self.cells.clear()
                self.searched.clear()
            if sight.gems != previous.gems:
                self.searched.clear()
            self.here = ahead(self.here, sight.last_move)
        self.cells.update(zip(around(self.here), sight.cells, strict=True))
        self.searched.add(self.here)

    def is_passage(self, cell: Cell) -> bool:
        return self.cells.get(cell) == PASSAGE

    def borders_unknown(self, cell: Cell) -> bool:
        return any(ahead(cell, move) not in self.cells for move in STEPS)

    def route(self, wanted: Callable[[Cell], bool], moves: Iterable[str] = STEPS) -> list[str]:
        """The moves to the nearest other passage that is wanted, or none. Earlier `moves` win ties."""
        moves = tuple(moves)
        came_by: dict[Cell, tuple[Cell, str] | None] = {self.here: None}
        frontier = deque([self.here])
        while frontier:
            cell = frontier.popleft()
            if cell != self.here and wanted(cell):
                route = []
                while link := came_by[cell]:
                    cell, move = link
                    route.append(move)
                return route[::-1]
            for move in moves:
                if (neighbor := ahead(cell, move)) not in came_by and self.is_passage(neighbor):
                    came_by[neighbor] = cell, move
                    frontier.append(neighbor)
        return []
