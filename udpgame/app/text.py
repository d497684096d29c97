"""Text as every display writes it: styles, widths, scores and times."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from udpgame.games import Line, Span, Style
from udpgame.protocol.messages import Row

BOLD = Style(bold=True)
DIM = Style(dim=True)
ACCENT = Style("cyan", bold=True)
WARNING = Style("yellow", bold=True)
ALARM = Style("red", bold=True)


def columns(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def text_width(text: str) -> int:
    return sum(map(columns, text))


@lru_cache(maxsize=4096)
def length(line: Line) -> int:
    return sum(columns(character) for span in line for character in span.text)


def align(rows: Sequence[Sequence[Span]]) -> list[Line]:
    """A table as lines of fixed-width text. Each span of a row is one cell."""
    widths = [max(length((cell,)) for cell in column) + 2 for column in zip(*rows, strict=True)]

    def pad(cell: Span, width: int) -> Span:
        return Span(cell.text + " " * (width - length((cell,))), cell.style)

    return [(*map(pad, row[:-1], widths), row[-1]) for row in rows]


def plural(count: object, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def score_text(score: object) -> str:
    """A row from a server can hold anything in place of a number."""
    return f"{score:.10g}" if isinstance(score, int | float) else "?"


def ranking(rows: Sequence[Row]) -> tuple[Line, ...]:
    """High scores or a tally, with one line for each name."""
    scores = [score_text(row.get("score")) for row in rows]
    width = max([3, *map(len, scores)])
    return tuple(
        (Span(score.rjust(width), BOLD), Span(f" {row.get('name', '')}"))
        for score, row in zip(scores, rows, strict=True)
    )


def duration_text(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
