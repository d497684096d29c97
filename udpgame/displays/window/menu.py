"""Drawing menus and forms."""

from functools import lru_cache

import pygame

from udpgame.app.content import Field, Form, Menu, MenuItem
from udpgame.app.interface import DisplayError
from udpgame.app.text import ACCENT, ALARM, BOLD, DIM, length
from udpgame.displays.window import palette
from udpgame.displays.window.chat import draw_chat
from udpgame.displays.window.font import font_of_height, shorten, wrap
from udpgame.displays.window.images import images_of
from udpgame.displays.window.widgets import PANEL_COLUMNS, Canvas, below
from udpgame.games import Line, Span
from udpgame.games.registry import find_game

FORM_COLUMNS = 64
LABEL_COLUMNS = 8
ICON_COLUMNS = 5
ROW_SPACING = 2


def draw_menu(canvas: Canvas, menu: Menu) -> None:
    font, area = canvas.font, canvas.body.copy()
    canvas.draw_header((Span("udpgame  ", ACCENT), Span(menu.server, DIM)), menu.user)
    canvas.draw_footer(menu.chat.hints if menu.chat and menu.chat.field else menu.hints)
    area.height -= len(wrap(menu.message, area.width // font.column)) * font.row
    canvas.draw_text(menu.message, below(canvas.body, area.bottom))
    if menu.chat:
        area.height -= draw_chat(canvas, menu.chat, area) + font.column
    if not menu.sections:
        canvas.draw_panels(menu.panels, area)
        return
    if menu.panels:
        width = PANEL_COLUMNS * font.column
        canvas.draw_panels(menu.panels, pygame.Rect(area.right - width, area.top, width, area.height))
        area.width -= width + 2 * font.column
    rest = _draw_sections(canvas, menu, area)
    if menu.game_keys and rest.height >= (len(menu.game_keys.lines) + 3) * font.row:
        canvas.draw_panels([menu.game_keys], below(rest, rest.top + font.row))


def draw_form(canvas: Canvas, form: Form) -> None:
    font, body = canvas.font, canvas.body
    canvas.draw_footer(form.hints)
    area = pygame.Rect(0, 0, min(body.width, FORM_COLUMNS * font.column), body.height - 2 * font.row)
    area.center = body.center
    title = font_of_height(2 * font.row).put(
        canvas.surface, (Span(form.title, ACCENT),), topleft=area.topleft
    )
    area = canvas.draw_text(form.prompt, below(area, title.bottom + font.column))
    for index, field in enumerate(form.fields):
        row = pygame.Rect(area.topleft, (area.width, ROW_SPACING * font.row))
        _draw_field(canvas, field, row, focused=index == form.focus)
        area = below(area, row.bottom + font.column)
    canvas.draw_text((Span(form.error, ALARM),), area)


def _draw_sections(canvas: Canvas, menu: Menu, area: pygame.Rect) -> pygame.Rect:
    """As many rows as fit, around the selected one. Returns what is left of the area."""
    height = ROW_SPACING * canvas.font.row
    for line, item in menu.visible_rows(max(area.height // height, 1)):
        card = pygame.Rect(area.topleft, (area.width, height - 4))
        if item:
            _draw_item(canvas, item, line, card, item.number == menu.selected)
        else:
            canvas.font.put(canvas.surface, line, midleft=card.midleft)
        area = below(area, area.top + height)
    return area


def _draw_item(canvas: Canvas, item: MenuItem, line: Line, card: pygame.Rect, selected: bool) -> None:
    font = canvas.font
    left = card.x + ICON_COLUMNS * font.column
    canvas.draw_card(card, palette.RAISED if selected else palette.CARD)
    if selected:
        canvas.draw_card(pygame.Rect(card.topleft, (4, card.height)), palette.ACCENT)
    if icon := _icon(item.game, 3 * font.column):
        place = icon.get_rect(center=((card.x + left) // 2, card.centery))
        canvas.surface.blit(icon, place, None, pygame.BLEND_PREMULTIPLIED)
    font.put(canvas.surface, shorten(line, (card.right - left) // font.column), midleft=(left, card.centery))
    canvas.buttons.append((card, lambda page, position: page.select(item.number)))


def _draw_field(canvas: Canvas, field: Field, row: pygame.Rect, focused: bool) -> None:
    surface, font = canvas.surface, canvas.font
    font.put(surface, (Span(field.label, DIM),), midleft=row.midleft)
    box = row.move(LABEL_COLUMNS * font.column, 0).clip(row)
    canvas.draw_card(box)
    if focused:
        pygame.draw.rect(surface, palette.ACCENT, box, width=2, border_radius=font.row // 3)
    text = f"< {field.text} >" if field.cursor is None else field.text
    line = shorten((Span(text, BOLD),), box.width // font.column - 3)
    place = font.render(line).get_rect(midleft=(box.x + font.column, box.centery))
    if field.suggested:
        surface.fill(palette.EDGE, place)
    font.put(surface, line, topleft=place.topleft)
    if focused and field.cursor is not None:
        x = place.left + length((Span(text[: field.cursor]),)) * font.column
        surface.fill(palette.ACCENT, (min(x, place.right), place.top, 2, place.height))


@lru_cache(maxsize=64)
def _icon(game: str, side: int) -> pygame.Surface | None:
    try:
        return images_of(find_game(game).sprites).icon(side)
    except (ValueError, DisplayError):  # The server may have games that this client lacks.
        return None
