"""The map that a client builds from its views. Coordinates are relative to where the player started."""

from collections.abc import Callable, Iterable

from udpgame.games.maze.codec import Sight
from udpgame.games.maze.layout import PASSAGE, STEPS, Cell, ahead, around


class ExploredMap:
    """Between routes of equal length, the earlier of `moves` wins."""

    def __init__(self, moves: Iterable[str] = STEPS) -> None:
        self.here: Cell = (0, 0)
        self.cells: dict[Cell, str] = {}
        self.searched: set[Cell] = set()
        """The passages visited since the last gem. The next gem is on none of them."""
        self.sight: Sight | None = None
        self._moves = tuple(moves)
        self._exits: dict[Cell, list[tuple[str, Cell]]] = {}
        """From each passage that has been visited."""

    def add(self, sight: Sight) -> None:
        """Add a view. In lockstep no move is missed, because each waits for the view of the one before."""
        previous, self.sight = self.sight, sight
        if previous:
            if sight.moves == previous.moves or sight.ended:
                return
            if sight.moves != previous.moves + 1:
                # A slow reader missed a move, so the position is unknown. A wrong map leads into walls.
                self.cells.clear()
                self._exits.clear()
                self.searched.clear()
            if sight.gems != previous.gems:
                self.searched.clear()
            self.here = ahead(self.here, sight.last_move)
        if self.here not in self._exits:
            self.cells.update(zip(around(self.here), sight.cells, strict=True))
            self._exits[self.here] = self._find_exits(self.here)
        self.searched.add(self.here)

    def is_passage(self, cell: Cell) -> bool:
        return self.cells.get(cell) == PASSAGE

    def borders_unknown(self, cell: Cell) -> bool:
        return any(ahead(cell, move) not in self.cells for move in STEPS)

    def route(self, wanted: Callable[[Cell], bool]) -> list[str]:
        """Breadth-first search for a route to the nearest other wanted passage."""
        came_by: dict[Cell, tuple[Cell, str] | None] = {self.here: None}
        queue = [self.here]
        for cell in queue:
            for move, neighbor in self._exits.get(cell) or self._find_exits(cell):
                if neighbor not in came_by:
                    came_by[neighbor] = cell, move
                    if wanted(neighbor):
                        return _moves_to(neighbor, came_by)
                    queue.append(neighbor)
        return []

    def _find_exits(self, cell: Cell) -> list[tuple[str, Cell]]:
        return [(move, neighbor) for move in self._moves if self.is_passage(neighbor := ahead(cell, move))]


def _moves_to(cell: Cell, came_by: dict[Cell, tuple[Cell, str] | None]) -> list[str]:
    moves = []
    while link := came_by[cell]:
        cell, move = link
        moves.append(move)
    return moves[::-1]
