"""Columns that line up in a terminal, whatever script the names are in."""

from collections.abc import Iterable, Sequence

from udpgame.app.text import columns
from udpgame.protocol.text import printable


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], numbers: Sequence[str]) -> None:
    """The columns named in `numbers` are aligned to the right."""
    lines = [[printable(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for heading, width, text in zip(headings, widths, line, strict=True):
            padding = " " * (width - _width(text))
            cells.append(padding + text if heading in numbers else text + padding)
        print("  ".join(cells).rstrip())


def _width(text: str) -> int:
    return sum(map(columns, text))
