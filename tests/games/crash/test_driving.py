from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.games.crash.table import Room, Stage
from udpgame.games import STEPS
from udpgame.games.crash.geometry import Box


@pytest.mark.parametrize("period", [0.01, 0.03, 0.3])
@pytest.mark.parametrize("speed", range(1, 6))
def test_a_column_takes_150_ms_over_the_speed_and_a_row_twice_that(speed, period):
    stage = Stage(period)
    across, down = stage.place(10, 0, "right", speed), stage.place(0, 10, "down", speed)
    stage.run(round(1.8 / period))
    assert (across.box.x - 10, down.box.y - 10) == (12 * speed, 6 * speed)


def test_speed_rises_after_3_5_7_and_9_seconds():
    stage = Stage(0.1)
    car = stage.place(0, 0, "right")
    reached = {}
    for tick in range(1, 101):
        stage.run(1)
        reached.setdefault(car.speed, tick)
    assert reached == {1: 1, 2: 30, 3: 50, 4: 70, 5: 90}


def test_the_opposite_arrow_brakes_without_turning():
    stage = Stage()
    car = stage.place(10, 10, "right", 5)
    stage.press(car, "left")
    assert (car.heading, car.speed) == ("right", 1)


def test_the_outline_turns_and_turning_gains_no_ground():
    stage = Stage(1e-6)
    car = stage.place(10, 10, "right")
    stage.press(car, "up")
    assert car.box == Box(10, 9, 4, 3)
    stage.press(car, "right up right down left up right")
    assert car.box == Box(10, 10, 6, 2)


@pytest.mark.parametrize("words", ["up bomb", "bomb up", "up fire"])
def test_a_turn_and_a_bomb_in_one_tick_both_happen(words):
    stage = Stage()
    car = stage.place(10, 10, "right")
    stage.press(car, words)
    assert (car.heading, car.bombs, len(stage.bombs), car.health) == ("up", 0, 1, 100)


def test_a_bomb_with_a_wall_behind_falls_as_soon_as_there_is_room():
    stage = Stage()
    car = stage.place(10, 0, "right")
    stage.press(car, "down bomb")
    stage.run(10)
    assert (car.heading, car.bombs, stage.bombs) == ("down", 0, [Box(11, 0)])


def test_a_turn_in_a_narrow_place_happens_once_the_car_is_out_of_it():
    stage = Stage()
    car = stage.place(10, 0, "right")
    stage.place(10, 2, "right", health=0)
    stage.press(car, "down")
    assert car.heading == "right"
    stage.run(32)
    assert (car.heading, car.health) == ("down", 100)


@pytest.mark.parametrize("period", [0.03, 1.0])
def test_a_bomb_stays_and_is_never_jumped_even_by_its_owner(period):
    stage = Stage(period)
    car = stage.place(100, 10, "right", 5)
    stage.press(car, "bomb bomb")
    assert len(stage.bombs) == 1
    stage.run(2)
    car.heading = "left"
    stage.run_until_event()
    assert (car.health, car.speed, stage.bombs) == (95, 1, [])


def test_a_car_gains_a_bomb_about_every_5_seconds():
    room = Room("ann", size=(250, 100), wait=0)
    room.run_until("driving")
    assert room.view().car(1).bombs == 1
    room.run(3.9)
    assert room.view().car(1).bombs == 1
    room.run(2.2)
    assert room.view().car(1).bombs == 2


@pytest.mark.parametrize(("before", "after"), [(50, 55), (98, 100)])
def test_a_heart_heals_up_to_100_and_gives_full_speed(before, after):
    stage = Stage()
    car = stage.place(10, 10, "right", health=before)
    stage.heart = Box(20, 11)
    stage.run_until_event()
    assert (car.health, car.speed, stage.heart) == (after, 5, None)


def test_a_heart_appears_and_stays_until_it_is_taken():
    stage = Stage(0.1, size=(30, 12), hearts=True)
    stage.run(71)
    heart = stage.heart
    stage.run(200)
    assert stage.arena.contains(heart)
    assert stage.heart == heart


@given(
    st.sampled_from([0.03, 0.2, 2.0]),
    st.lists(st.dictionaries(st.integers(1, 5), st.sampled_from([*STEPS, "bomb", "up left"])), max_size=40),
)
def test_cars_never_overlap_or_leave_the_arena(period, script):
    room = Room(*"abcde", period=period, size=(30, 12))
    room.run_until("driving")
    views = []
    for commands in script * 3:
        room.step(commands)
        views.append(view := room.view())
        assert all(view.arena.contains(car.box) and 0 <= car.health <= 100 for car in view.cars)
        assert not any(a.box.overlaps(b.box) for a, b in combinations(view.cars, 2))
    for before, after in pairwise(views):
        assert all(after.car(car.id).box == car.box for car in before.cars if not car.health)
