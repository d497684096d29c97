import random

from tests.games.crash.room import Room
from udpgame.games.crash.geometry import Box, car_box


def round_of(room):
    room.run_until("driving")
    events = set()
    while room.rules.phase == "driving":
        room.step()
        events |= set(room.rules.world.events)
    return events


def test_bots_hunt_the_human_and_drop_bombs():
    to_human = to_each_bot = bombs = 0
    for seed in "abc":
        room = Room("ann", seed=seed, bots_drive=True, wait=0)
        events = round_of(room)
        to_human -= sum(e.health for e in events if e.number == 1 and e.kind in ("side", "rear"))
        to_each_bot -= sum(e.health for e in events if e.number != 1 and e.kind in ("side", "rear")) / 4
        bombs += len(room.view.bombs)
        assert room.view.winner != 1
    assert to_human > max(100, 1.5 * to_each_bot)
    assert bombs > 3


def test_without_humans_bots_fight_each_other_to_a_finish():
    room = Room(asked=1, bots_drive=True)
    assert any(event.kind == "side" for event in round_of(room))
    assert room.tick * room.rules.setup.period < 300


def lone_bot(seed):
    """A bot on the left, heading right, and its targets far away."""
    room = Room("ann", "bot", seed=seed, size=(250, 100), wait=0)
    room.run_until("driving")
    room.give_bot(2)
    world = room.rules.world
    del world.cars[2:]
    for car, x in zip(world.cars, (150, 10), strict=True):
        car.box, car.heading = car_box(x, 50, "right"), "right"
    return room, world.cars[1]


def test_a_bot_steers_round_a_bomb():
    for seed in "abcde":
        room, car = lone_bot(seed)
        room.rules.world.bombs.append(Box(24, 50))
        room.run(5)
        assert (car.health, car.box.x > 26) == (100, True)


def test_a_bot_takes_a_heart_that_is_near():
    for seed in range(5):
        room, car = lone_bot(str(seed))
        room.rules.world.heart = Box(20, 50 + random.Random(seed).choice((-4, 5)))
        room.run(3)
        assert car.accelerating_seconds > 9


def test_the_same_seed_gives_the_same_round():
    rooms = [Room("ann", seed=seed, bots_drive=True, wait=0) for seed in "aab"]
    for room in rooms:
        room.run(10)
    assert rooms[0].snapshot() == rooms[1].snapshot() != rooms[2].snapshot()


def test_a_bot_in_a_humans_place_asks_for_another_round():
    room = Room("ann", named=True, period=0.1)
    room.give_bot(1)
    room.run_until("over")
    assert room.run_until("countdown") < 4
