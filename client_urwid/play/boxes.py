"""Frames, and boxes of text."""

from collections.abc import Sequence

from client_urwid.play.world import Camera
from client_urwid.screen.cells import BLANK, PLAIN, Cell, Cells, cut
from udpgame.displays.text import DIM
from udpgame.games import Style

WALL = Style("gray")


def draw_frame(screen: Cells, left: int, top: int, world: Cells, camera: Camera, classic: bool) -> None:
    """The world in its frame. A side beyond which the world goes on is dotted, since it is no wall."""
    corners = [(corner, WALL) for corner in ("++++" if classic else "┌┐└┘")]
    across, down = ("--", "||") if classic else ("─┄", "│┆")

    def side(strokes: str, is_open: bool) -> Cell:
        return strokes[is_open], DIM if is_open else WALL

    west, east = side(down, camera.x.more_before), side(down, camera.x.more_after)
    north, south = side(across, camera.y.more_before), side(across, camera.y.more_after)
    screen.put(left, top, [corners[0], *[north] * world.cols(), corners[1]])
    for y, line in enumerate(world.lines, top + 1):
        screen.put(left, y, [west, *line, east])
    screen.put(left, top + world.rows() + 1, [corners[2], *[south] * world.cols(), corners[3]])


def draw_box(screen: Cells, middle: int, top: int, lines: Sequence[Sequence[Cell]], classic: bool) -> None:
    """Centred lines in a box, as near to the column `middle` as the screen allows."""
    *corners, across, down = [(stroke, PLAIN) for stroke in ("++++-|" if classic else "╭╮╰╯─│")]
    width = max(map(len, lines)) + 2
    left = max(min(middle - width // 2 - 1, screen.cols() - width - 2), 0)
    screen.put(left, top, [corners[0], *[across] * width, corners[1]])
    for y, line in enumerate(lines, top + 1):
        before = (width - len(line)) // 2
        screen.put(left, y, [down, *[BLANK] * before, *line, *[BLANK] * (width - len(line) - before), down])
    screen.put(left, top + len(lines) + 1, [corners[2], *[across] * width, corners[3]])


def wrap(cells: Sequence[Cell], width: int) -> list[list[Cell]]:
    """Break a line at blanks where it has them, and never within a wide character."""
    lines = []
    while len(cells) > width:
        blanks = (x for x in range(width, 0, -1) if cells[x] == BLANK)
        end = next(blanks, width if cells[width][0] or width == 1 else width - 1)
        lines.append(cut(cells, 0, end))
        cells = cells[end + (cells[end] == BLANK) :]
    return [*lines, list(cells)]
