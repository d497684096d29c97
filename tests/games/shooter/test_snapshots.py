import json
import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.games.shooter.room import DUEL, Room, quiet_room
from udpgame.games import Moment, Viewport
from udpgame.games.shooter import GAME, world
from udpgame.games.shooter.enemies import SCRIPTS
from udpgame.games.shooter.levels import Level, Spawn
from udpgame.games.shooter.renderer import SPRITES

VIEWPORTS = [Viewport(78, 20), Viewport(78, 20, unicode=False), Viewport(pixels=True)]


def busiest_room():
    """Far more of everything than the caps allow."""
    room = quiet_room(4)
    field = room.rules.field
    for _ in range(10):
        carrier = field.add_enemy("dart", 60, 5, -1)
        carrier.drop = "power"
        field.destroy(carrier)
    for _ in range(200):
        field.add_enemy("mine", 60, 5, -1)
        field.add_blast(60, 5)
        field.add_bullet(60, 5, 0, 1)
        field.add_shot("beam", 4, 30, 5, 1, 0)
    return room


def text_of(lines):
    return "\n".join("".join(span.text for span in line) for line in lines)


def banner(room):
    return text_of(GAME.frontend().scene(room.moment(), VIEWPORTS[1], 0).banner)


def test_the_caps_bound_a_snapshot():
    room = busiest_room()
    assert (
        len(room.view.things) == world.MAX_ENEMIES + world.MAX_BULLETS + world.MAX_SHOTS + world.MAX_PICKUPS
    )
    assert len(room.snapshot().shared) == 1107


def test_the_cap_on_shots_never_stops_a_gun():
    room = quiet_room(4)
    room.run_tick({id: ["steer -1 0"] for id in room.rules.ships})
    room.wait(20)
    for ship in room.rules.ships.values():
        ship.gun, ship.controls.y.at = 3, 20.5
    room.run_tick({id: ["trigger 1"] for id in room.rules.ships})
    fired = set()
    for _ in range(60):
        fired |= {thing.id for thing in room.view.things}
        room.wait(1)
    assert len(fired) == 10 * 3 * 4


def test_json_lists_each_kind_of_thing():
    room = quiet_room()
    room.rules.field.add_enemy("dart", 60, 5.5, -1)
    room.act("fire")
    data = json.loads(json.dumps(GAME.codec.to_json(room.view)))
    dart = {"id": 1, "x": 60, "y": 5.5, "kind": "dart", "facing": "left", "charging": False, "laden": False}
    assert data["enemies"] == [dart]
    assert data["shots"] == [{"id": 2, "x": 14, "y": 20.5, "kind": "shot", "by": 1}]
    assert (data["phase"], data["level_name"], data["players"][0]["health"]) == ("waves", "Empty", 100)


BUSIEST = busiest_room()


@given(st.integers(0, 130), st.binary(max_size=6), st.integers(0, 200))
def test_a_damaged_snapshot_is_refused_or_drawn(offset, junk, length):
    snapshot = BUSIEST.snapshot()
    shared = (snapshot.shared[:offset] + junk + snapshot.shared[offset + len(junk) :])[: 83 + 8 * length]
    view = None
    with suppress(ValueError):
        view = GAME.decode_untrusted(snapshot._replace(shared=shared))
    if view:
        moment = Moment(view, 1, GAME.period, 1)
        assert GAME.frontend().scene(moment, VIEWPORTS[0], 0).entities


def test_every_scene_of_a_whole_game_keeps_the_contract():
    room, frontend, drawn = Room(2), GAME.frontend(), set()
    for view in room.play_with_bots():
        if room.tick == 300:
            room.rules.ships[1].apply(GAME.action_set.parse("shield"), 300)
        if room.tick % 13 == 0:
            scenes = [frontend.scene(room.moment(), viewport, 0) for viewport in VIEWPORTS]
            for scene in scenes:
                assert len({entity.id for entity in scene.entities}) == len(scene.entities)
                assert len(text_of([scene.headline])) <= 58
                drawn |= {entity.sprite for entity in scene.entities}
            assert all(row.isascii() for entity in scenes[1].entities for row in entity.art)
            assert text_of([scenes[1].headline, *scenes[1].banner]).isascii()
        if view.phase in ("victory", "defeat"):
            break
    assert view.phase == "victory"
    assert "VICTORY" in banner(room)
    assert drawn == {"", *SPRITES}


def test_the_defeat_screen_offers_a_retry():
    room = Room(levels=(DUEL,))
    assert banner(room).startswith("LEVEL 1\nDuel")
    room.rules.ships[1].health = 0
    room.wait(61)
    assert "DEFEAT" in banner(room)
    assert "Press space to retry level 1 (10 s)" in banner(room)
    while not room.outcomes:
        room.wait(1)
    assert "DEFEAT" in banner(room) and "retry" not in banner(room)


def test_a_flipped_ship_is_mirrored_and_turned():
    room = quiet_room()
    room.act("flip")
    ship = next(
        e for e in GAME.frontend().scene(room.moment(), VIEWPORTS[1], 0).entities if e.sprite == "ship"
    )
    assert (ship.art, ship.rotation) == (("   //", "<=##=", "   \\\\"), 180)


@pytest.mark.parametrize("sprite", ["dust", "star", "planet"])
def test_the_background_only_ever_scrolls_left(sprite):
    room, places = quiet_room(), {}
    for _ in range(60):
        room.tick += 80
        for entity in GAME.frontend().scene(room.moment(), VIEWPORTS[0], 0).entities:
            if entity.sprite == sprite:
                assert entity.x < places.get(entity.id, 100)
                places[entity.id] = entity.x
    assert len(places) > 1


@pytest.mark.parametrize("seed", range(3))
def test_players_who_join_leave_and_press_random_keys_in_every_phase_never_break_a_snapshot(seed):
    chance, phases = random.Random(seed), set()
    spawns = tuple(Spawn(5 * n, kind, 19.5, (-1) ** n, "power") for n, kind in enumerate(SCRIPTS))
    room = Room(0, levels=(Level("Brief", "moon", spawns, "leviathan", 3),))
    words = [
        "up",
        "down",
        "left",
        "right",
        "fire",
        "flip",
        "shield",
        "steer -1 0.3",
        "trigger 1",
        "trigger 0",
    ]
    for _ in range(5000):
        ships = list(room.rules.ships)
        if chance.random() < 0.006 and len(ships) < 4:
            room.join(filler=chance.random() < 0.3)
        elif ships and chance.random() < 0.003:
            room.rules.leave(chance.choice(ships))
        elif chance.random() < 0.001:
            for ship in room.rules.ships.values():
                ship.health = 0
        room.run_tick({id: chance.choices(words, k=chance.random() < 0.2) for id in room.rules.ships})
        view = room.view
        phases.add(view.phase)
        assert len(view.ships) <= 4
        assert len({thing.id for thing in view.things}) == len(view.things)
        assert all(0 <= ship.x < 78 and 0 <= ship.y < 40 and ship.health <= 100 for ship in view.ships)
    assert {"victory", "defeat"} <= phases
