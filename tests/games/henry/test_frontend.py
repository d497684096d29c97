import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.games.henry.room import FAR, Room
from udpgame.games import Viewport
from udpgame.games.henry import GAME
from udpgame.games.henry.disc import disc_art
from udpgame.games.henry.field import PLAYER_RADIUS, speed


def text(lines):
    return ["".join(span.text for span in line) for line in lines]


@given(st.floats(0, 1000), st.floats(0, 700), st.integers(45, 200), st.floats(0.03, 0.2))
def test_a_body_is_round_wherever_it_is(x, y, radius, scale):
    art = disc_art(complex(x, y), radius, scale, True)
    halves = {"▀": [0], "▄": [1], "█": [0, 1], " ": []}
    pixels = {(c, 2 * r + h) for r, row in enumerate(art) for c, cell in enumerate(row) for h in halves[cell]}
    left, top = min(c for c, _ in pixels), min(r for _, r in pixels)
    shape = {(c - left, r - top) for c, r in pixels}
    diameter = max(shape)[0]
    assert shape == {(r, c) for c, r in shape} == {(diameter - c, r) for c, r in shape}
    assert diameter == 2 * math.floor(radius * scale)
    assert (0, 0) not in shape


def test_the_keyboard_cursor_starts_at_the_player_and_stays_on_the_field():
    moment, frontend = Room().start(100 + 20j).moment(1), GAME.frontend()
    actions = [frontend.press(key, moment, False) for key in ("space", "l", "i", "space")]
    assert actions == [None, None, None, "goto 150.0 25.0"]


def steer(room, frontend, keys, ticks, lag=0, held=False):
    """Three presses in each tick, as a held key repeats. Actions run `lag` ticks later."""
    on_the_way = [[] for _ in range(lag)]
    for tick in range(ticks + 12):
        on_the_way.append(sent := [])
        for key in keys * 3 if tick < ticks else ():
            pending = [action for actions in on_the_way for action in actions]
            sent += filter(None, [frontend.press(key, room.moment(1, pending), held)])
        room.rules.eaters[1].add_waypoints([GAME.action_set.parse(action) for action in on_the_way.pop(0)])
        room.step()
    return room.rules.eaters[1].position


@pytest.mark.parametrize("lag", [0, 4])
def test_a_held_arrow_goes_at_full_speed_and_stops_soon_after_whatever_the_lag(lag):
    position = steer(Room().start(100 + 20j, cupcakes=[FAR]), GAME.frontend(), ["right"], 20, lag)
    assert position.imag == 20 and 20 <= (position.real - 100) / speed(PLAYER_RADIUS) <= 22


def test_arrows_that_are_held_together_go_diagonally_and_stop_at_the_edge():
    room, frontend = Room().start(300 + 300j, cupcakes=[FAR]), GAME.frontend()
    frontend.press("left", room.moment(1), True)
    position = steer(room, frontend, ["up"], 8, held=True)
    assert position.real == position.imag < 300 - 6 * speed(PLAYER_RADIUS) / math.sqrt(2)
    frontend.release("left", room.moment(1))
    assert steer(room, frontend, ["up"], 20, held=True) == position.real + 0j


def test_a_click_counts_on_the_field_in_ones_own_game():
    room, frontend = Room(), GAME.frontend()
    assert frontend.click(5, 5, room.moment(1)) is None
    late = room.start().join()
    assert frontend.click(5, 5, room.moment(late)) is None
    assert frontend.click(1001, 5, room.moment(1)) is None
    assert frontend.click(-0.4, 700.4, room.moment(1)) == "goto 0.0 700.0"


def test_only_ones_own_waypoints_are_drawn_and_unconfirmed_ones_dimly():
    room = Room().start(0j, 0j, cupcakes=[FAR])
    room.step({1: "goto 300 0", 2: "goto 0 300"})
    scene = GAME.frontend().scene(room.moment(1, ["goto 300 200"]), Viewport(), 0)
    waypoints = [(e.x, e.y, e.art, e.style.dim) for e in scene.entities if e.sprite == "waypoint"]
    assert waypoints == [(300, 0, ("1",), False), (300, 200, ("2",), True)]


@pytest.mark.parametrize("viewport", [Viewport(unicode=False), Viewport(170, 48, unicode=False)])
def test_a_full_game_fits_its_viewport_in_ascii(viewport):
    scene = GAME.frontend().scene(Room(16).start().moment(1), viewport, 0)
    assert scene.width * scene.scale[0] <= viewport.columns + 1e-9
    assert scene.height * scene.scale[1] <= viewport.rows + 1e-9
    assert len({entity.id for entity in scene.entities}) == len(scene.entities)
    assert all(row.isascii() for entity in scene.entities for row in entity.art)


def test_the_lobby_shows_the_whole_table_and_the_bar():
    room = Room(16).start(*[0j] * 15, FAR, cupcakes=[FAR])
    for _ in range(6):
        room.step()
    banner = text(GAME.frontend().scene(room.moment(1), Viewport(), 0).banner)
    assert banner[0] == "#16 wins" and "█" * 15 + "░" * 15 in banner
    assert "".join(banner[1:]).count("#") == 16
    assert len(banner) <= 18 and max(map(len, banner)) <= 50


def test_the_lobby_says_who_is_ready():
    room = Room()
    room.step({2: "ready"})
    [panel] = GAME.frontend().scene(room.moment(1), Viewport(), 0).panels
    assert text(panel.lines) == ["#1", "#2 is ready"]


def test_between_games_a_player_is_not_told_that_they_are_in_the_servers_lobby():
    scene = GAME.frontend().scene(Room().moment(1), Viewport(), 0)
    assert text([scene.headline]) == ["Between games"]
