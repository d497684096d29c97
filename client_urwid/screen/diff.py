"""Turning one frame into the next with few bytes. urwid's own screen would resend every changed row."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

from client_urwid.screen.cells import BLANK, PLAIN, SELECTED, Attribute, Cell, Cells
from udpgame.games import Style

CLEAR = "\x1b[m\x1b[2J"
SHOW_CURSOR = "\x1b[?25h"
HIDE_CURSOR = "\x1b[?25l"
# Plain blue is unreadable on black. White is left as the terminal's own, which shows on any background.
COLOR_CODES = {"red": 31, "green": 32, "yellow": 33, "blue": 94, "magenta": 35, "cyan": 36, "gray": 90}
ASCII_LOOKALIKES = dict(zip("─│┌┐└┘╭╮╰╯┄┆…·█▀▄━▸↑↓", "-|++++++++.:~-###=>^v", strict=True))
SHORTEST_JUMP = len("\x1b[9C")


@dataclass(frozen=True)
class TerminalOptions:
    """What one terminal can show, and what its player asked for."""

    color: bool = True
    unicode: bool = True
    classic: bool = False


class FrameEncoder:
    """Remembers what a terminal shows: its cells, where its cursor is, and its current attribute."""

    def __init__(self, options: TerminalOptions) -> None:
        self._options = options
        self._shown: Cells | None = None
        self._cursor: tuple[int, int] | None = None
        self._at: tuple[int, int] | None = None
        self._attribute: Attribute = PLAIN

    def invalidate(self) -> None:
        """The terminal may show anything now, so the next frame is sent whole."""
        self._shown = None

    def encode(self, frame: Cells, cursor: tuple[int, int] | None = None) -> bytes:
        """The bytes that make the terminal show this frame: none, if it already does."""
        out: list[str] = []
        shown = self._shown
        if shown is None or (shown.cols(), shown.rows()) != (frame.cols(), frame.rows()):
            shown = Cells(frame.cols(), frame.rows())
            self._at, self._attribute, self._cursor = None, PLAIN, None
            out += [HIDE_CURSOR, CLEAR]
        for y, (old, new) in enumerate(zip(shown.lines, frame.lines, strict=True)):
            if old != new:
                for x in [x for x, cell in enumerate(new) if cell != old[x] and cell[0]]:
                    out += [self._move(x, y, new), self._write(x, y, new)]
        if cursor:
            out.append(self._move(*cursor, frame.lines[cursor[1]]))
        if bool(cursor) != bool(self._cursor):
            out.append(SHOW_CURSOR if cursor else HIDE_CURSOR)
        self._shown, self._cursor = frame, cursor
        return "".join(out).encode()

    def _move(self, x: int, y: int, line: list[Cell]) -> str:
        at, self._at = self._at, (x, y)
        if at is None or at[1] != y or at[0] > x:
            return f"\x1b[{y + 1};{x + 1}H"
        gap = x - at[0]
        if gap < SHORTEST_JUMP and self._attribute != SELECTED and line[at[0] : x] == [BLANK] * gap:
            return " " * gap
        return f"\x1b[{gap}C" if gap else ""

    def _write(self, x: int, y: int, line: list[Cell]) -> str:
        text, attribute = cell = line[x]
        wide = x + 1 < len(line) and not line[x + 1][0]
        # Terminals disagree on some widths. An absolute move next keeps the harm to one cell.
        self._at = None if wide or len(text) > 1 or unicodedata.category(text) == "Mc" else (x + 1, y)
        if not self._options.unicode:
            text = _as_ascii(text).ljust(1 + wide, "?")
        if attribute == self._attribute or (cell == BLANK and self._attribute != SELECTED):
            return text
        self._attribute = attribute
        return _select_attribute(attribute, self._options.color) + text


@lru_cache(maxsize=1024)
def _as_ascii(text: str) -> str:
    letter = unicodedata.normalize("NFD", text)[0]
    return letter if letter.isascii() else ASCII_LOOKALIKES.get(letter, "?")


@cache
def _select_attribute(attribute: Attribute, color: bool) -> str:
    if not isinstance(attribute, Style):
        return "\x1b[0;7m"
    codes = [0, *[1] * attribute.bold, *[2] * (attribute.dim or (attribute.color == "gray" and not color))]
    if color and attribute.color in COLOR_CODES:
        codes.append(COLOR_CODES[attribute.color])
    return f"\x1b[{';'.join(map(str, codes))}m"
