"""Tables: columns that line up in a terminal, whatever script the names are in, and CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from udpgame.app.text import text_width
from udpgame.protocol.text import printable


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], numbers: Sequence[str]) -> None:
    """The columns named in `numbers` are aligned to the right."""
    lines = [[printable(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(text_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = []
        for heading, width, text in zip(headings, widths, line, strict=True):
            padding = " " * (width - text_width(text))
            cells.append(padding + text if heading in numbers else text + padding)
        print("  ".join(cells).rstrip())


def csv_text(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(headings)
    for row in rows:
        writer.writerow(_escape_formula(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def _escape_formula(text: str) -> str:
    """A spreadsheet would run a name such as `=cmd()`, and many start a new cell at a semicolon."""
    return re.sub(r"(^|;)(?=[\s\"]*[-=+@＝＋－＠])", r"\1'", printable(text))
