"""Drawing a game: where each part of its scene and of the HUD goes in the window.

headline                              title
     +------------------+  [ panel ]
     |    [ banner ]    |  [ panel ]
     |   [ notices ]    |
     +------------------+
hints                                status
"""

from typing import Any

import pygame

from udpgame.app.content import GameContent, Help
from udpgame.app.interface import Page
from udpgame.app.text import ACCENT, BOLD
from udpgame.displays.window import palette
from udpgame.displays.window.chat import draw_chat
from udpgame.displays.window.widgets import PANEL_COLUMNS, Canvas
from udpgame.displays.window.world import World
from udpgame.games import Line, Span, Viewport

PROGRESS_PIXELS = 4


def viewport_of(canvas: Canvas, has_panels: bool) -> Viewport:
    room = _room_for_world(canvas, has_panels)
    return Viewport(room.width // canvas.font.column, room.height // canvas.font.row, pixels=True)


def draw_game(canvas: Canvas, content: GameContent, world: World, now: float) -> None:
    scene, hud, body, font = content.scene, content.hud, canvas.body, canvas.font
    room = _room_for_world(canvas, content.has_panels)
    area = pygame.Rect((0, 0), world.fit(room.size))
    area.center = room.center
    pygame.draw.rect(canvas.surface, palette.EDGE, area.inflate(6, 6), width=3, border_radius=4)
    world.draw(canvas.surface, area, now)

    def click(page: Page[Any], position: tuple[int, int]) -> None:
        point = world.point_at(*position)
        page.click(point.real, point.imag)

    canvas.buttons.append((area, click))
    if content.has_panels:
        left, top = area.right + 2 * font.column, min(area.top, body.top + body.height // 4) - 3
        column = pygame.Rect(left, top, PANEL_COLUMNS * font.column, body.bottom - top)
        canvas.draw_panels(scene.panels + hud.panels, column)
    canvas.draw_header(scene.headline, hud.title)
    canvas.draw_footer(hud.chat.hints if hud.chat and hud.chat.field else hud.hints, hud.status)
    if hud.progress is not None:
        _draw_progress(canvas, hud.progress)
    if hud.help:
        canvas.draw_box(_help_lines(hud.help), 255, center=body.center)
        return
    canvas.draw_box(scene.banner, center=area.center)
    # Notices go at the bottom of the world, unless they would hide the player there.
    if scene.focus and world.pixel_at(complex(*scene.focus)).imag > area.centery:
        canvas.draw_box(hud.notices, midtop=(area.centerx, area.top + font.row))
    else:
        canvas.draw_box(hud.notices, midbottom=(area.centerx, area.bottom - font.row))
    if hud.chat:
        draw_chat(canvas, hud.chat, room)


def _room_for_world(canvas: Canvas, has_panels: bool) -> pygame.Rect:
    room = canvas.body.copy()
    if has_panels:
        room.width -= (PANEL_COLUMNS + 2) * canvas.font.column
    return room


def _draw_progress(canvas: Canvas, progress: float) -> None:
    body = canvas.body
    bar = pygame.Rect(body.left, body.bottom + PROGRESS_PIXELS, body.width, PROGRESS_PIXELS)
    canvas.surface.fill(palette.RAISED, bar)
    canvas.surface.fill(palette.ACCENT, (bar.topleft, (round(bar.width * progress), bar.height)))
    target = bar.inflate(0, canvas.font.row)
    canvas.buttons.append((target, lambda page, position: page.seek((position[0] - bar.left) / bar.width)))


def _help_lines(help: Help) -> list[Line]:
    left, right = (max(len(hint[side]) for hint in help.keys) for side in (0, 1))
    rows = [(Span(keys.rjust(left), BOLD), Span(f"  {meaning.ljust(right)}")) for keys, meaning in help.keys]
    notes = [(), *help.notes] if help.notes else []
    return [(Span(help.title, ACCENT),), (Span(help.summary),), (), *rows, *notes]
