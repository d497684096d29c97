"""The board's geometry. x counts from the left and y from the top, both from 0."""

from udpgame.games import STEPS

Cell = tuple[int, int]

SHOT_RANGE = 2


def ahead(cell: Cell, facing: str, distance: int = 1) -> Cell:
    dx, dy = STEPS[facing]
    return cell[0] + dx * distance, cell[1] + dy * distance


def on_board(cell: Cell, size: int) -> bool:
    return 0 <= cell[0] < size and 0 <= cell[1] < size


def line_of_fire(cell: Cell, facing: str, size: int) -> tuple[Cell, ...]:
    cells = (ahead(cell, facing, distance) for distance in range(1, SHOT_RANGE + 1))
    return tuple(cell for cell in cells if on_board(cell, size))
