"""The map that a client builds from its views. Coordinates are relative to where the player started."""

from collections import deque
from collections.abc import Callable, Iterable

from udpgame.games.maze.codec import Sight
from udpgame.games.maze.layout import PASSAGE, STEPS, Cell, ahead, around


class ExploredMap:
    def __init__(self) -> None:
        self.here: Cell = (0, 0)
        self.cells: dict[Cell, str] = {}
        self.searched: set[Cell] = set()
        """The passages visited since the last gem. The next gem is on none of them."""
        self.sight: Sight | None = None

    def add(self, sight: Sight) -> None:
        """Add a view. In lockstep no move is missed, because each waits for the view of the one before."""
        previous, self.sight = self.sight, sight
        if previous:
            if sight.moves == previous.moves or sight.ended:
                return
            if sight.moves != previous.moves + 1:
                # A slow reader missed a move, so the position is unknown. A wrong map leads into walls.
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
        """Breadth-first search for a route to the nearest other wanted passage. Earlier `moves` win ties."""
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
