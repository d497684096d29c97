"""Menus, forms and the help, as urwid widgets. They only draw: the application handles their keys."""

from collections.abc import Callable, Sequence
from typing import Any

import urwid

from client_urwid.draw.chat import chat_cells
from client_urwid.screen.cells import SELECTED, Cells, without_controls
from udpgame.app.content import ChatContent, Field, Form, Help, Hint, Menu
from udpgame.app.text import ACCENT, ALARM, BOLD, DIM, align
from udpgame.games import Line, Panel, Span

DIALOG_COLUMNS = 52
WIDEST_MENU, TALLEST_MENU = 96, 26
PANEL_COLUMNS = 21
WIDE_COLUMNS, TALL_ROWS = 76, 22


class MenuRow(urwid.WidgetWrap[urwid.Widget]):
    def __init__(self, line: Line, number: int, selected: bool, select: Callable[[int], None]) -> None:
        super().__init__(_highlight(urwid.Padding(_text(*line, clip=True), left=1), selected))
        self._number, self._select = number, select

    def mouse_event(self, *event: object, **named: object) -> bool:
        self._select(self._number)
        return True


def menu_widget(
    menu: Menu, size: tuple[int, int], unicode: bool, select: Callable[[int], None]
) -> urwid.Widget:
    """`select` is called with the number of an item that is clicked."""
    wide, tall = size[0] >= WIDE_COLUMNS, size[1] >= TALL_ROWS
    logo: urwid.Widget = _text(Span("udpgame  ", ACCENT), Span(menu.server, DIM), clip=True)
    if menu.game_keys and wide and tall and unicode:
        logo = urwid.Padding(urwid.BigText((ACCENT, "udpgame"), urwid.HalfBlock5x4Font()), width="clip")
    header = urwid.Columns([logo, ("pack", _text(*menu.user, clip=True))], dividechars=2)

    panels = urwid.ListBox([row for panel in menu.panels for row in _panel_rows(panel)])
    body: urwid.Widget = _item_list(menu, select) if menu.sections else panels
    if menu.sections and menu.panels:
        body = urwid.Columns([body, (PANEL_COLUMNS, panels)], dividechars=2)

    game_keys = _panel_rows(menu.game_keys) if menu.game_keys and tall else []
    chat = [_ChatRows(menu.chat, max(size[1] // 3, 1))] if menu.chat else []
    message, hints = _text(*menu.message), _hint_line(menu.hints)
    typing = bool(menu.chat and menu.chat.field)
    footer = urwid.Pile([message, *chat] if typing else [*game_keys, *chat, message, hints], int(typing))
    top = urwid.Pile([header, *[urwid.Divider()] * tall])
    frame = urwid.Frame(body, top, footer, "footer" if typing else "body")
    page = urwid.Padding(frame, left=wide, right=wide)
    return urwid.Overlay(page, urwid.SolidFill(), "center", WIDEST_MENU, "middle", TALLEST_MENU)


def form_widget(form: Form) -> urwid.Widget:
    width = max((len(field.label) for field in form.fields), default=0) + 2
    fields = [_field_row(field, width, index == form.focus) for index, field in enumerate(form.fields)]
    error = [_text(Span(form.error, ALARM))] if fields else []
    rows = urwid.Pile([_text(*form.prompt), urwid.Divider(), *fields, *error, _hint_line(form.hints)])
    if fields:
        rows.focus_position = 2 + form.focus
    return _dialog(form.title, rows, urwid.SolidFill())


def help_widget(help: Help, game: Cells) -> urwid.Widget:
    hints = [*help.keys, ("ctrl-l", "draw the screen again")]
    keys = align([(Span(keys, BOLD), Span(meaning)) for keys, meaning in hints])
    lines = [(Span(help.summary),), (), *keys, *([(), *help.notes] if help.notes else [])]
    return _dialog(help.title, urwid.Pile([_text(*line) for line in lines]), _Background(game))


class _Background(urwid.Widget):
    """A frame that is already drawn, as a widget."""

    _sizing = frozenset([urwid.BOX])

    def __init__(self, cells: Cells) -> None:
        super().__init__()
        self._cells = cells

    def render(self, size: tuple[int, ...], focus: bool = False) -> Cells:
        return self._cells


class _ChatRows(urwid.Widget):
    _sizing = frozenset([urwid.FLOW])

    def __init__(self, chat: ChatContent, most_rows: int) -> None:
        super().__init__()
        self._chat, self._most_rows = chat, most_rows

    def rows(self, size: tuple[int], focus: bool = False) -> int:
        return chat_cells(self._chat, size[0], self._most_rows).rows()

    def render(self, size: tuple[int, ...], focus: bool = False) -> Cells:
        return chat_cells(self._chat, size[0], self._most_rows)


def _item_list(menu: Menu, select: Callable[[int], None]) -> urwid.Widget:
    rows: list[Any] = []
    focus = 0
    for line, item in menu.visible_rows(TALLEST_MENU):
        if item is None:
            rows += [urwid.Divider(), _heading(line[0].text)] if rows else [_heading(line[0].text)]
            continue
        if selected := item.number == menu.selected:
            focus = len(rows)
        rows.append(MenuRow(line, item.number, selected, select))
    items = urwid.ListBox(rows)
    items.set_focus(focus)
    items.set_focus_valign("middle")
    return items


def _field_row(field: Field, label_columns: int, focused: bool) -> urwid.Widget:
    label = Span(field.label.ljust(label_columns), DIM)
    if field.cursor is None:
        choice = _highlight(_text(Span(f"< {field.text} >")), focused)
        return urwid.Columns([(label_columns, _text(label)), ("pack", choice)])
    cursor = len(without_controls(field.text[: field.cursor]))
    return urwid.Edit((DIM, label.text), without_controls(field.text), wrap="any", edit_pos=cursor)


def _panel_rows(panel: Panel) -> list[Any]:
    return [_heading(panel.title), *(_text(*line, clip=True) for line in panel.lines), urwid.Divider()]


def _text(*spans: Span, clip: bool = False) -> urwid.Text:
    markup = [(span.style, shown) for span in spans if (shown := without_controls(span.text))]
    return urwid.Text([*markup] or "", wrap="ellipsis" if clip else "space")


def _hint_line(hints: Sequence[Hint]) -> urwid.Text:
    # The spaces within a hint do not break, so a narrow terminal wraps only between hints.
    pairs = (
        (Span(keys, BOLD), Span(f" {meaning}".replace(" ", "\xa0") + "  ", DIM)) for keys, meaning in hints
    )
    return _text(*(span for pair in pairs for span in pair))


def _heading(title: str) -> urwid.Text:
    return urwid.Text([(BOLD, without_controls(title) + " "), (DIM, "─" * WIDEST_MENU)], wrap="clip")


def _dialog(title: str, content: urwid.Widget, background: urwid.Widget) -> urwid.Widget:
    body = urwid.Padding(urwid.Pile([urwid.Divider(), content, urwid.Divider()]), left=2, right=2)
    corners = {"tlcorner": "╭", "trcorner": "╮", "blcorner": "╰", "brcorner": "╯"}
    box = urwid.LineBox(body, without_controls(title), "left", BOLD, **corners)
    return urwid.Overlay(box, background, "center", DIALOG_COLUMNS, "middle", "pack")


def _highlight(widget: urwid.Widget, selected: bool) -> urwid.Widget:
    """Reverse video, which shows without colour too."""
    if not selected:
        return widget
    return urwid.AttrMap(widget, dict.fromkeys([None, DIM, BOLD, Span("").style], SELECTED))
