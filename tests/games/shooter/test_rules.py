import random
from dataclasses import replace
from itertools import pairwise

import pytest

from tests.games.shooter.room import DUEL, Room, quiet_room
from udpgame.games import Ended, Refusal, Result
from udpgame.games.shooter.enemies import SCRIPTS, spawn_enemy
from udpgame.games.shooter.levels import Spawn
from udpgame.games.shooter.world import Thing


def hit(room, player=1):
    ship = room.rules.ships[player]
    room.rules.field.bullets.append(Thing(9999, "bullet", ship.x, ship.y))
    room.wait(1)


def shoot_down(room, player=1):
    ship = room.rules.ships[player]
    ship.health, ship.immune_ticks = 10, 0
    hit(room, player)


def beat_boss(room):
    room.wait_for("boss")
    room.rules.boss.health = 0
    room.wait(1)


def kinds(room):
    return sorted(thing.kind for thing in room.view.things)


def test_a_hit_costs_ten_and_gives_half_a_second_of_immunity():
    room = quiet_room()
    for _ in range(15):
        hit(room)
        assert room.ship.health == 90
    hit(room)
    assert room.ship.health == 80


def test_the_shield_lasts_five_seconds_and_recharges_for_fifteen():
    room = quiet_room()
    room.act("shield")
    for _ in range(149):
        hit(room)
    assert room.ship.health == 100
    hit(room)
    assert room.ship.health == 90
    for _ in range(449):
        room.act("shield")
        assert not room.ship.shield
    room.act("shield")
    assert room.ship.shield == 150


def test_a_flipped_ship_shoots_what_is_behind_it():
    room = quiet_room()
    room.rules.field.add_enemy("dart", 1, 21.5, 1)
    room.act("flip", "fire")
    room.wait(3)
    assert (room.ship.facing, room.ship.score, kinds(room)) == ("left", 10, ["blast"])


def test_a_blast_stays_for_half_a_second_and_tells_its_age():
    room = quiet_room()
    room.rules.field.destroy(room.rules.field.add_enemy("dart", 40, 5, -1))
    ages = []
    while room.view.things:
        ages.append(room.view.things[0].age)
        room.wait(1)
    assert ages == list(range(15))


def test_ramming_hurts_both():
    room = quiet_room()
    room.rules.field.add_enemy("hunter", 12, 21.5, -1)
    room.wait(1)
    assert (room.ship.health, kinds(room)) == (80, ["blast"])


def test_pickups_apply_to_the_whole_team_up_to_their_limits():
    room = quiet_room(2)
    room.rules.ships[2].health = 50
    for drop, gun, health in [("power", 2, 50), ("repair", 2, 80), ("power", 3, 80), ("power", 3, 80)]:
        enemy = room.rules.field.add_enemy("dart", 10, 20.5, -1)
        enemy.drop = drop
        room.rules.field.destroy(enemy)
        room.wait(1)
        assert [(ship.gun, ship.health) for ship in room.view.ships] == [(gun, 100), (gun, health)]
    room.wait(20)
    room.act("fire")
    assert kinds(room) == ["beam", "shot", "shot"]


def flight(kind):
    """An enemy's positions, and the velocity of each bullet that it fires."""
    room = quiet_room()
    room.rules.ships[1].immune_ticks = 10_000
    field = room.rules.field
    enemy = spawn_enemy(field, kind, 9.5, -1, random.Random(2))
    places, bullets = [], {}
    while enemy in field.enemies:
        assert len(places) < 900
        room.wait(1)
        places.append((enemy.x, enemy.y))
        bullets |= {b.id: (b.x, b.y, b.dx, b.dy) for b in field.bullets if b.id not in bullets}
    climbs = {round(b[1] - a[1], 3) for a, b in pairwise(places)}
    return climbs, list(bullets.values())


def test_each_enemy_moves_and_shoots_in_its_own_way():
    flights = {kind: flight(kind) for kind in SCRIPTS}
    assert flights["dart"][0] == flights["mine"][0] == {0}
    assert flights["zigzag"][0] == {-0.5, 0.5}
    assert len(flights["weaver"][0]) > 20
    assert [dy for *_, dy in flights["dart"][1]] == pytest.approx([0])
    assert flights["weaver"][1][0][3] == pytest.approx(-flights["weaver"][1][1][3])
    assert flights["zigzag"][1][0][3] > 0 > flights["zigzag"][1][1][3]
    assert len(flights["mine"][1]) == 10
    assert len(flights["hunter"][1]) == 5
    for x, y, dx, dy in flights["hunter"][1]:
        assert y + dy * (10 - x) / dx == pytest.approx(20.5)


