import random
from dataclasses import replace

from tests.games.crash.room import Room
from udpgame.games import STEPS, Action
from udpgame.games.crash import GAME


def driving_room():
    room = Room("ada")
    room.run_until("driving")
    return room


def test_every_car_is_predicted_as_the_server_drives_it_but_for_a_change_of_speed():
    room, generator = driving_room(), random.Random(1)
    history, commands = [room.moment()], []
    for _ in range(500):
        words = generator.choice([*STEPS, "bomb"]) if generator.random() < 0.1 else ""
        room.step({1: words})
        commands.append([Action(words)] if words else [])
        history.append(room.moment())
    compared = 0
    for now in range(490):
        cars = [moment.view.cars for moment in history[now : now + 8]]
        if all(
            old.speed >= new.speed and new.health
            for each in cars
            for old, new in zip(cars[0], each, strict=True)
        ):
            predicted = GAME.predict(history[: now + 1], commands[now : now + 7])
            assert [(car.box, car.heading) for car in predicted.cars] == [
                (car.box, car.heading) for car in cars[-1]
            ]
            compared += 1
    assert compared > 300


def test_a_crash_is_predicted_as_a_bounce_without_damage():
    room = driving_room()
    car = room.rules.world.car(1)
    car.box, car.heading, car.health = car.box._replace(x=0), "left", 1
    view = GAME.predict([room.moment()], [[]] * 7)
    assert (view.car(1).heading, view.car(1).health, view.events) == ("right", 1, ())
    assert [car.points for car in view.cars] == [0] * 5
    room.run(7 * GAME.period)
    assert room.view.car(1).health == 0


def test_it_costs_three_bytes_while_driving_and_a_server_that_sends_none_is_not_predicted():
    assert Room("ada").snapshot(1).private == b""
    room = driving_room()
    snapshot = room.snapshot(1)
    assert (len(snapshot.private), room.snapshot(spectator=True).private) == (3, b"")
    view = GAME.decode_untrusted(snapshot._replace(private=b""))
    assert GAME.predict([replace(room.moment(), view=view)], [[]]) is None
