"""A screenful of character cells: a frame buffer for a terminal."""

import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Final, Literal, cast

import urwid

from udpgame.app.text import DIM, columns
from udpgame.games import Span, Style
from udpgame.protocol.text import without_invisible

SELECTED: Final = "selected"
Attribute = Style | Literal["selected"]
Cell = tuple[str, Attribute]
"""A character with its combining marks. The right half of a wide character is the empty string."""

PLAIN = Style()
BLANK: Cell = (" ", PLAIN)

# Variation selectors and skin tones change an emoji's width in some terminals and not in others.
EMOJI_MODIFIERS = frozenset(map(chr, [*range(0xFE00, 0xFE10), *range(0x1F3FB, 0x1F400)]))
UNPRINTABLE_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
WIDE_IN_GLIBC = frozenset(map(chr, [*range(0x3248, 0x3250), *range(0x4DC0, 0x4E00)]))
CHANGED_IN_UNICODE_16 = frozenset(
    map(chr, [*range(0x2630, 0x2638), *range(0x268A, 0x2690), 0x1171E, *range(0x1D300, 0x1D377)])
)
"""Their width in a terminal depends on its age."""


def without_controls(text: str) -> str:
    """The text without whatever could command a terminal, reorder a line or join two characters.

    A character on whose width terminals disagree becomes a ?, because it would shift the rest of its row.
    """
    return "".join(
        character if character.isascii() or _has_agreed_width(character) else "?"
        for character in without_invisible(text.replace("\u2800", " "))
        if character not in EMOJI_MODIFIERS and unicodedata.category(character) not in UNPRINTABLE_CATEGORIES
    )


@lru_cache(maxsize=4096)
def _has_agreed_width(character: str) -> bool:
    category = unicodedata.category(character)
    if category == "Cn":  # Unassigned, or newer than this Python.
        return False
    if character in WIDE_IN_GLIBC or character in CHANGED_IN_UNICODE_16:
        return False
    # urwid gives no column to a spacing mark, such as a Hindi vowel sign. Most terminals give it one.
    return columns(character) == (1 if category == "Mc" else urwid.calc_width(character, 0, 1))


@lru_cache(maxsize=4096)
def cells_of(text: str, attribute: Attribute = PLAIN) -> tuple[Cell, ...]:
    cells: list[Cell] = []
    for character in without_controls(text):
        width = 1 if character.isascii() else columns(character)
        if character in " \xa0":
            cells.append((" ", attribute) if attribute == SELECTED else BLANK)
        elif width:
            cells += [(character, attribute), ("", attribute)][:width]
        elif cells:
            base = -1 if cells[-1][0] else -2
            cells[base] = (cells[base][0] + character, attribute)
    return tuple(cells)


def line_cells(line: Iterable[Span]) -> list[Cell]:
    return [cell for text, style in line for cell in cells_of(text, style)]


def cut(cells: Sequence[Cell], start: int, stop: int) -> list[Cell]:
    """A slice in which half a wide character, at either end, becomes a blank."""
    part = list(cells[start:stop])
    if part and not part[0][0]:
        part[0] = BLANK
    if part and stop < len(cells) and not cells[stop][0]:
        part[-1] = BLANK
    return part


def shorten(cells: Sequence[Cell], width: int) -> list[Cell]:
    if len(cells) <= width or width < 2:
        return cut(cells, 0, max(width, 0))
    return [*cut(cells, 0, width - 1), ("…", DIM)]


def wrap(cells: Sequence[Cell], width: int) -> list[list[Cell]]:
    """Break a line at blanks where it has them, and never within a wide character."""
    lines = []
    while len(cells) > width:
        blanks = (x for x in range(width, 0, -1) if cells[x] == BLANK)
        end = next(blanks, width if cells[width][0] or width == 1 else width - 1)
        lines.append(cut(cells, 0, end))
        cells = cells[end + (cells[end] == BLANK) :]
    return [*lines, list(cells)]


class Cells(urwid.Canvas):
    """An urwid canvas that can be drawn on anywhere, and is compared without being converted."""

    def __init__(self, columns: int, rows: int) -> None:
        super().__init__()
        self._columns = columns
        self.lines = [[BLANK] * columns for _ in range(rows)]

    @classmethod
    def of(cls, canvas: urwid.Canvas) -> "Cells":
        if isinstance(canvas, Cells):
            return canvas
        cells = cls(canvas.cols(), canvas.rows())
        for y, runs in enumerate(canvas.content()):
            pieces = (
                cells_of(text.decode(), cast(Attribute, attribute or PLAIN)) for attribute, _, text in runs
            )
            cells.put(0, y, [cell for piece in pieces for cell in piece])
        return cells

    def put(self, x: int, y: int, cells: Sequence[Cell]) -> None:
        """Overwrite part of a row. What falls outside is dropped."""
        if not 0 <= y < len(self.lines):
            return
        if x < 0 or x + len(cells) > self._columns:
            cells, x = cut(cells, max(-x, 0), max(self._columns - x, 0)), max(x, 0)
        if not cells:
            return
        line, end = self.lines[y], x + len(cells)
        if not line[x][0]:
            line[x - 1] = BLANK
        if end < self._columns and not line[end][0]:
            line[end] = BLANK
        line[x:end] = cells

    def cols(self) -> int:
        return self._columns

    def rows(self) -> int:
        return len(self.lines)

    def content(
        self,
        trim_left: int = 0,
        trim_top: int = 0,
        cols: int = 0,
        rows: int = 0,
        attr: Mapping[Hashable, Hashable] | None = None,
    ) -> Iterator[list[tuple[Hashable, Literal["0", "U"] | None, bytes]]]:
        """The form in which urwid combines canvases, as when a dialog lies over a game."""
        for line in self.lines[trim_top : trim_top + (rows or self.rows())]:
            runs = groupby(cut(line, trim_left, trim_left + (cols or self._columns)), key=itemgetter(1))
            yield [(attribute, None, "".join(text for text, _ in run).encode()) for attribute, run in runs]
