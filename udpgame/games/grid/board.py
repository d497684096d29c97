"""The board's geometry. x counts from the left and y from the top, both from 0."""

from collections.abc import Container
from functools import lru_cache

from udpgame.games import STEPS

Cell = tuple[int, int]

SHOT_RANGE = 2


def ahead(cell: Cell, facing: str, distance: int = 1) -> Cell:
    dx, dy = STEPS[facing]
    return cell[0] + dx * distance, cell[1] + dy * distance


def on_board(cell: Cell, size: int) -> bool:
    return 0 <= cell[0] < size and 0 <= cell[1] < size


@lru_cache(maxsize=4096)
def line_of_fire(cell: Cell, facing: str, size: int) -> tuple[Cell, ...]:
    cells = (ahead(cell, facing, distance) for distance in range(1, SHOT_RANGE + 1))
    return tuple(cell for cell in cells if on_board(cell, size))


def clamp(cell: Cell, size: int) -> Cell:
    return min(max(cell[0], 0), size - 1), min(max(cell[1], 0), size - 1)


def nearest_free(cell: Cell, size: int, taken: Container[Cell]) -> Cell:
    """The board must have a free cell."""
    x, y = cell
    by_distance = (
        (x + dx, y + side * (distance - abs(dx)))
        for distance in range(2 * size)
        for dx in range(-distance, distance + 1)
        for side in (-1, 1)
    )
    return next(each for each in by_distance if on_board(each, size) and each not in taken)
