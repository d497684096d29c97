"""Keys as terminals and windows really report them, through the frontend and into the rules."""

from itertools import groupby

import pytest

from tests.games.shooter.room import quiet_room
from udpgame.games import Action
from udpgame.games.shooter import GAME
from udpgame.games.shooter.controls import Controls
from udpgame.games.shooter.world import row_centre

KEYBOARDS = {"fast": (0.25, 30), "usual": (0.5, 30), "X11": (0.66, 25), "slow": (0.5, 11)}
keyboards = pytest.mark.parametrize("keyboard", KEYBOARDS.values(), ids=KEYBOARDS)


def hold(key, start, end, keyboard=KEYBOARDS["usual"]):
    delay, rate = keyboard
    return [(start, key)] + [
        (start + delay + n / rate, key) for n in range(int((end - start - delay) * rate))
    ]


def type_keys(presses, seconds):
    """The views, one a tick."""
    room, frontend = quiet_room(), GAME.frontend()
    views = [room.view]
    for tick in range(round(seconds * 30)):
        due = [key for time, key in sorted(presses) if int(time * 30 + 1e-6) == tick]
        room.act(*filter(None, (frontend.press(key, room.moment(), False) for key in due)))
        views.append(room.view)
    return views


def path(views):
    return [(view.ships[0].x, view.ships[0].y) for view in views]


def shot_ticks(views):
    first_seen = {thing.id: tick for tick, view in reversed(list(enumerate(views))) for thing in view.things}
    return sorted(first_seen.values())


@pytest.mark.parametrize(
    ("key", "end"), [("up", (10, 16.5)), ("k", (10, 24.5)), ("left", (4, 20.5)), ("l", (16, 20.5))]
)
def test_a_tap_moves_at_once_and_ends_a_short_step_away(key, end):
    places = path(type_keys([(0, key)], 1))
    assert places[1] != places[0] == (10, 20.5)
    assert places[20] == places[-1] == end


def test_quick_taps_add_up_and_the_opposite_tap_undoes_one():
    assert path(type_keys([(0, "up"), (0.17, "up"), (0.34, "up")], 2))[-1] == (10, 8.5)
    assert path(type_keys([(0, "up"), (0.17, "down")], 2))[-1] == (10, 20.5)


@keyboards
def test_a_held_key_never_seems_to_stall_and_stops_when_released(keyboard):
    xs = [x for x, _ in path(type_keys(hold("right", 0, 2, keyboard), 3))]
    longest_in_a_column = max(len(list(run)) for _, run in groupby(round(x) for x in xs[:60]))
    assert longest_in_a_column <= 8
    assert xs[57] - xs[27] >= 29
    assert xs[-1] == xs[64] <= xs[60] + 3


@keyboards
def test_the_ship_comes_to_rest_in_the_middle_of_a_row(keyboard):
    for end in (0.8, 0.85, 0.9):
        _, y = path(type_keys(hold("down", 0, end, keyboard), 2))[-1]
        assert 20.5 < y == row_centre(y)


@keyboards
def test_held_fire_keeps_its_rate_through_the_wait_for_repeats_and_then_stops(keyboard):
    ticks = shot_ticks(type_keys(hold("space", 0, 2, keyboard), 4))
    assert ticks == list(range(1, ticks[-1] + 1, 6))
    assert 60 <= ticks[-1] <= 81


def test_fire_interrupted_by_an_arrow_locks_on_until_the_next_press():
    presses = hold("space", 0, 1) + hold("right", 1, 2) + [(5, "space")]
    views = type_keys(presses, 7)
    assert shot_ticks(views) == list(range(1, 172, 6))
    assert views[120].ships[0].locked
    assert not views[-1].ships[0].locked
    assert path(views)[-1][0] > 28


def test_an_arrow_interrupted_by_another_key_moves_a_fixed_distance_further():
    alone, firing, turning = (
        path(type_keys(hold("right", 0, 1) + other, 3)) for other in ([], [(1, "space")], hold("up", 1, 2))
    )
    assert 4 <= firing[-1][0] - alone[-1][0] <= 8
    assert all(turning[tick + 1][0] > turning[tick][0] for tick in range(30, 40))
    assert all(turning[tick + 1][1] < turning[tick][1] for tick in range(30, 40))


def test_repeats_of_flip_do_not_spin_the_ship():
    facings = [view.ships[0].facing for view in type_keys(hold("r", 0, 2), 2)]
    assert [facing for facing, _ in groupby(facings[17:])] == [facings[-1]]


def test_a_window_moves_and_fires_for_exactly_as_long_as_keys_are_down():
    room, frontend = quiet_room(), GAME.frontend()

    def down(key):
        return frontend.press(key, room.moment(), True)

    def up(key):
        return frontend.release(key, room.moment())

    room.act(down("right"), down("space"))
    room.wait(19)
    assert (room.ship.x, len(room.view.things)) == (30, 3)
    room.act(down("left"))
    assert room.ship.x == 29
    room.act(up("left"), down("up"))
    assert (room.ship.x, room.ship.y) == pytest.approx((29.71, 19.79), abs=0.02)
    room.act(up("right"), up("up"), up("space"))
    room.wait(30)
    assert (room.ship.x, room.ship.y) == pytest.approx((29.71, 19.79), abs=0.02)
    assert not room.view.things


def test_a_trigger_pulled_and_released_within_a_tick_fires_once():
    room = quiet_room()
    room.act("trigger 1", "trigger 0")
    room.wait(15)
    assert len(room.view.things) == 1


def test_no_steering_is_faster_than_full_speed_or_leaves_the_field():
    room = quiet_room()
    room.act("steer 1e308 0", *["steer 1e308 0"] * 60)
    assert room.ship.x == 11
    room.act(*["right"] * 60)
    assert room.ship.x == 12
    room.act("steer 5 -5")
    room.wait(200)
    assert (room.ship.x, room.ship.y) == (75, 0.5)


def test_in_an_outage_repeats_stop_piling_up_but_a_new_key_is_sent():
    moment, frontend = quiet_room().moment(pending=(Action("up"),) * 32), GAME.frontend()
    assert [frontend.press(key, moment, False) for key in ("up", "s")] == [None, "shield"]


def test_a_tap_of_the_trigger_that_arrives_with_another_key_does_not_lock_the_gun():
    controls = Controls(10, 10)
    for action in (Action("trigger", (1,)), Action("trigger", (0,)), Action("shield")):
        controls.apply(action, 50)
    assert controls.firing(50) and not controls.firing(51)
