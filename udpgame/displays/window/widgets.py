"""The parts that games and menus are both drawn with: the header, the footer, cards, panels and boxes."""

from collections.abc import Callable, Sequence
from typing import Any

import pygame

from udpgame.app.content import Hint, fit_panels
from udpgame.app.interface import Page
from udpgame.app.text import ACCENT, DIM, length
from udpgame.displays.window import palette
from udpgame.displays.window.font import font_of_height, shorten, wrap
from udpgame.games import Line, Panel, Span

COLUMNS, ROWS = 90, 28
"""Text grows with the window, so that about this much always fits."""
BAR_ROWS = 2
PANEL_COLUMNS = 26
BOX_COLUMNS = 68
BOX_OPACITY = 232

OnClick = Callable[[Page[Any], tuple[int, int]], object]


class Canvas:
    """One frame: the surface to draw on, and the areas of it that can be clicked."""

    def __init__(self, surface: pygame.Surface) -> None:
        self.surface = surface
        width, height = surface.get_size()
        self.font = font = font_of_height(
            min(max(min(2 * width // COLUMNS, height // ROWS), 14), 56) // 2 * 2
        )
        self.body = surface.get_rect().inflate(-2 * font.row, -2 * BAR_ROWS * font.row)
        """The window without its header, its footer and its margins."""
        self.buttons: list[tuple[pygame.Rect, OnClick]] = []

    def draw_header(self, left: Line, right: Line) -> None:
        font, body = self.font, self.body
        room, y = body.width // font.column, body.top // 2
        font.put(self.surface, shorten(left, room), midleft=(body.left, y))
        if (spare := room - length(left) - 2) >= min(length(right), 8):
            font.put(self.surface, shorten(right, spare), midright=(body.right, y))

    def draw_footer(self, hints: Sequence[Hint], status: Line = ()) -> None:
        font, body = self.font, self.body
        y = (body.bottom + self.surface.height) // 2
        status = shorten(status, body.width // font.column // 2)
        end, x = font.put(self.surface, status, midright=(body.right, y)).left, body.left
        for keys, meaning in hints:
            width = (len(keys) + len(meaning) + 2) * font.column
            if x + width > end:
                break
            self._draw_hint(keys, meaning, x, y)
            x += width + 3 * font.column // 2

    def draw_card(self, area: pygame.Rect, color: palette.Rgb = palette.CARD) -> None:
        pygame.draw.rect(self.surface, color, area, border_radius=self.font.row // 3)

    def draw_panels(self, panels: Sequence[Panel], area: pygame.Rect) -> None:
        """One under another."""
        font, y = self.font, area.top
        for panel in fit_panels(panels, area.height // font.row - 2 * len(panels)):
            lines = [*([(Span(panel.title, ACCENT),)] if panel.title else []), *panel.lines]
            card = pygame.Rect(area.left, y, area.width, len(lines) * font.row + font.column)
            self.draw_card(card)
            for index, line in enumerate(lines):
                place = card.left + font.column, y + font.column // 2 + index * font.row
                font.put(self.surface, shorten(line, area.width // font.column - 2), topleft=place)
            y = card.bottom + font.column

    def draw_box(self, lines: Sequence[Line], opacity: int = BOX_OPACITY, **anchor: tuple[int, int]) -> None:
        """Centred lines on a card that is slightly transparent."""
        font, body = self.font, self.body
        rows = [row for line in lines for row in wrap(line, min(body.width // font.column - 4, BOX_COLUMNS))]
        if not (rows := rows[: body.height // font.row - 1]):
            return
        size = (max(map(length, rows)) + 4) * font.column, (len(rows) + 1) * font.row
        box = pygame.Surface(size, pygame.SRCALPHA)
        pygame.draw.rect(box, (*palette.CARD, opacity), box.get_rect(), border_radius=font.column)
        pygame.draw.rect(box, palette.EDGE, box.get_rect(), width=2, border_radius=font.column)
        for index, row in enumerate(rows, 1):
            font.put(box, row, center=(box.width // 2, index * font.row))
        self.surface.blit(box, box.get_rect(**anchor).clamp(body))

    def draw_text(self, line: Line, area: pygame.Rect) -> pygame.Rect:
        """Wrap a line at the top of an area. Returns what is left of the area."""
        y = area.top
        for row in wrap(line, area.width // self.font.column):
            y = self.font.put(self.surface, row, topleft=(area.x, y)).bottom
        return below(area, y + self.font.column)

    def _draw_hint(self, keys: str, meaning: str, x: int, y: int) -> None:
        """A click on a hint for a single key presses that key."""
        font = self.font
        cap = pygame.Rect(x, y - font.row // 2, (len(keys) + 1) * font.column, font.row)
        self.draw_card(cap, palette.RAISED)
        font.put(self.surface, (Span(keys),), center=cap.center)
        words = font.put(self.surface, (Span(meaning, DIM),), midleft=(cap.right + font.column // 2, y))

        def press(page: Page[Any], position: tuple[int, int]) -> None:
            if keys == "ctrl-c":
                page.display.interrupt()
            else:
                page.press(keys)
                page.release(keys)

        self.buttons.append((cap.union(words), press))


def below(area: pygame.Rect, y: int) -> pygame.Rect:
    return pygame.Rect(area.x, y, area.width, max(area.bottom - y, 0))
