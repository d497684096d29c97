"""Small urwid widgets in this client's look."""

from collections.abc import Sequence

import urwid

from client_urwid.screen.cells import SELECTED, without_controls
from udpgame.displays.text import BOLD, DIM
from udpgame.games import Span

Hints = Sequence[tuple[str, str]]
"""(keys, what they do)."""

DIALOG_COLUMNS = 52


def text(*spans: Span | str, clip: bool = False, centred: bool = False) -> urwid.Text:
    whole = (Span(span) if isinstance(span, str) else span for span in spans)
    markup = [(span.style, shown) for span in whole if (shown := without_controls(span.text))]
    return urwid.Text([*markup] or "", "center" if centred else "left", "ellipsis" if clip else "space")


def hint_line(hints: Hints) -> urwid.Text:
    # The space within a hint does not break, so a narrow terminal wraps only between hints.
    pairs = (
        (Span(keys, BOLD), Span(f" {meaning}".replace(" ", "\xa0") + "  ", DIM)) for keys, meaning in hints
    )
    return text(*(span for pair in pairs for span in pair))


def key_table(hints: Hints) -> list[urwid.Text]:
    width = max((len(keys) for keys, _ in hints), default=0) + 2
    return [text(Span(keys.ljust(width), BOLD), meaning) for keys, meaning in hints]


def heading(title: str) -> urwid.Text:
    return urwid.Text([(BOLD, without_controls(title) + " "), (DIM, "─" * 200)], wrap="clip")


def dialog(title: str, rows: Sequence[urwid.Widget], over: urwid.Widget | None = None) -> urwid.Widget:
    body = urwid.Padding(urwid.Pile([urwid.Divider(), *rows, urwid.Divider()]), left=2, right=2)
    corners = {"tlcorner": "╭", "trcorner": "╮", "blcorner": "╰", "brcorner": "╯"}
    box = urwid.LineBox(body, without_controls(title), "left", BOLD, **corners)
    return urwid.Overlay(box, over or urwid.SolidFill(), "center", DIALOG_COLUMNS, "middle", "pack")


def highlighted(widget: urwid.Widget) -> urwid.AttrMap[urwid.Widget]:
    """In reverse video while it has the focus, which shows without colour too."""
    return urwid.AttrMap(widget, None, dict.fromkeys([None, DIM, BOLD, Span("").style], SELECTED))
