"""Drawing a filled circle on a terminal, where a cell is two square pixels, one above the other."""

import math

HALF_BLOCKS = " ▀▄█"
ASCII_BLOCKS = ' "o#'


def disc_art(centre: complex, radius: float, scale: float, unicode: bool) -> tuple[str, ...]:
    """Art for a disc in the world, at `scale` columns a unit, accurate to half a cell."""
    x, y, reach = (centre.real + 0.5) * scale, (centre.imag + 0.5) * scale, radius * scale
    # An odd number of pixels across. Much less than 0.4 leaves a spike on each side; more squares it off.
    reach = math.floor(reach) + 0.4
    columns, rows = math.ceil(2 * reach) + 1, math.ceil(reach) + 1
    # Where a display will put art of this size. Drawing from there lets the disc move by half a row.
    left, top = math.ceil(x - columns / 2 - 0.5), math.ceil(y / 2 - rows / 2 - 0.5)
    blocks = HALF_BLOCKS if unicode else ASCII_BLOCKS
    # Centring the disc on a pixel keeps its outline the same as it moves.
    middle = math.floor(x), math.floor(y)

    def inside(column: int, half_row: int) -> bool:
        return math.dist((column, half_row), middle) <= reach

    return tuple(
        "".join(blocks[inside(c, 2 * r) + 2 * inside(c, 2 * r + 1)] for c in range(left, left + columns))
        for r in range(top, top + rows)
    )
