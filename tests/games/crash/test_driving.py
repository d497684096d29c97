from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.games.crash.room import Room, StagedWorld
from udpgame.games import STEPS
from udpgame.games.crash.geometry import Box


@pytest.mark.parametrize("period", [0.01, 0.03, 0.3])
@pytest.mark.parametrize("speed", range(1, 6))
def test_a_column_takes_150_ms_over_the_speed_and_a_row_twice_that(speed, period):
    world = StagedWorld(period)
    across, down = world.place(10, 0, "right", speed), world.place(0, 10, "down", speed)
    world.run(round(1.8 / period))
    assert (across.box.x - 10, down.box.y - 10) == (12 * speed, 6 * speed)


def test_speed_rises_after_3_5_7_and_9_seconds():
    world = StagedWorld(0.1)
    car = world.place(0, 0, "right")
    reached = {}
    for tick in range(1, 101):
        world.run(1)
        reached.setdefault(car.speed, tick)
    assert reached == {1: 1, 2: 30, 3: 50, 4: 70, 5: 90}


def test_the_opposite_arrow_brakes_without_turning():
    world = StagedWorld()
    car = world.place(10, 10, "right", 5)
    world.press(car, "left")
    assert (car.heading, car.speed) == ("right", 1)


def test_the_box_turns_and_turning_is_no_faster():
    world = StagedWorld(1e-6)
    car = world.place(10, 10, "right")
    world.press(car, "up")
    assert car.box == Box(10, 9, 4, 3)
    world.press(car, "right up right down left up right")
    assert car.box == Box(10, 10, 6, 2)


@pytest.mark.parametrize("words", ["up bomb", "bomb up", "up fire"])
def test_a_turn_and_a_bomb_in_one_tick_both_happen(words):
    world = StagedWorld()
    car = world.place(10, 10, "right")
    world.press(car, words)
    assert (car.heading, car.bombs, len(world.bombs), car.health) == ("up", 0, 1, 100)


def test_a_bomb_with_a_wall_behind_falls_as_soon_as_there_is_room():
    world = StagedWorld()
    car = world.place(10, 0, "right")
    world.press(car, "down bomb")
    world.run(10)
    assert (car.heading, car.bombs, world.bombs) == ("down", 0, [Box(11, 0)])


def test_a_turn_in_a_narrow_place_happens_once_the_car_is_out_of_it():
    world = StagedWorld()
    car = world.place(10, 0, "right")
    world.place(10, 2, "right", health=0)
    world.press(car, "down")
    assert car.heading == "right"
    world.run(32)
    assert (car.heading, car.health) == ("down", 100)


@pytest.mark.parametrize("period", [0.03, 1.0])
def test_a_bomb_stays_and_is_never_jumped_even_by_its_owner(period):
    world = StagedWorld(period)
    car = world.place(100, 10, "right", 5)
    world.press(car, "bomb bomb")
    assert len(world.bombs) == 1
    world.run(2)
    car.heading = "left"
    world.run_until_event()
    assert (car.health, car.speed, world.bombs) == (95, 1, [])


def test_a_car_gains_a_bomb_about_every_5_seconds():
    room = Room("ann", size=(250, 100), wait=0)
    room.run_until("driving")
    assert room.view.car(1).bombs == 1
    room.run(3.9)
    assert room.view.car(1).bombs == 1
    room.run(2.2)
    assert room.view.car(1).bombs == 2


@pytest.mark.parametrize(("before", "after"), [(50, 55), (98, 100)])
def test_a_heart_heals_up_to_100_and_gives_full_speed(before, after):
    world = StagedWorld()
    car = world.place(10, 10, "right", health=before)
    world.heart = Box(20, 11)
    world.run_until_event()
    assert (car.health, car.speed, world.heart) == (after, 5, None)


def test_a_heart_appears_and_stays_until_it_is_taken():
    world = StagedWorld(0.1, size=(30, 12), hearts=True)
    world.run(71)
    heart = world.heart
    world.run(200)
    assert world.arena.contains(heart)
    assert world.heart == heart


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
        views.append(view := room.view)
        assert all(view.arena.contains(car.box) and 0 <= car.health <= 100 for car in view.cars)
        assert not any(a.box.overlaps(b.box) for a, b in combinations(view.cars, 2))
    for before, after in pairwise(views):
        assert all(after.car(car.id).box == car.box for car in before.cars if not car.health)