def test_a_boss_fires_at_a_ship_that_is_close():
    room = Room(levels=(DUEL,))
    room.wait_for("boss")
    controls = room.rules.ships[1].controls
    for _ in range(200):
        controls.x.at, controls.y.at = room.rules.boss.x - 10, room.rules.boss.y
        room.wait(1)
    assert room.ship.health <= 70


def test_a_player_joins_mid_game_apart_from_the_team_with_their_gun_and_a_moment_of_immunity():
    room = quiet_room()
    room.rules.ships[1].gun = 2
    late = room.join()
    hit(room, late)
    ship = room.view.ship(late)
    assert (room.view.phase, ship.health, ship.gun, ship.y) == ("waves", 100, 2, 12.5)


@pytest.mark.parametrize(("players", "ys"), [(1, [5.5]), (2, [5.5, 33.5])])
def test_a_team_meets_the_mirror_image_of_each_wave(players, ys):
    room = Room(players, levels=(replace(DUEL, spawns=(Spawn(0, "dart", 5.5, -1, "power"),)),))
    room.wait_for("waves")
    room.wait(1)
    assert [(thing.y, thing.laden) for thing in room.view.things] == [(y, y == 5.5) for y in ys]


def test_a_fifth_human_is_sent_elsewhere_but_bots_are_replaced():
    room = Room(1)
    for _ in range(3):
        room.join(filler=True)
    with pytest.raises(Refusal):
        room.join(filler=True)
    for wanted in (2, 1, 0):
        room.join()
        assert room.rules.fillers_wanted(3) == wanted
    with pytest.raises(Refusal, match="all 4 ships") as refusal:
        room.join()
    assert refusal.value.try_elsewhere


def test_a_wreck_comes_back_after_ten_seconds_if_a_friend_survives():
    room = quiet_room(2)
    shoot_down(room)
    room.act("fire", "shield", "steer 1 0")
    room.act("steer 0 0")
    room.wait(297)
    assert (room.ship.health, room.ship.x, room.ship.shield, kinds(room)) == (0, 10, 0, [])
    room.wait(1)
    assert room.ship.health == 50


def test_clearing_a_level_refills_health_and_the_last_one_is_victory():
    room = Room(2, levels=(DUEL, DUEL))
    room.rules.ships[1].health = 30
    room.wait_for("boss")
    shoot_down(room, 2)
    beat_boss(room)
    assert [(ship.health, ship.score) for ship in room.view.ships] == [(100, 1300), (100, 1000)]
    room.wait_for("intro")
    assert room.view.level == 2
    beat_boss(room)
    room.wait_for("victory")
    room.wait(240)
    assert room.outcomes == [
        Result(1, 3300),
        Result(2, 3000),
        Ended(1, "finished", 3300, "victory"),
        Ended(2, "finished", 3000, "victory"),
    ]
    assert (room.view.phase, [ship.score for ship in room.view.ships]) == ("victory", [3300, 3000])


def test_defeat_ends_the_team_and_whoever_joined_meanwhile_starts_a_new_game():
    room = Room(levels=(DUEL, DUEL), start=2)
    shoot_down(room)
    late = room.join()
    room.wait(361)
    assert room.outcomes == [Result(1, 0), Ended(1, "killed", 0, "defeated in level 2")]
    assert (room.view.phase, [ship.id for ship in room.view.ships]) == ("intro", [late])


def test_fire_on_the_defeat_screen_retries_the_level_but_not_at_once():
    room = Room(levels=(DUEL, DUEL))
    beat_boss(room)
    room.wait_for("intro")
    shoot_down(room)
    for _ in range(59):
        room.act("fire")
    assert room.view.phase == "defeat"
    room.act("fire")
    assert (room.view.phase, room.view.level, room.ship.health, room.ship.score) == ("intro", 2, 100, 0)
    assert room.outcomes == [Result(1, 2000)]


def test_a_leaver_takes_their_shots_and_the_last_one_resets_the_game():
    room = quiet_room(2)
    room.act("fire", player=2)
    assert room.rules.leave(2) == [Result(2, 0)]
    assert (room.view.phase, kinds(room)) == ("waves", [])
    room.rules.leave(1)
    room.join()
    assert room.view.phase == "intro"


def test_the_seed_decides_the_game():
    def later(seed):
        room = Room(seed=seed)
        return [room.wait(10) or room.snapshot() for _ in range(30)]

    assert later("a") == later("a") != later("b")
