"""A maze's walls and passages, and how to make one up. x counts east and y south, both from 0."""

import random
from dataclasses import dataclass
from functools import cached_property

Cell = tuple[int, int]

STEPS = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}
PASSAGE = " "
WALL = "#"
MAX_SIDE = 512
LOOP_SHARE = 0.06
"""Of the inner walls that a tree leaves, the share knocked through: enough to defeat a hand on the wall."""


def ahead(cell: Cell, move: str) -> Cell:
    """Where a move leads. One that is no step leads nowhere else."""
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
        return "".join(map(self.at, around(cell)))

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
    trail = [(1, 1)]
    while trail:
        x, y = trail[-1]
        ways = [
            (dx, dy)
            for dx, dy in STEPS.values()
            if x + 2 * dx in columns and y + 2 * dy in rows and grid[y + 2 * dy][x + 2 * dx] == WALL
        ]
        if ways:
            dx, dy = generator.choice(ways)
            grid[y + dy][x + dx] = grid[y + 2 * dy][x + 2 * dx] = PASSAGE
            trail.append((x + 2 * dx, y + 2 * dy))
        else:
            trail.pop()

    between = [(x - 1, y) for y in rows for x in columns[1:]] + [
        (x, y - 1) for y in rows[1:] for x in columns
    ]
    standing = [(x, y) for x, y in between if grid[y][x] == WALL]
    for x, y in generator.sample(standing, max(1, round(LOOP_SHARE * len(standing)))):
        grid[y][x] = PASSAGE
    return Layout(tuple(map("".join, grid)))
