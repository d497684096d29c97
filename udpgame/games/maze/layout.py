"""A maze's walls and passages, and the maze generator. x counts east and y south, both from 0."""

import random
from dataclasses import dataclass
from functools import cached_property

Cell = tuple[int, int]

STEPS = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}
IN_VIEW = {move: 4 + dx + 3 * dy for move, (dx, dy) in STEPS.items()}
"""Where the cell that each step leads to is in a view."""
PASSAGE = " "
WALL = "#"
MAX_SIDE = 512
LOOP_FRACTION = 0.06
"""The fraction of inner walls removed to make loops, so that following one wall does not solve the maze."""


def ahead(cell: Cell, move: str) -> Cell:
    """The cell that a move leads to. For `stay` and `found` it is the same cell."""
    dx, dy = STEPS.get(move, (0, 0))
    return cell[0] + dx, cell[1] + dy


def around(cell: Cell) -> list[Cell]:
    """The 3x3 cells of a view, row by row from north-west to south-east."""
    return [(cell[0] + dx, cell[1] + dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]


@dataclass(frozen=True)
class Layout:
    rows: tuple[str, ...]
    """Printable ASCII. They may differ in length."""

    def at(self, cell: Cell) -> str:
        x, y = cell
        return self.rows[y][x] if 0 <= y < len(self.rows) and 0 <= x < len(self.rows[y]) else WALL

    def view_from(self, cell: Cell) -> str:
        """The 3x3 cells around one that is in the maze."""
        (x, y), rows = cell, self._walled_rows
        return rows[y][x : x + 3] + rows[y + 1][x : x + 3] + rows[y + 2][x : x + 3]

    @cached_property
    def _walled_rows(self) -> tuple[str, ...]:
        """With a border of wall, so that a view never reaches past the end of a row."""
        return tuple((WALL + row).ljust(self.width + 2, WALL) for row in ("", *self.rows, ""))

    @cached_property
    def width(self) -> int:
        return max(map(len, self.rows))

    @cached_property
    def passages(self) -> tuple[Cell, ...]:
        """In reading order."""
        rows = enumerate(self.rows)
        return tuple((x, y) for y, row in rows for x, character in enumerate(row) if character == PASSAGE)


def generate(width: int, height: int, generator: random.Random) -> Layout:
    """Join the cells with odd coordinates into a tree by a random depth-first walk, then add loops."""
    grid = [[WALL] * width for _ in range(height)]
    columns, rows = range(1, width - 1, 2), range(1, height - 1, 2)
    grid[1][1] = PASSAGE
    stack = [(1, 1)]
    while stack:
        x, y = stack[-1]
        directions = [
            (dx, dy)
            for dx, dy in STEPS.values()
            if x + 2 * dx in columns and y + 2 * dy in rows and grid[y + 2 * dy][x + 2 * dx] == WALL
        ]
        if directions:
            dx, dy = generator.choice(directions)
            grid[y + dy][x + dx] = grid[y + 2 * dy][x + 2 * dx] = PASSAGE
            stack.append((x + 2 * dx, y + 2 * dy))
        else:
            stack.pop()

    between = [(x - 1, y) for y in rows for x in columns[1:]] + [
        (x, y - 1) for y in rows[1:] for x in columns
    ]
    standing = [(x, y) for x, y in between if grid[y][x] == WALL]
    for x, y in generator.sample(standing, max(1, round(LOOP_FRACTION * len(standing)))):
        grid[y][x] = PASSAGE
    return Layout(tuple(map("".join, grid)))
