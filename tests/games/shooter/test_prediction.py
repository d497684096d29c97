import random
from dataclasses import replace

import pytest

from tests.bench.prediction import CASES, damage_taken
from tests.games.shooter.room import quiet_room
from udpgame.games import Action
from udpgame.games.shooter import GAME

TERMINAL = ["up", "down", "left", "right", "fire", "flip", "shield"]
WINDOW = ["steer 1 0", "steer -1 1", "steer 0 -1", "steer 0 0", "trigger 1", "trigger 0"]


def watch(room, ticks):
    history = []
    for _ in range(ticks):
        room.wait(1)
        history.append(room.moment())
    return history


def places(view, kind):
    return [complex(thing.x, thing.y) for thing in view.things if thing.kind == kind]


@pytest.mark.parametrize("keys", [TERMINAL, WINDOW])
def test_the_ship_and_its_shots_are_predicted_as_the_server_runs_them(keys):
    room, generator, key = quiet_room(), random.Random(1), keys[0]
    history, commands = [room.moment()], []
    for _ in range(600):
        key = generator.choice(keys) if generator.random() < 0.15 else key
        words = [key] if generator.random() < 0.4 else []
        room.act(*words)
        commands.append([GAME.action_set.parse(each) for each in words])
        history.append(room.moment())
    wrong = 0
    for now in range(30, 590):
        predicted, actual = (
            GAME.predict(history[now - 29 : now + 1], commands[now : now + 7]),
            history[now + 7].view,
        )
        ours, theirs = predicted.ship(1), actual.ship(1)
        assert (ours.facing, ours.locked, ours.shield) == (theirs.facing, theirs.locked, theirs.shield)
        assert (ours.x, ours.y) == pytest.approx((theirs.x, theirs.y), abs=0.05)
        wrong += places(predicted, "shot") != pytest.approx(places(actual, "shot"), abs=0.2)
    assert wrong == 0


def test_bullets_and_enemies_fly_on_across_skipped_ticks_but_nothing_is_hurt_or_scored():
    room = quiet_room()
    room.rules.field.add_bullet(20, 20.5, 3.14159, 1)
    room.rules.field.add_enemy("dart", 30, 20.5, -1).dx = -0.5
    history = watch(room, 6)[::5]
    view = GAME.predict(history, [[Action("fire")], *[[]] * 5])
    assert places(view, "bullet") == pytest.approx([8 + 20.5j], abs=0.05)
    assert places(view, "dart") == [24 + 20.5j]
    assert not places(view, "shot")  # It stopped at the dart.
    assert (view.ship(1).health, view.ship(1).score) == (100, 0)
    room.act("fire")
    room.wait(5)
    assert (room.ship.health, room.ship.score) == (90, 10)


def test_a_shot_keeps_its_id_when_it_is_confirmed():
    room = quiet_room()
    room.rules.ships[1].gun = 3
    history = watch(room, 2)
    predicted = GAME.predict(history, [[Action("fire")], [], [], []]).things
    room.act("fire")
    history += [room.moment(), *watch(room, 1)]
    confirmed = GAME.predict(history, [[], []]).things
    assert [shot.id for shot in confirmed] == [shot.id for shot in predicted]
    assert len({shot.id for shot in confirmed}) == 3


def test_a_blast_appears_where_its_enemy_was_drawn():
    room = quiet_room()
    enemy = room.rules.field.add_enemy("dart", 60, 5.5, -1)
    enemy.dx = -1
    history = watch(room, 3)
    [drawn] = places(GAME.predict(history, [[]] * 7), "dart")
    room.rules.field.destroy(enemy)
    [blast] = places(GAME.predict(history + watch(room, 1), [[]] * 6), "blast")
    assert blast == drawn


def test_a_new_bullet_is_drawn_with_the_enemy_that_fired_it():
    room = quiet_room()
    enemy = room.rules.field.add_enemy("dart", 60, 5.5, -1)
    enemy.dx = -1
    history = watch(room, 3)
    room.rules.field.add_bullet(enemy.x, enemy.y, 3.14159, 1)
    view = GAME.predict(history + watch(room, 1), [[]] * 7)
    assert places(view, "bullet") == places(view, "dart")


def test_a_wreck_appears_where_the_ship_was_drawn():
    room = quiet_room(2)
    room.act("steer 1 0")
    history = watch(room, 3)
    drawn = GAME.predict(history, [[]] * 7).ship(1)
    room.rules.ships[1].hurt(100)
    wreck = GAME.predict(history + watch(room, 1), [[]] * 6).ship(1)
    assert (wreck.health, wreck.x) == (0, drawn.x)


def test_a_teammate_and_its_shots_stay_together_as_the_server_showed_them():
    room = quiet_room(2)
    room.act("steer 1 0", "trigger 1", player=2)
    history = watch(room, 4)
    view, newest = GAME.predict(history, [[]] * 7), history[-1].view
    assert newest.things
    assert (view.ship(2), view.things) == (newest.ship(2), newest.things)


def test_it_costs_five_bytes_and_a_server_that_sends_none_is_not_predicted():
    room = quiet_room()
    snapshot = room.snapshot(1)
    assert (len(snapshot.private), room.snapshot(spectator=True).private) == (5, b"")
    view = GAME.decode_untrusted(snapshot._replace(private=b""))
    assert GAME.predict([replace(room.moment(), view=view)], [[]]) is None


def test_a_bot_on_predicted_views_wins_back_half_of_what_the_delay_costs():
    near, far, predicted = (sum(damage_taken(*case, seed, 25) for seed in (1, 2)) for case in CASES.values())
    assert far > near
    assert far - predicted >= (far - near) / 2
