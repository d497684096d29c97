import asyncio
import random
from dataclasses import replace
from itertools import pairwise

import pygame
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from netsim.lab.network import Network
from netsim.link.grammar import parse_two_way
from tests.bench.frame import VirtualConnection
from tests.virtual import join
from udpgame.app.interface import DisplayError
from udpgame.app.session import GameSession
from udpgame.app.text import length
from udpgame.displays.entities import Create, Move
from udpgame.displays.window import palette
from udpgame.displays.window.display import SMALLEST, Window
from udpgame.displays.window.font import font_of_height, shorten, wrap
from udpgame.displays.window.images import Images
from udpgame.displays.window.interpolation import Interpolator
from udpgame.displays.window.world import World
from udpgame.games import Entity, Moment, Scene, Span, Style
from udpgame.games.registry import find_game, game_names
from udpgame.games.sprites import ASSETS
from udpgame.server.settings import Settings

PERIOD = 1 / 30
GRID = find_game("grid")


def positions(arrivals, max_distance=10):
    """Where something that moves one unit a tick is drawn in each frame, if only these ticks arrive."""
    interpolator, drawn = Interpolator(), []
    interpolator.apply([Create(1, 0, 0, "")], 0, PERIOD, max_distance)
    for frame in range(1, 60):
        if frame / 2 in arrivals:
            interpolator.apply([Move(1, frame / 2, 0)], frame / 60, PERIOD, max_distance)
        drawn.append(interpolator.tracks[1].position(frame / 60).real)
    return drawn


@pytest.mark.parametrize("arrivals", [range(1, 30), range(4, 30, 4)], ids=["each tick", "each fourth"])
def test_steady_motion_is_drawn_in_even_steps(arrivals):
    steps = [after - before for before, after in pairwise(positions(arrivals)[20:])]
    assert steps == pytest.approx([0.5] * len(steps), abs=0.01)


def test_motion_stays_smooth_when_a_slow_link_skips_an_uneven_number_of_ticks():
    steps = [after - before for before, after in pairwise(positions([3, 6, 10, 13, 17, 22, 25, 29])[20:])]
    assert 0 <= min(steps) < max(steps) < 0.75
    assert sum(step > 0.25 for step in steps) > 0.85 * len(steps)


def test_a_lost_snapshot_causes_no_jump_and_no_step_back():
    steps = [after - before for before, after in pairwise(positions(set(range(1, 30)) - {15}))]
    assert min(steps) >= 0 and max(steps) < 0.75


def test_a_move_ends_where_the_server_said_and_a_long_move_is_a_jump():
    assert positions({1, 2, 3})[-1] == 3
    assert set(positions({20})) == {0, 20}


def drawn(world, scene, now=0.0, size=(400, 400)):
    surface = pygame.Surface(size)
    world.show(scene, now, PERIOD)
    world.draw(surface, pygame.Rect((0, 0), world.fit(size)), now)
    return surface


@pytest.mark.parametrize(("smooth", "cell"), [(True, 2), (False, 3)])
def test_only_smooth_scenes_are_interpolated(smooth, cell):
    world, tank = World(GRID), Entity(1, 2, 5, ("^",), Style("red"), "player")
    drawn(world, Scene(10, 10, (tank,), smooth=smooth))
    surface = drawn(world, Scene(10, 10, (tank._replace(x=3),), smooth=smooth), now=1)
    assert [x for x in range(10) if surface.get_at((40 * x + 20, 220)).r > 100] == [cell]


def test_a_sprite_is_turned_clockwise_and_tinted():
    image = Images(GRID.sprites).frame(Create(1, 0, 0, "", 90, object_type="player"), 0, 16, Style("red"))
    assert (image.get_at((15, 8))[:3], image.get_at((0, 8)).a) == (palette.color_of(Style("red")), 0)


def test_a_large_world_scrolls_to_its_focus_and_stops_at_its_edge():
    for focus, middle in [((500, 300), 500 + 300j), ((0, 1023), 7.83 + 1015.17j)]:
        drawn(world := World(GRID), Scene(1024, 1024, (), focus=focus))
        assert world.point_at(200, 200) == pytest.approx(middle, abs=0.1)


def test_a_game_without_sprites_is_drawn_from_its_art():
    pygame.font.init()
    scene = Scene(10, 10, (Entity(1, 2, 5, ("██",), Style("red")),))
    assert drawn(World(replace(GRID, sprites=None)), scene).get_at((90, 220))[:3] == palette.color_of(
        Style("red", bold=True)
    )


def test_images_are_read_once_however_many_lives_and_sizes(monkeypatch):
    World(GRID)
    monkeypatch.setattr(pygame.image, "load", lambda path: pytest.fail(f"{path} was read again"))
    for size in [(200, 200), (500, 300)]:
        drawn(World(GRID), Scene(4, 4, (Entity(1, 0, 0, (), sprite="player"),)), size=size)


def test_a_damaged_image_is_named(tmp_path):
    (tmp_path / "a.png").write_bytes((ASSETS / "grid" / "player.png").read_bytes()[:40])
    (tmp_path / "sprites.toml").write_text('version = 1\n[player]\nimage = "a.png"\n')
    with pytest.raises(DisplayError, match=r"a\.png: cannot read the image"):
        Images(tmp_path / "sprites.toml")


@given(st.text(st.characters(exclude_categories=()), max_size=40), st.integers(2, 30))
@example("\xad\u200b\u2060", 2)
def test_any_text_can_be_cut_wrapped_and_drawn(text, room):
    pygame.font.init()
    line = (Span(text),)
    assert length(shorten(line, room)) <= room
    assert all(length(row) <= room for row in wrap(line, room))
    assert "".join(span.text for row in wrap(line, room) for span in row) == text
    assert font_of_height(20).render(line).size == (10 * length(line), 20)


@pytest.mark.parametrize("name", game_names())
def test_every_game_is_drawn_at_any_size(driver, name):
    game, net = find_game(name), Network(Settings(game=name, bots=3), parse_two_way(""))
    peer, bot = join(net), game.bot(random.Random(1))

    async def play():
        with Window() as window:
            page = GameSession(window, VirtualConnection(peer), invitation="a note " * 30)
            page.now = lambda: net.now

            def act(event):
                if isinstance(event, Moment):
                    page.observe(event)
                    if action := bot(event):
                        peer.act(action)

            act(peer.client.moment)
            peer.on_event = act
            for size in [SMALLEST, (1920, 400), (500, 1000), (1120, 672)]:
                net.run(min(2, 50 * game.period))
                window.resize(size)
                pygame.event.pump()
                window.draw(page)
                window.flip()
                scene, area = window.world.scene, window.world.area
                assert window.canvas.surface.size == size and window.canvas.surface.get_rect().contains(area)
                assert all(panel.title in driver.text for panel in scene.panels) and "a note" in driver.text
                assert {entity.sprite for entity in scene.entities} <= {"", *Images(game.sprites).sprites}

    asyncio.run(play())
