"""Text on a grid of cells, as in a terminal, because games line up their panels by counting characters."""

import warnings
from collections.abc import Iterator
from functools import lru_cache

import pygame

from udpgame.app.text import columns, length
from udpgame.displays.window.palette import WORLD, color_of
from udpgame.games import Line, Span, Style
from udpgame.protocol.text import printable

FONTS = "dejavusansmono,menlo,consolas,liberationmono,notosansmono,ubuntumono,couriernew"
WIDE_FONTS = "notosansmonocjksc,notosanscjksc,wenquanyimicrohei,pingfangsc,hiraginosansgb,arialunicodems"
FONT_SHARE = 0.8
# Block characters are drawn as rectangles, so that gauges have no gaps in any font: (top, height, opacity).
BLOCKS = {"█": (0, 1, 255), "▀": (0, 0.5, 255), "▄": (0.5, 0.5, 255), "▒": (0, 1, 128), "░": (0, 1, 64)}


def shorten(line: Line, room: int) -> Line:
    if length(line) <= room:
        return line
    kept: list[Span] = []
    for span in _letters(line):
        if (room := room - columns(span.text)) < 1:
            return (*kept, Span("…", span.style))
        kept.append(span)
    return tuple(kept)


def wrap(line: Line, room: int) -> list[Line]:
    """The line broken at spaces, or anywhere in a word that is too long."""
    if length(line) <= room:
        return [line]
    rows: list[list[Span]] = [[]]
    for span in _letters(line):
        if (row := rows[-1]) and length((*row, span)) > room:
            cut = next((i + 1 for i in reversed(range(len(row))) if row[i].text == " "), len(row))
            rows[-1:] = row[:cut], row[cut:]
        rows[-1].append(span)
    return [tuple(row) for row in rows]


def _letters(line: Line) -> Iterator[Span]:
    return (Span(character, span.style) for span in line for character in span.text)


class Font:
    """One size of text. A cell is twice as tall as it is wide."""

    def __init__(self, row: int) -> None:
        self.row = row
        self.column = max(row // 2, 1)
        self.render = lru_cache(maxsize=256)(self._render)
        self.outlined = lru_cache(maxsize=256)(self._outlined)
        self._glyph = lru_cache(maxsize=1024)(self._draw_glyph)

    def put(self, surface: pygame.Surface, line: Line, **anchor: tuple[float, float]) -> pygame.Rect:
        """Draw a line, placed as a Rect would be: topleft=, center=, midright= and so on."""
        image = self.render(line)
        surface.blit(image, area := image.get_rect(**anchor))
        return area

    def _render(self, line: Line) -> pygame.Surface:
        image = pygame.Surface((length(line) * self.column, self.row), pygame.SRCALPHA)
        x = previous = 0
        for character, style in _letters(line):
            if width := columns(character) * self.column:
                previous = width
            x += width
            glyph = self._glyph(printable(character), style)
            image.blit(glyph, glyph.get_rect(center=(x - previous // 2, self.row // 2)))
        return image

    def _outlined(self, line: Line) -> pygame.Surface:
        """With a dark edge, to be read against anything."""
        image, edge = self.render(line), max(self.row // 12, 1)
        shadow = image.copy()
        shadow.fill(WORLD, special_flags=pygame.BLEND_RGB_MULT)
        result = pygame.Surface(image.get_rect().inflate(2 * edge, 2 * edge).size, pygame.SRCALPHA)
        result.fblits([(shadow, (x * edge, y * edge)) for x in range(3) for y in range(3)])
        result.blit(image, (edge, edge))
        return result

    def _draw_glyph(self, character: str, style: Style) -> pygame.Surface:
        if character in BLOCKS:
            top, height, opacity = BLOCKS[character]
            block = pygame.Surface((self.column, self.row), pygame.SRCALPHA)
            block.fill((*color_of(style), opacity), (0, top * self.row, self.column, height * self.row))
            return block
        names = WIDE_FONTS if columns(character) == 2 else FONTS
        font = _system_font(names, round(self.row * FONT_SHARE), style.bold)
        if not font.size(character)[0]:  # Such as a soft hyphen. pygame refuses to render it.
            return pygame.Surface((0, 0))
        return font.render(character, True, color_of(style))


@lru_cache(maxsize=8)
def font_of_height(row: int) -> Font:
    return Font(row)


@lru_cache(maxsize=32)
def _system_font(names: str, size: int, bold: bool) -> pygame.Font:
    with warnings.catch_warnings(action="ignore"):  # If none is installed, pygame uses its own.
        return pygame.font.SysFont(f"{names},{FONTS}", size, bold)
