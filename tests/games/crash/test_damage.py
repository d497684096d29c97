from itertools import permutations, product

import pytest

from tests.games.crash.room import StagedWorld
from udpgame.games import STEPS
from udpgame.games.crash.geometry import OPPOSITE, car_box

SPEEDS = range(1, 6)
FRONT = {1: 4, 2: 8, 3: 12, 4: 16, 5: 20}
REAR = {1: 8, 2: 6, 3: 4, 4: 2, 5: 0}
SIDE_BY_OTHERS_SPEED = {1: 6, 2: 12, 3: 18, 4: 24, 5: 24}


def about_to_hit(world, victim, heading, speed):
    """A car that touches the victim, and will move in the next tick."""
    box = car_box(victim.box.x, victim.box.y, heading)
    while box.overlaps(victim.box):
        box = box.moved(heading, -1)
    return world.place(
        box.x, box.y, heading, speed, pending_columns=1.9 if heading in ("up", "down") else 0.9
    )


@pytest.mark.parametrize(("ramming", "rammed"), list(product(STEPS, STEPS)))
def test_the_table_holds_for_every_pair_of_headings_and_speeds(ramming, rammed):
    for speed, victim_speed in product(SPEEDS, SPEEDS):
        world = StagedWorld()
        victim = world.place(50, 50, rammed, victim_speed, pending_columns=-0.5)
        rammer = about_to_hit(world, victim, ramming, speed)
        world.run(1)
        if rammed == ramming:
            cost = REAR[victim_speed]
        elif rammed == OPPOSITE[ramming]:
            cost = FRONT[victim_speed]
        else:
            cost = SIDE_BY_OTHERS_SPEED[speed]
        assert (100 - rammer.health, 100 - victim.health) == (FRONT[speed], cost)
        assert (rammer.speed, victim.speed) == (1, 1)
        world.run(60)
        assert len(world.events) == 2, "they bounced apart, and paid once"


def test_speed_5_into_the_back_of_speed_4_costs_20_and_2():
    world = StagedWorld()
    behind, ahead = world.place(10, 5, "right", 5), world.place(20, 5, "right", 4)
    world.run_until_event()
    assert (behind.health, ahead.health) == (80, 98)


@pytest.mark.parametrize("gap", range(6))
@pytest.mark.parametrize("period", [0.005, 0.03, 0.5])
def test_head_on_is_two_fronts_whatever_the_gap_and_period(gap, period):
    world = StagedWorld(period)
    fast, slow = world.place(100, 5, "right", 5), world.place(106 + gap, 6, "left", 2)
    world.run_until_event()
    assert (fast.health, slow.health) == (80, 92)
    assert (fast.heading, slow.heading) == ("left", "right")


def test_cars_that_reach_for_the_same_corner_both_hit_with_their_fronts():
    world = StagedWorld()
    right, up = world.place(10, 10, "right", 5), world.place(16, 12, "up", 3, pending_columns=1.9)
    world.run(1)
    assert (right.health, up.health) == (80, 88)


def test_cars_nose_to_tail_at_one_speed_do_not_crash():
    world = StagedWorld()
    world.place(10, 5, "right", 5), world.place(16, 5, "right", 5)
    world.run(50)
    assert not world.events


@pytest.mark.parametrize("heading", STEPS)
@pytest.mark.parametrize("speed", SPEEDS)
def test_a_wall_costs_a_front_and_turns_the_car_round(heading, speed):
    world = StagedWorld(size=(12, 7))
    car = world.place(3, 2, heading, speed)
    world.run_until_event()
    assert (car.health, car.heading, car.speed) == (100 - FRONT[speed], OPPOSITE[heading], 1)


def test_a_wreck_stays_and_costs_a_front():
    world = StagedWorld()
    wreck, car = world.place(30, 5, "up", health=0), world.place(10, 5, "right", 3)
    world.run_until_event()
    assert (car.health, wreck.health, wreck.box) == (88, 0, car_box(30, 5, "up"))


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_pile_up_uses_the_speeds_before_it_in_any_order_of_cars(order):
    world = StagedWorld(size=(30, 12))
    first, second, third = (world.place(x, 5, "right", 5) for x in (24, 18, 12))
    world.cars = [world.cars[index] for index in order]
    world.run(1)
    assert [car.health for car in (first, second, third)] == [80, 80, 80]
    assert [car.box.x for car in (first, second, third)] == [24, 18, 12]
