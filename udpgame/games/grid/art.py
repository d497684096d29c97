"""grid's text art. In a large terminal a cell is `zoom` rows high, and twice as many columns wide."""

from functools import cache

from udpgame.games import Viewport

GLYPHS = {"up": "^", "down": "v", "left": "<", "right": ">"}
USUAL_SIZE = 16
QUADRANTS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
"""By which quarters are filled: 1 is the top left, 2 the top right, 4 and 8 those below."""


def zoom_for(size: int, viewport: Viewport) -> int:
    """A small board gets cells no larger than the usual board would."""
    if viewport.classic or viewport.pixels:
        return 1
    return max(min(viewport.rows, viewport.columns // 2) // max(size, USUAL_SIZE), 1)


@cache
def player_art(facing: str, zoom: int, unicode: bool) -> tuple[str, ...]:
    """One glyph, or a triangle that fills the cell."""
    if zoom == 1:
        return (GLYPHS[facing],)

    def is_filled(quarter_x: int, quarter_y: int) -> bool:
        x, y = (quarter_x + 0.5) / (4 * zoom), (quarter_y + 0.5) / (2 * zoom)
        from_tip, sideways = {"up": (y, x), "down": (1 - y, x), "left": (x, y), "right": (1 - x, y)}[facing]
        return abs(sideways - 0.5) <= from_tip / 2 + 0.07

    def character(column: int, row: int) -> str:
        filled = sum(is_filled(2 * column + bit % 2, 2 * row + bit // 2) << bit for bit in range(4))
        return QUADRANTS[filled] if unicode else GLYPHS[facing] if filled.bit_count() > 2 else " "

    return tuple("".join(character(column, row) for column in range(2 * zoom)) for row in range(zoom))


def shot_art(facing: str, zoom: int, classic: bool) -> tuple[str, ...]:
    """An unbroken line through the middle of its cells."""
    thickness = 2 - zoom % 2
    if facing in ("left", "right"):
        return ("o" if classic else "oo" * zoom,) * thickness
    return ("o" * min(zoom, 2),) * zoom
