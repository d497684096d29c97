"""Drawing the chat, in the bottom left corner of a game or of a menu."""

import pygame

from udpgame.app.content import ChatContent
from udpgame.app.text import ACCENT, length
from udpgame.displays.window import palette
from udpgame.displays.window.font import wrap
from udpgame.displays.window.widgets import BOX_OPACITY, Canvas
from udpgame.games import Line, Span

OPEN_ROWS, CLOSED_ROWS = 8, 4
SEE_THROUGH = 150
"""The opacity of a closed chat, which may lie over a game's world."""
INDENT = "  "
"""Of a line's later rows, so that none of them can pass for a line from somebody else."""


def draw_chat(canvas: Canvas, chat: ChatContent, area: pygame.Rect) -> int:
    """At the bottom of the area. Returns the height that it took."""
    font, columns = canvas.font, area.width // canvas.font.column - 2
    most = min(OPEN_ROWS if chat.field else CLOSED_ROWS, max(area.height // font.row // 2, 1))
    rows = _newest_rows(chat, columns, most)
    before, after = chat.around_cursor(columns - 3)
    if chat.field:
        rows.append((Span("> ", ACCENT), Span(before + after)))
    width = area.width if chat.field else (max(map(length, rows), default=0) + 2) * font.column
    box = pygame.Surface((width, len(rows) * font.row + font.column), pygame.SRCALPHA)
    opacity = BOX_OPACITY if chat.field else SEE_THROUGH
    pygame.draw.rect(box, (*palette.CARD, opacity), box.get_rect(), border_radius=font.row // 3)
    for index, row in enumerate(rows):
        font.put(box, row, topleft=(font.column, font.column // 2 + index * font.row))
    if chat.field:
        x = (3 + length((Span(before),))) * font.column
        box.fill(palette.ACCENT, (x, box.height - font.column // 2 - font.row, 2, font.row))
    canvas.surface.blit(box, box.get_rect(bottomleft=area.bottomleft))
    return box.height


def _newest_rows(chat: ChatContent, columns: int, count: int) -> list[Line]:
    """The oldest line that is shown may lose its end, but never its start, which says who wrote it."""
    rows: list[Line] = []
    for line in reversed(chat.lines):
        if (room := count - len(rows)) <= 0:
            break
        first, *rest = wrap(line, columns - len(INDENT))
        rows[:0] = [first, *((Span(INDENT), *row) for row in rest)][:room]
    return rows
