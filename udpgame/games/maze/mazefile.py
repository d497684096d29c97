"""Reading a maze from a text file. Each ValueError has a one-line message for the file's author."""

import codecs
import re
import unicodedata
from pathlib import Path

from udpgame.games.maze.layout import MAX_SIDE, PASSAGE, STEPS, WALL, Cell, Layout, ahead

MAX_FILE_BYTES = 5 * MAX_SIDE**2
"""Enough for the largest maze, at four bytes of UTF-8 for each cell."""


def read_maze_file(path: str) -> Layout:
    try:
        with Path(path).expanduser().open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ValueError(f"cannot read {path!r}: {error.strerror}; give the path of a text file") from error
    try:
        return parse_maze(data)
    except ValueError as error:
        raise ValueError(f"{path!r}: {error}") from error


def parse_maze(data: bytes) -> Layout:
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"the file is too large; a maze is at most {MAX_SIDE}x{MAX_SIDE}")
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ValueError("the file is in UTF-16; save it as UTF-8")
    # Any character can be a wall, so a byte that is not UTF-8 is one too.
    lines = re.split(r"\r\n|\r|\n", data.decode("utf-8-sig", "surrogateescape").rstrip("\r\n"))
    layout = Layout(tuple(re.sub(r"[^ -~]", WALL, line) for line in lines))
    if max(layout.width, len(lines)) > MAX_SIDE:
        raise ValueError(f"the drawing is {layout.width}x{len(lines)}; the limit is {MAX_SIDE}x{MAX_SIDE}")
    try:
        _check_passages(layout)
    except ValueError as error:
        raise ValueError(f"{error}{_invisible_wall_hint(lines)}") from None
    return layout


def _invisible_wall_hint(lines: list[str]) -> str:
    """An editor or a web page can turn spaces into walls that still look like passages."""
    for y, line in enumerate(lines):
        if blank := re.search(r"[^\S ]", line):
            name = "tab" if blank[0] == "\t" else unicodedata.name(blank[0], "control character").lower()
            return f". The {name} at {_position((blank.start(), y))} looks blank, but is a wall"
    return ""


def _check_passages(layout: Layout) -> None:
    if not layout.passages:
        end = layout.width - 1, len(layout.rows) - 1
        raise ValueError(f"no passage from line 1, column 1 to {_position(end)}; draw passages with spaces")
    if len(layout.passages) == 1:
        raise ValueError(
            f"{_position(layout.passages[0])} is the only passage; add one for the gem to hide in"
        )
    # Treat the largest region as the maze, so that the error points at the stray space.
    main, *strays = sorted(_regions(layout), key=len, reverse=True)
    if strays:
        x, y = stray = strays[0][0]
        row = layout.rows[y]
        outside = not row[:x].strip(PASSAGE) or not row[x:].strip(PASSAGE)
        advice = (
            "spaces around the drawing are passages too, so delete them" if outside else "join or fill it"
        )
        raise ValueError(
            f"the passage at {_position(stray)} is cut off from the one at {_position(main[0])}; {advice}"
        )


def _regions(layout: Layout) -> list[list[Cell]]:
    """The connected groups of passages. Each list starts with its first cell in reading order."""
    unreached = set(layout.passages)
    regions = []
    for start in layout.passages:
        if start in unreached:
            unreached.remove(start)
            region = [start]
            for cell in region:
                neighbors = unreached.intersection(ahead(cell, move) for move in STEPS)
                unreached -= neighbors
                region += neighbors
            regions.append(region)
    return regions


def _position(cell: Cell) -> str:
    return f"line {cell[1] + 1}, column {max(cell[0], 0) + 1}"
