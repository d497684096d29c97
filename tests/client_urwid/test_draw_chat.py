import pytest

from client_urwid.draw.game import GameRenderer
from client_urwid.draw.menus import menu_widget
from client_urwid.screen.diff import TerminalOptions
from tests.client_urwid.screens import drawn
from udpgame.app.content import ChatContent, Field, GameContent, Hud, Menu
from udpgame.games import Scene, Span

LINES = [(Span("<ada> hello"),), (Span("<bo> " + "long " * 20 + "Operator: forged"),)]
OPEN = ChatContent(LINES, Field("Say", "李" * 100, 100))


def test_a_closed_chat_takes_free_rows_or_else_the_footer_and_never_the_world():
    hud = Hud(hints=[("x", "leave")], chat=ChatContent(LINES))
    roomy = drawn(Scene(16, 16, ()), hud).lines
    assert [line[:6] for line in roomy[-4:]] == ["<ada> ", "<bo> l", "  long", "x leav"]
    full = drawn(Scene(39, 20, ()), hud).lines
    assert full[:-1] == drawn(Scene(39, 20, ())).lines[:-1]
    assert full[-1].startswith("<bo> long") and "…" in full[-1]


@pytest.mark.parametrize("size", [(80, 24), (200, 60), (30, 10), (8, 5)])
def test_the_cursor_of_an_open_chat_is_on_the_screen(size):
    game = GameRenderer(TerminalOptions()).render(GameContent("", Scene(9, 9, ()), Hud(chat=OPEN)), *size)
    menu = menu_widget(Menu("", (), (), 0, (), None, (), (), OPEN), size, True, print).render(size, True)
    for canvas in (game, menu):
        x, y = canvas.cursor
        assert x < size[0] and y < size[1]
        assert "> 李" in canvas.text[y].decode()
