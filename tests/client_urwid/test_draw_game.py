from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from client_urwid.draw.game import GameRenderer
from client_urwid.screen.diff import TerminalOptions
from tests.client_urwid.screens import drawn
from udpgame.app.content import GameContent, Hud
from udpgame.games import Entity, Panel, Scene, Span, Viewport


def line(text):
    return (Span(text),)


def lone_player(x, y, size=16, **more):
    return Scene(size, size, (Entity(1, x, y, ("@",)),), focus=(x, y), **more)


def glyphs(screen, corners="┌┘"):
    return {place: cell.data for place, cell in screen.board(corners).items()}


def test_the_viewport_is_what_the_contract_promises():
    assert GameRenderer(TerminalOptions()).viewport(80, 24, has_panels=True) == Viewport(54, 20)
    assert GameRenderer(TerminalOptions()).viewport(80, 24, has_panels=False) == Viewport(78, 20)


def test_a_cell_is_two_columns_wide():
    assert glyphs(drawn(lone_player(15, 3))) == {(30, 3): "@"}


def test_classic_has_an_ascii_frame():
    screen = drawn(lone_player(15, 3, scale=(1, 1)), options=TerminalOptions(classic=True))
    assert "+" + "-" * 16 + "+" in screen.text
    assert glyphs(screen, "++") == {(15, 3): "@"}


def test_spaces_are_transparent_and_art_is_clipped_at_the_frame():
    entities = (Entity(1, 1, 0, ("===",)), Entity(2, 1, 0, ("a b",)), Entity(3, 4, 0, ("x", "yyy", "z")))
    seen = glyphs(drawn(Scene(5, 1, entities, scale=(1, 1))))
    assert "".join(seen[x, 0] for x in range(5)) == "a=byy"


def test_a_large_world_holds_still_until_the_player_nears_an_edge():
    renderer = GameRenderer(TerminalOptions())
    columns = [
        next(iter(glyphs(drawn(lone_player(x, 50, 100), renderer=renderer))))[0] for x in range(50, 62)
    ]
    assert columns[:3] == [26, 28, 30]
    assert columns[-1] == columns[-2] < 40


@pytest.mark.parametrize("place", [(0, 0), (99, 99), (40, 7)])
def test_a_click_lands_on_what_is_drawn_there(place):
    renderer = GameRenderer(TerminalOptions())
    x, y = renderer.point_at(*drawn(lone_player(*place, size=100), renderer=renderer).find("@"))
    assert (round(x), round(y)) == place
    assert renderer.point_at(0, 0) is None


@pytest.mark.parametrize("y", range(20))
def test_notices_never_hide_the_player_or_a_shot_at_them(y):
    beside = tuple(Entity(id, 13, y + step, ("o",)) for id, step in enumerate((-2, -1, 1, 2), 2))
    scene = lone_player(13, y, size=20)
    screen = drawn(replace(scene, entities=scene.entities + beside), Hud(notices=[line("#" * 50)] * 2))
    assert "@" in screen.text
    assert screen.text.count("o") == sum(0 <= entity.y < 20 for entity in beside)


def test_a_long_panel_leaves_room_for_the_next_and_long_names_are_cut():
    panels = (Panel("First", (line("漢" * 25),) * 40), Panel("Second", (line("kept"),)))
    text = drawn(lone_player(0, 0, panels=panels)).text
    assert "Second" in text
    assert "kept" in text
    assert "漢" * 10 + " …" in text


@given(st.integers(1, 130), st.integers(1, 45), st.integers(1, 1024))
def test_any_size_of_terminal_is_filled_exactly(columns, rows, size):
    words = line("漢字 and many other words " * 4)
    scene = lone_player(
        size - 1, 0, size, headline=words, banner=(words,), panels=(Panel("P", (words,) * 30),)
    )
    hud = Hud(title=words, notices=[words], hints=[("?", "help")] * 9, status=words)
    cells = GameRenderer(TerminalOptions()).render(GameContent("", scene, hud), columns, rows)
    assert [len(row) for row in cells.lines] == [columns] * rows


def test_a_tiny_terminal_still_shows_the_player():
    assert "@" in drawn(lone_player(9, 9), size=(10, 5)).text
    assert "small" in drawn(lone_player(9, 9), size=(6, 3)).text


@pytest.mark.parametrize("size", [4, 8, 12, 16])
def test_a_banner_hides_no_panel_however_small_the_world(size):
    banner = (line("Not ready: Bartholomew, Christabel, Maximilian +12"), *[line("more")] * 7)
    panel = Panel("Wins", tuple(line(f"{row} player") for row in range(10)))
    text = drawn(lone_player(0, 0, size, banner=banner, panels=(panel,), headline=line("Score 7"))).text
    for wanted in ("Score 7", "Wins", *(f"{row} player" for row in range(10)), "Bartholomew", "+12"):
        assert wanted in text


def test_a_short_notice_stays_clear_of_a_long_panel():
    panel = Panel("Wins", tuple(line(f"{row} player") for row in range(21)))
    text = drawn(lone_player(0, 0, panels=(panel,)), Hud(notices=[line("Round 2 starts in 1")])).text
    for wanted in ("Round 2 starts in 1", *(f" {row} player" for row in range(21))):
        assert wanted in text
