"""What surrounds a world or a menu: the header, the footer, cards and boxes."""

from collections.abc import Sequence
from dataclasses import dataclass

import pygame

from udpgame.displays.text import ACCENT, DIM
from udpgame.displays.window import palette
from udpgame.displays.window.lettering import length, shorten, wrap
from udpgame.displays.window.screen import Press, Screen
from udpgame.games import Line, Panel, Span

BAR_ROWS = 2
BOX_COLUMNS = 68
BOX_OPACITY = 232

Hint = tuple[str, str]
"""(keys, what they do)."""


@dataclass(frozen=True)
class Trim:
    """What the display, and not the game, has to say."""

    title: Line = ()
    status: Line = ()
    hints: Sequence[Hint] = ()
    """The display's own keys. A click on one presses it."""
    notes: Sequence[Line] = ()
    dialog: Sequence[Line] = ()


def body_of(screen: Screen) -> pygame.Rect:
    """The window, less its header, its footer and its margins."""
    letters = screen.letters
    return screen.surface.get_rect().inflate(-2 * letters.row, -2 * BAR_ROWS * letters.row)


def draw_bars(screen: Screen, headline: Line, trim: Trim, game_hints: Sequence[Hint] = ()) -> None:
    surface, letters, body = screen.surface, screen.letters, body_of(screen)
    room, top, bottom = body.width // letters.column, body.top // 2, (body.bottom + surface.height) // 2
    letters.put(surface, shorten(headline, room), midleft=(body.left, top))
    if (spare := room - length(headline) - 2) >= min(length(trim.title), 8):
        letters.put(surface, shorten(trim.title, spare), midright=(body.right, top))
    status = shorten(trim.status, room // 2)
    letters.put(surface, status, midright=(body.right, bottom))

    # The display's own keys get room first: one of them leads to the help, which has the rest.
    room -= length(status)
    own = _those_that_fit(trim.hints, room)
    x = body.left
    for hint in [*_those_that_fit(game_hints, room - sum(map(_hint_columns, own))), *own]:
        area = _draw_hint(screen, hint, x, bottom)
        if hint in own:
            screen.buttons.append((area, Press(hint[0])))
        x += _hint_columns(hint) * letters.column


def draw_card(screen: Screen, area: pygame.Rect, color: palette.Rgb = palette.CARD) -> None:
    pygame.draw.rect(screen.surface, color, area, border_radius=screen.letters.row // 3)


def draw_panels(screen: Screen, panels: Sequence[Panel], area: pygame.Rect) -> None:
    """One under another. If they do not fit, the longest loses lines first."""
    letters = screen.letters
    rows, room = area.height // letters.row, area.width // letters.column - 2
    counts = [min(len(panel.lines), rows) for panel in panels]
    while sum(counts) > max(rows - 2 * len(panels), 0):
        counts[counts.index(max(counts))] -= 1
    y = area.top
    for panel, count in zip(panels, counts, strict=True):
        lines = [*([(Span(panel.title, ACCENT),)] if panel.title else []), *panel.lines[:count]]
        card = pygame.Rect(area.left, y, area.width, len(lines) * letters.row + letters.column)
        draw_card(screen, card)
        for index, line in enumerate(lines):
            place = card.left + letters.column, y + letters.column // 2 + index * letters.row
            letters.put(screen.surface, shorten(line, room), topleft=place)
        y = card.bottom + letters.column


def draw_box(
    screen: Screen, lines: Sequence[Line], opacity: int = BOX_OPACITY, **anchor: tuple[int, int]
) -> None:
    """Centred lines on a card that lets a little of the world through."""
    letters, body = screen.letters, body_of(screen)
    rows = [row for line in lines for row in wrap(line, min(body.width // letters.column - 4, BOX_COLUMNS))]
    if not (rows := rows[: body.height // letters.row - 1]):
        return
    size = (max(map(length, rows)) + 4) * letters.column, (len(rows) + 1) * letters.row
    box = pygame.Surface(size, pygame.SRCALPHA)
    pygame.draw.rect(box, (*palette.CARD, opacity), box.get_rect(), border_radius=letters.column)
    pygame.draw.rect(box, palette.EDGE, box.get_rect(), width=2, border_radius=letters.column)
    for index, row in enumerate(rows, 1):
        letters.put(box, row, center=(box.width // 2, index * letters.row))
    screen.surface.blit(box, box.get_rect(**anchor).clamp(body))


def _hint_columns(hint: Hint) -> int:
    return len(hint[0]) + len(hint[1]) + 4


def _those_that_fit(hints: Sequence[Hint], room: int) -> list[Hint]:
    return [hint for count, hint in enumerate(hints, 1) if sum(map(_hint_columns, hints[:count])) <= room]


def _draw_hint(screen: Screen, hint: Hint, x: int, y: int) -> pygame.Rect:
    letters, (keys, meaning) = screen.letters, hint
    cap = pygame.Rect(x, y - letters.row // 2, (len(keys) + 1) * letters.column, letters.row)
    draw_card(screen, cap, palette.RAISED)
    letters.put(screen.surface, (Span(keys),), center=cap.center)
    words = letters.put(screen.surface, (Span(meaning, DIM),), midleft=(cap.right + letters.column // 2, y))
    return cap.union(words)
